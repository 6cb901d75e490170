/* Writes to a model's memories. Every grain of a step reads the same memory; the writes of all ranks
 * are applied afterwards in the order of the batch, so they do not depend on who took which grain. */
#ifndef RETAG_TRAIN_MEMORISER_H
#define RETAG_TRAIN_MEMORISER_H

#include "model/network.h"
#include "par/par.h"

typedef struct MemoryWrite MemoryWrite;

/* All zeros is empty. It holds nothing between steps. */
typedef struct {
    Buffer mine, all;
    VECTOR(const MemoryWrite *) order;
} Memoriser;

/* Notes the writes of the layout's sentence number `sentence`, whose place in the batch is `member`. */
void memoriser_note(Memoriser *memoriser, const Logits *logits, const Layout *layout, const Sample *samples,
                    int sentence, int member);
void memoriser_apply(Memoriser *memoriser, Model *model, const Par *par); /* collective */
void memoriser_free(Memoriser *memoriser);

#endif
