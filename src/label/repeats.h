/* Call logs repeat themselves. This remembers the labels of short texts that have come twice, in bounded
 * memory, so that they are not labelled again. A text that comes once costs next to nothing. */
#ifndef RETAG_LABEL_REPEATS_H
#define RETAG_LABEL_REPEATS_H

#include "batch/batch.h"

/* All zeros is empty. */
typedef struct {
    VECTOR(uint16_t) met; /* by hash: more bits of the hash of the last key there */
    Dict keys;
    Batch labels;  /* a row for each key that has been labelled */
    Batch matches; /* and for each that has been matched, which the next turn of a call needs sooner */
} Repeats;

/* Between steps: starts afresh if it is full. The common texts are soon back. */
void repeats_make_room(Repeats *repeats);

/* Notes a row's key, which is all that decides its labels, and gives its number or NONE. */
int repeats_note(Repeats *repeats, Str key, bool *is_repeat);

void repeats_remember_fired(Repeats *repeats, int number, NumberList fired); /* for each new row, in order */
NumberList repeats_recall_fired(const Repeats *repeats, int number);

/* One of these for each row that was noted, in order: a new row is remembered, and a repeat is labelled. */
void repeats_remember(Repeats *repeats, int number, const Batch *batch, int row);
void repeats_recall(const Repeats *repeats, int number, Batch *batch, int row);

void repeats_free(Repeats *repeats);

#endif
