/* Call logs repeat themselves. This remembers the predictions of recent short texts, in bounded
 * memory, so that each is labelled once. */
#ifndef RETAG_LABEL_REPEATS_H
#define RETAG_LABEL_REPEATS_H

#include "label/labeller.h"

/* All zeros is empty. */
typedef struct {
    Dict texts;
    VECTOR(Prediction) predictions; /* by text, for those of earlier batches */
    IntVector rows;                 /* by row of this batch: its text, or NONE */
    Arena arena;
    size_t bytes; /* taken from it */
} Repeats;

/* Notes the next row of a batch. True if an earlier row had the same text. */
bool repeats_note(Repeats *repeats, Str text);

/* Ends the batch: remembers the new rows' predictions, and fills in those of the repeats. They last
 * until the next batch starts. */
void repeats_resolve(Repeats *repeats, Prediction *predictions);
void repeats_free(Repeats *repeats);

#endif
