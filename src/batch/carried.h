/* The input columns that a row carries along. They stay values from the reader until the batch is packed, and
 * are JSON text from then on. */
#ifndef RETAG_BATCH_CARRIED_H
#define RETAG_BATCH_CARRIED_H

#include "base/json.h"
#include "batch/batch.h"

/* An object, or NULL for none. If it has to be parsed, it lies in `arena`. */
const Json *batch_fields(const Batch *batch, int row, Arena *arena);

/* Moves COLUMN_FIELDS into COLUMN_CARRIED. */
void batch_print_fields(Batch *batch);

#endif
