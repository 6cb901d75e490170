/* Brings the turns of scattered calls together, in bounded memory, through TMPDIR. */
#ifndef RETAG_READ_REGROUP_H
#define RETAG_READ_REGROUP_H

#include "base/sorter.h"
#include "batch/batch.h"

/* All zeros is empty. */
typedef struct {
    Spill rows;
    Sorter by_call, by_start;
    SortRecord next;
    bool is_taking, has_next;
    Buffer bytes;
} Regrouper;

/* Appends a row in the form that regrouper_add takes, and gives a number that all rows of its call share. A
 * call comes out only if one of its rows is `wanted`. COLUMN_FIELDS must have been printed. */
uint64_t regrouper_wrap(const Batch *batch, int row, bool wanted, Buffer *bytes);

bool regrouper_add(Regrouper *regrouper, Str wrapped, Error *error);

/* Once all are added: replaces the batch by a few thousand rows of whole calls, which come in the order of
 * their first rows. At the end it leaves the batch empty. */
bool regrouper_take(Regrouper *regrouper, Batch *batch, Error *error);

void regrouper_free(Regrouper *regrouper);

#endif
