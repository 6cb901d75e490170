/* Rows for a person to correct, as CSV that reads back as labelled data. */
#ifndef RETAG_INSPECT_QUEUE_TABLE_H
#define RETAG_INSPECT_QUEUE_TABLE_H

#include "batch/batch.h"

typedef struct {
    Buffer *csv;
    const Batch *calls; /* whole, with predicted labels */
    bool has_slots;
    Arena *arena;
} QueueTable;

void queue_table_start(const QueueTable *table);
void queue_table_add(const QueueTable *table, int row, Str alternative, const char *why);

#endif
