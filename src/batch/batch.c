#include "batch/batch.h"

#include <assert.h>
#include <inttypes.h>

Legend *batch_legend(Batch *batch) {
    if (batch->legend == NULL) {
        batch->legend = NEW(Legend);
        batch->owns_legend = true;
    }
    return batch->legend;
}

void batch_clear_column(Batch *batch, Column column) {
    ColumnData *data = &batch->columns[column];
    data->rows = 0;
    data->ends.count = data->items.count = 0;
}

void batch_clear(Batch *batch) {
    batch->rows = 0;
    for (Column column = 0; column < COLUMN_COUNT; column++)
        batch_clear_column(batch, column);
    arena_reset(&batch->arena);
}

void batch_clear_set(Batch *batch, ColumnSet set) {
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (COLUMNS[column].set == set)
            batch_clear_column(batch, column);
}

void batch_swap_column(Batch *a, Batch *b, Column column) {
    const ColumnData data = a->columns[column];
    a->columns[column] = b->columns[column];
    b->columns[column] = data;
}

void batch_free(Batch *batch) {
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        VECTOR_FREE(batch->columns[column].ends);
        VECTOR_FREE(batch->columns[column].items);
    }
    if (batch->owns_legend) {
        legend_free(batch->legend);
        free(batch->legend);
    }
    arena_free(&batch->arena);
    *batch = (Batch){0};
}

/* With every bit set, an integer is NONE and a real is NaN. */
void batch_fill_column(Batch *batch, Column column, int rows) {
    const ColumnSpec *spec = &COLUMNS[column];
    ColumnData *data = &batch->columns[column];
    if (data->rows >= rows)
        return;
    const size_t filled = data->items.count;
    if (spec->shape == SHAPE_ONE) {
        VECTOR_RESIZE(data->items, (size_t)rows * item_size(spec->type));
        memset(data->items.items + filled, spec->may_be_none ? 0xFF : 0, data->items.count - filled);
    } else {
        const int64_t end = data->rows > 0 ? data->ends.items[data->rows - 1] : 0;
        VECTOR_RESIZE(data->ends, rows);
        for (int row = data->rows; row < rows; row++)
            data->ends.items[row] = end;
    }
    data->rows = rows;
}

void *batch_place_items(Batch *batch, Column column, int row, size_t count) {
    const size_t size = item_size(COLUMNS[column].type);
    ColumnData *data = &batch->columns[column];
    assert(row < batch->rows);
    if (row == data->rows && COLUMNS[column].shape == SHAPE_ONE) { /* the usual case: no blank is needed */
        VECTOR_RESIZE(data->items, (size_t)(row + 1) * size);
        data->rows++;
    } else {
        batch_fill_column(batch, column, row + 1);
    }
    if (COLUMNS[column].shape == SHAPE_ONE)
        return data->items.items + (size_t)row * size;
    assert(row + 1 == data->rows);
    const size_t start = row > 0 ? (size_t)data->ends.items[row - 1] : 0;
    data->ends.items[row] = (int64_t)(start + count);
    VECTOR_RESIZE(data->items, (start + count) * size);
    return data->items.items + start * size;
}

void batch_set_integer(Batch *batch, Column column, int row, int64_t value) {
    void *item = batch_place_items(batch, column, row, 1);
    if (COLUMNS[column].type == TYPE_UINT8)
        *(uint8_t *)item = (uint8_t)value;
    else if (COLUMNS[column].type == TYPE_INT32)
        *(int32_t *)item = (int32_t)value;
    else
        *(int64_t *)item = value;
}

/* A NaN is left as the blank one, so that equal content has equal bytes. */
void batch_set_real(Batch *batch, Column column, int row, double value) {
    void *item = batch_place_items(batch, column, row, 1);
    if (isnan(value))
        memset(item, 0xFF, item_size(COLUMNS[column].type));
    else if (COLUMNS[column].type == TYPE_FLOAT32)
        *(float *)item = (float)value;
    else
        *(double *)item = value;
}

void batch_set_pointer(Batch *batch, Column column, int row, const void *value) {
    *(const void **)batch_place_items(batch, column, row, 1) = value;
}

void batch_set_name(Batch *batch, Column column, int row, Str name) {
    Dict *names = &batch_legend(batch)->tables[COLUMNS[column].names];
    batch_set_integer(batch, column, row, name.size > 0 ? dict_add(names, name) : NONE);
}

void batch_set_text(Batch *batch, Column column, int row, Str text) {
    if (text.size > 0 || row < batch->columns[column].rows)
        memory_copy(batch_place_items(batch, column, row, text.size), text.data, text.size);
}

void batch_set_list(Batch *batch, Column column, int row, const int32_t *items, size_t count) {
    if (count > 0 || row < batch->columns[column].rows)
        memory_copy(batch_place_items(batch, column, row, count), items, count * sizeof *items);
}

int batch_find_name(const Batch *batch, Column column, int row, Str name) {
    const NumberList list = batch_list(batch, column, row);
    for (int i = 0; i < list.count; i++)
        if (str_equal(legend_name(batch->legend, COLUMNS[column].names, list.items[i]), name))
            return i;
    return NONE;
}

Range batch_call(const Batch *batch, int row) {
    Range call = {row - MAX(batch_number(batch, COLUMN_TURN, row), 0), row + 1};
    while (call.end < batch->rows && batch_number(batch, COLUMN_TURN, call.end) > 0)
        call.end++;
    return call;
}

Str batch_row_place(const Batch *batch, int row, Arena *arena) {
    return arena_printf(arena, "%s:%" PRId64, batch_name(batch, COLUMN_FILE, row).data,
                        batch_integer(batch, COLUMN_LINE, row));
}

Str batch_row_id(const Batch *batch, int row, Arena *arena) {
    const Str id = batch_text(batch, COLUMN_ID, row);
    return id.size > 0 ? id : batch_row_place(batch, row, arena);
}
