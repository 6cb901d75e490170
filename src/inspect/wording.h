/* When two rows say the same: they have the same tokens, case aside. */
#ifndef RETAG_INSPECT_WORDING_H
#define RETAG_INSPECT_WORDING_H

#include "base/dict.h"
#include "batch/batch.h"
#include "text/text.h"

/* Numbers the distinct wordings from 0. All zeros is empty. */
typedef struct {
    Dict known;
    Text text; /* the last one given */
    Buffer key;
} Wordings;

/* The text's tokens, each followed by a space. It is valid until the next use. */
Str wordings_key(Wordings *wordings, Str text);
int wordings_add(Wordings *wordings, Str text);

/* Turns of calls say the same only between the same neighbours: "yes" is many answers. */
int wordings_add_turn(Wordings *wordings, const Batch *batch, int row);
void wordings_free(Wordings *wordings);

#endif
