/* Columns as users see them: names for numbers, and spans with their words. */
#ifndef RETAG_BATCH_SHOWN_H
#define RETAG_BATCH_SHOWN_H

#include "base/json.h"
#include "batch/labels.h"

/* The columns that JSON has, or that a table has, in their order there. */
typedef struct {
    Column columns[COLUMN_COUNT];
    int count;
} ShownColumns;

ShownColumns columns_shown(ResultTable table, bool in_table, bool has_turns);

/* These borrow from the batch. A SHAPE_JSON column comes as JSON_VERBATIM, which may be empty. */
const Json *batch_show_column(const Batch *batch, Column column, int row, Arena *arena);
const Json *batch_show_row(const Batch *batch, const ShownColumns *shown, int row,
                           Arena *arena); /* an object */

const Json *spans_show(Str text, const Span *spans, int count, Arena *arena); /* as slots without values */

const Json *date_show(double seconds, Arena *arena); /* from 1970, as ISO 8601 in UTC; null for NaN */

#endif
