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

/* Takes a row, in the form for regrouper_add, to a regrouper: the same for all that share `call`. */
typedef bool TurnCarrier(void *target, uint64_t call, Str wrapped, Error *error);

/* Hands over each of the rows. A call comes out only if one of its rows is `wanted`, and is not context. */
bool regrouper_wrap(Batch *batch, bool wanted, TurnCarrier *carry, void *target, Error *error);

bool regrouper_add(Regrouper *regrouper, Str wrapped, Error *error);

/* Once all are added: replaces the batch by a few thousand rows of whole calls, which come in the order of
 * their first rows. At the end it leaves the batch empty. */
bool regrouper_take(Regrouper *regrouper, Batch *batch, Error *error);

void regrouper_free(Regrouper *regrouper); /* leaves it empty */

#endif
