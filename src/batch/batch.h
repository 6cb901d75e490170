/* Rows as columns: the one type in which they travel, from a reader to a page.
 *
 * A batch holds whole calls, each a run of rows whose COLUMN_TURN counts from 0. A stage reads some columns
 * and fills others. A column that nobody has set reads as blank, and costs nothing. */
#ifndef RETAG_BATCH_BATCH_H
#define RETAG_BATCH_BATCH_H

#include <math.h>

#include "batch/columns.h"
#include "text/text.h"

enum { MASK_CHARACTER = '*' }; /* stands for each code point that redaction hides */

typedef struct {
    int rows;             /* how far it is filled */
    VECTOR(int64_t) ends; /* by row: where its items end. Unused for SHAPE_ONE */
    Buffer items;
} ColumnData;

/* All zeros is empty. A batch makes a legend when it first needs one, unless it was given one to share, or
 * copies rows first: it then shares theirs, which must outlive it. */
typedef struct {
    int rows;
    ColumnData columns[COLUMN_COUNT];
    Legend *legend;
    bool owns_legend;
    Arena arena; /* what the columns of pointers point to */
} Batch;

Legend *batch_legend(Batch *batch);
void batch_clear(Batch *batch); /* keeps the memory and the legend */
void batch_clear_column(Batch *batch, Column column);
void batch_clear_set(Batch *batch, ColumnSet set);
void batch_swap_column(Batch *a, Batch *b, Column column);
void batch_free(Batch *batch);

static inline int batch_add_row(Batch *batch) {
    return batch->rows++;
}

/* A column of one item a row may be set in any order. Any other is set in the order of the rows, and only its
 * last row can be set again. */
void batch_set_integer(Batch *batch, Column column, int row, int64_t value);
void batch_set_real(Batch *batch, Column column, int row, double value);
void batch_set_pointer(Batch *batch, Column column, int row, const void *value);
void batch_set_name(Batch *batch, Column column, int row, Str name); /* empty for NONE */
void batch_set_text(Batch *batch, Column column, int row, Str text);
void batch_set_list(Batch *batch, Column column, int row, const int32_t *items, size_t count);

/* Makes room for the row's `count` items, which the caller fills in at once. */
void *batch_place_items(Batch *batch, Column column, int row, size_t count);

void batch_fill_column(Batch *batch, Column column, int rows); /* with blanks, as far as that */

/* What is read lasts until its column next changes. Texts are not NUL-terminated, but names are. */
static inline const void *batch_items(const Batch *batch, Column column, int row, size_t *count) {
    const ColumnData *data = &batch->columns[column];
    const bool one = COLUMNS[column].shape == SHAPE_ONE;
    *count = 0;
    if (row >= data->rows)
        return NULL;
    const size_t start = one ? (size_t)row : row > 0 ? (size_t)data->ends.items[row - 1] : 0;
    *count = one ? 1 : (size_t)data->ends.items[row] - start;
    return *count > 0 ? data->items.items + start * item_size(COLUMNS[column].type) : NULL;
}

static inline int64_t batch_integer(const Batch *batch, Column column, int row) {
    size_t count = 0;
    const void *item = batch_items(batch, column, row, &count);
    const ItemType type = COLUMNS[column].type;
    if (item == NULL)
        return COLUMNS[column].may_be_none ? NONE : 0;
    return type == TYPE_UINT8   ? *(const uint8_t *)item
           : type == TYPE_INT32 ? *(const int32_t *)item
                                : *(const int64_t *)item;
}

static inline int batch_number(const Batch *batch, Column column, int row) {
    return (int)batch_integer(batch, column, row);
}

static inline double batch_real(const Batch *batch, Column column, int row) {
    size_t count = 0;
    const void *item = batch_items(batch, column, row, &count);
    if (item == NULL)
        return COLUMNS[column].may_be_none ? (double)NAN : 0;
    return COLUMNS[column].type == TYPE_FLOAT32 ? (double)*(const float *)item : *(const double *)item;
}

static inline const void *batch_pointer(const Batch *batch, Column column, int row) {
    size_t count = 0;
    const void *const *item = batch_items(batch, column, row, &count);
    return item != NULL ? *item : NULL;
}

static inline Str batch_name(const Batch *batch, Column column, int row) {
    return legend_name(batch->legend, COLUMNS[column].names, batch_number(batch, column, row));
}

static inline Str batch_text(const Batch *batch, Column column, int row) {
    size_t count = 0;
    const char *text = batch_items(batch, column, row, &count);
    return (Str){text != NULL ? text : "", count};
}

typedef struct {
    const int32_t *items;
    int count;
} NumberList;

static inline NumberList batch_list(const Batch *batch, Column column, int row) {
    size_t count = 0;
    const int32_t *items = batch_items(batch, column, row, &count);
    return (NumberList){items, items != NULL ? (int)count : 0};
}

int batch_find_name(const Batch *batch, Column column, int row, Str name); /* its place in a list, or NONE */

/* Of a list, or else of a column of one number, which is then put in `*one` and left out if it is NONE. */
static inline NumberList batch_numbers(const Batch *batch, Column column, int row, int32_t *one) {
    if (COLUMNS[column].shape != SHAPE_ONE)
        return batch_list(batch, column, row);
    *one = batch_number(batch, column, row);
    return (NumberList){one, *one != NONE};
}

static inline bool batch_is_rejected(const Batch *batch, int row) {
    return batch_text(batch, COLUMN_FAULT, row).size > 0;
}

/* The rows of the call that has this one. */
Range batch_call(const Batch *batch, int row);

#define BATCH_EACH_CALL(call, batch) \
    for (Range call = {0}; call.end < (batch)->rows && (call = batch_call(batch, call.end), true);)

static inline bool batch_in_call(const Batch *batch, int row) {
    return batch_integer(batch, COLUMN_CALL_KEY, row) != 0;
}

static inline bool batch_is_context(const Batch *batch, int row) {
    return batch_integer(batch, COLUMN_CONTEXT, row) != 0;
}

/* The row's id, or else its file and line. */
Str batch_row_id(const Batch *batch, int row, Arena *arena);
Str batch_row_place(const Batch *batch, int row, Arena *arena); /* FILE:LINE, NUL-terminated */

#endif
