/* The turns around a row of a label queue. Its columns `before` and `after` hold them, each written like
 * `agent: which day? // customer: Friday`. */
#ifndef RETAG_READ_AROUND_H
#define RETAG_READ_AROUND_H

#include "base/json.h"
#include "batch/batch.h"

void around_write(Buffer *cell, const Batch *batch, Range turns);

bool around_is_in(const Json *record);

/* Appends the one row of `row` as a call of its own, with the record's turns as its context. */
void around_append_call(Batch *examples, Batch *row, const Json *record, bool with_speakers);

#endif
