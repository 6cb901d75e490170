/* The columns of an export, and each row's cells. */
#ifndef RETAG_WRITE_LAYOUT_H
#define RETAG_WRITE_LAYOUT_H

#include "batch/shown.h"
#include "write/outline.h"

/* Set the first four. */
typedef struct {
    ShownColumns shown;
    const Legend *legend;
    bool flat;  /* each carried column and slot label has a column, and lists are joined */
    bool typed; /* cells fit `table`'s kinds: JSON is parsed, and a date is in seconds */

    Outline carried;
    bool contradicted[COLUMN_COUNT]; /* a carried column of that name says something else in some row */
    bool *has_currency;              /* by slot label */

    TableField table;                  /* a struct of the columns */
    int *carried_places, *slot_places; /* in a flat table. A slot's currency comes next to it */
    Arena arena;
} TableLayout;

/* Every row is to be surveyed first, if the layout needs that. */
static inline bool layout_needs_survey(const TableLayout *layout) {
    return layout->flat || layout->typed;
}

void layout_survey(TableLayout *layout, const Batch *batch, int row, Arena *arena);
bool layout_finish(TableLayout *layout, Error *error);

/* An object with a member for each column, in order. */
const Json *layout_cells(const TableLayout *layout, const Batch *batch, int row, Arena *arena);

void layout_free(TableLayout *layout);

#endif
