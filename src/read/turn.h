/* Reads what places a record in a call: its id, its speaker and its time. */
#ifndef RETAG_READ_TURN_H
#define RETAG_READ_TURN_H

#include "batch/batch.h"
#include "read/fields.h"
#include "read/format.h"

/* Fills in reader->turn. `columns` are the record's own, or those that an earlier result's row carries. */
void turn_read(Reader *reader, const Json *record, const Json *columns, const Roles *roles);

void turn_set_call(Reader *reader, Str name);
void turn_store(const TurnFacts *turn, Batch *batch, int row);

#endif
