/* Rows of each intent over time, where a carried column holds a time. */
#ifndef RETAG_PAGE_TIMELINE_H
#define RETAG_PAGE_TIMELINE_H

#include "base/counter.h"
#include "base/json_writer.h"
#include "batch/batch.h"

/* All zeros is empty, and finds the column by itself. */
typedef struct {
    char *column;  /* its own */
    int searched;  /* rows in which no column was found */
    int64_t rows;  /* that had a time */
    Counter cells; /* by hour and intent */
    Arena scratch;
} Timeline;

void timeline_add(Timeline *timeline, const Batch *batch, int row, int intent);

/* Page data, if any row had a time: a series for each of the `count` intents in `intents`. */
void timeline_write(JsonWriter *json, const Timeline *timeline, const int *intents, int count);
void timeline_free(Timeline *timeline);

#endif
