#include "batch/copy.h"

#include "batch/carried.h"

static void renumber(Batch *to, const Legend *from, Column column, size_t start) {
    const NameTable table = COLUMNS[column].names;
    const Buffer *items = &to->columns[column].items;
    for (size_t at = start; at < items->count; at += sizeof(int32_t)) {
        int32_t *number = (int32_t *)(void *)(items->items + at);
        if (*number != NONE)
            *number = dict_add(&to->legend->tables[table], legend_name(from, table, *number));
    }
}

/* For rows that have just come from another batch. Their first item is at `start`. */
static void adopt(Batch *to, int first_row, size_t start, const Batch *from, Column column) {
    if (to->legend != from->legend && from->legend != NULL && NAME_TABLES[COLUMNS[column].names].by_name)
        renumber(to, from->legend, column, start);
    for (int row = first_row; column == COLUMN_FIELDS && row < to->columns[column].rows; row++)
        if (batch_pointer(to, column, row) != NULL)
            batch_set_pointer(to, column, row, json_copy(&to->arena, batch_pointer(to, column, row), NULL));
}

/* Most items are one number, for which a call to memcpy costs more than the copy. */
static inline void copy_items(void *to, const void *from, size_t bytes) {
    if (bytes == sizeof(int32_t))
        memcpy(to, from, sizeof(int32_t));
    else if (bytes == sizeof(int64_t))
        memcpy(to, from, sizeof(int64_t));
    else if (bytes == 1)
        memcpy(to, from, 1);
    else
        memory_copy(to, from, bytes);
}

static void copy_column(Batch *to, int to_row, const Batch *from, Range rows, Column column) {
    const ColumnSpec *spec = &COLUMNS[column];
    const ColumnData *source = &from->columns[column];
    ColumnData *target = &to->columns[column];
    const size_t size = item_size(spec->type);
    rows.end = MIN(rows.end, source->rows);
    if (rows.start >= rows.end)
        return;
    batch_fill_column(to, column, to_row);
    int64_t first = rows.start;
    int64_t last = rows.end;
    if (spec->shape != SHAPE_ONE) {
        first = rows.start > 0 ? source->ends.items[rows.start - 1] : 0;
        last = source->ends.items[rows.end - 1];
        const int64_t shift = (to_row > 0 ? target->ends.items[to_row - 1] : 0) - first;
        for (int row = rows.start; row < rows.end; row++)
            VECTOR_PUSH(target->ends, source->ends.items[row] + shift);
    }
    const size_t start = target->items.count;
    buffer_append(&target->items,
                  str_slice(buffer_str(&source->items), (size_t)first * size, (size_t)last * size));
    target->rows += rows.end - rows.start;
    adopt(to, to_row, start, from, column);
}

void batch_append(Batch *to, const Batch *from, Range rows) {
    to->legend = to->legend != NULL ? to->legend : from->legend;
    const int first = to->rows;
    to->rows += rows.end - rows.start;
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (from->columns[column].rows > rows.start)
            copy_column(to, first, from, rows, column);
}

void batch_append_row(Batch *to, const Batch *from, int row) {
    batch_append(to, from, (Range){row, row + 1});
}

void batch_append_all(Batch *to, const Batch *from) {
    batch_append(to, from, (Range){0, from->rows});
}

static void gather_column(Batch *to, int first, const Batch *from, const IntVector *rows, Column column) {
    const size_t size = item_size(COLUMNS[column].type);
    const bool is_one = COLUMNS[column].shape == SHAPE_ONE;
    ColumnData *target = &to->columns[column];
    int count = (int)rows->count;
    while (count > 0 && rows->items[count - 1] >= from->columns[column].rows)
        count--;
    if (count == 0)
        return;
    batch_fill_column(to, column, first);
    const size_t start = target->items.count;
    batch_fill_column(to, column, first + count);
    for (int i = 0, at = first; i < count; i++, at++) {
        size_t length = 0;
        const void *items = batch_items(from, column, rows->items[i], &length);
        const size_t place = is_one ? (size_t)at * size : target->items.count;
        if (!is_one) {
            VECTOR_RESIZE(target->items, place + length * size);
            target->ends.items[at] = (at > 0 ? target->ends.items[at - 1] : 0) + (int64_t)length;
        }
        if (length > 0)
            copy_items(target->items.items + place, items, length * size);
    }
    adopt(to, first, start, from, column);
}

void batch_append_listed(Batch *to, const Batch *from, const IntVector *rows) {
    to->legend = to->legend != NULL || rows->count == 0 ? to->legend : from->legend;
    const int first = to->rows;
    to->rows += (int)rows->count;
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (from->columns[column].rows > 0)
            gather_column(to, first, from, rows, column);
}

void batch_copy_set(Batch *to, int to_row, const Batch *from, int from_row, ColumnSet set) {
    batch_legend(to);
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (COLUMNS[column].set == set)
            copy_column(to, to_row, from, (Range){from_row, from_row + 1}, column);
}

void batch_gather(Batch *batch, const IntVector *rows) {
    bool same = rows->count == (size_t)batch->rows;
    for (int row = 0; same && row < batch->rows; row++)
        same = rows->items[row] == row;
    if (same)
        return;
    Batch gathered = {.legend = batch->legend, .owns_legend = batch->owns_legend};
    batch_append_listed(&gathered, batch, rows);
    batch->owns_legend = false;
    batch_free(batch);
    *batch = gathered;
}

void batch_scatter(Batch *batch, const IntVector *places) {
    IntVector rows = {0};
    VECTOR_ZERO(rows, places->count);
    for (size_t row = 0; row < places->count; row++)
        rows.items[places->items[row]] = (int)row;
    batch_gather(batch, &rows);
    VECTOR_FREE(rows);
}

void batch_keep(Batch *batch, const bool *marked, Batch *rest) {
    IntVector kept = {0};
    for (int row = 0; row < batch->rows; row++) {
        if (marked[row])
            VECTOR_PUSH(kept, row);
        else if (rest != NULL)
            batch_append_row(rest, batch, row);
    }
    batch_gather(batch, &kept);
    VECTOR_FREE(kept);
}

size_t packed_offset(const PackedLayout *layout, Column column, int array) {
    size_t offset = sizeof *layout;
    for (int before = 0; before < (int)column * ARRAY_KINDS + array; before++)
        offset += layout->bytes[before / ARRAY_KINDS][before % ARRAY_KINDS];
    return offset;
}

size_t packed_size(const PackedLayout *layout) {
    return packed_offset(layout, COLUMN_COUNT, 0);
}

PackedLayout batch_pack(Batch *batch, Buffer *bytes) {
    PackedLayout layout = {.rows = (uint32_t)batch->rows};
    batch_print_fields(batch);
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        const ColumnData *data = &batch->columns[column];
        layout.bytes[column][ARRAY_ENDS] = (uint32_t)(data->ends.count * sizeof *data->ends.items);
        layout.bytes[column][ARRAY_ITEMS] = (uint32_t)data->items.count;
    }
    buffer_append(bytes, STR_OF(layout));
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        const ColumnData *data = &batch->columns[column];
        buffer_append_bytes(bytes, data->ends.items, layout.bytes[column][ARRAY_ENDS]);
        buffer_append(bytes, buffer_str(&data->items));
    }
    return layout;
}

static Str take(Str *bytes, size_t size) {
    const Str taken = str_slice(*bytes, 0, size);
    *bytes = str_after(*bytes, size);
    return taken;
}

static void unpack_column(Batch *batch, Column column, Str ends, Str items) {
    ColumnData *data = &batch->columns[column];
    const size_t size = item_size(COLUMNS[column].type);
    const size_t rows = COLUMNS[column].shape == SHAPE_ONE ? items.size / size : ends.size / sizeof(int64_t);
    if (rows == 0)
        return;
    batch_fill_column(batch, column, batch->rows);
    VECTOR_APPEND(data->ends, ends.data, ends.size / sizeof(int64_t));
    for (size_t row = (size_t)batch->rows; row < data->ends.count; row++)
        data->ends.items[row] += (int64_t)(data->items.count / size);
    buffer_append(&data->items, items);
    data->rows += (int)rows;
}

void batch_unpack(Batch *batch, Str *bytes) {
    PackedLayout layout;
    memcpy(&layout, take(bytes, sizeof layout).data, sizeof layout);
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        const Str ends = take(bytes, layout.bytes[column][ARRAY_ENDS]);
        unpack_column(batch, column, ends, take(bytes, layout.bytes[column][ARRAY_ITEMS]));
    }
    batch->rows += (int)layout.rows;
}

/* Each column that has items is its number, their count and then the items. A count of MANY_ITEMS says that
 * the true one follows. */
enum { MANY_ITEMS = 0xFF, ROW_END = 0xFF };

_Static_assert((int)COLUMN_COUNT < ROW_END, "a packed row names a column in one byte");

void batch_pack_row(const Batch *batch, int row, Buffer *bytes) {
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        size_t count = 0;
        const void *items = batch_items(batch, column, row, &count);
        if (count == 0)
            continue;
        const size_t size = count * item_size(COLUMNS[column].type);
        VECTOR_RESERVE(*bytes, bytes->count + 2 + sizeof count + size);
        char *at = bytes->items + bytes->count;
        *at++ = (char)column;
        *at++ = (char)MIN(count, MANY_ITEMS);
        memcpy(at, &count, sizeof count);
        at += count >= MANY_ITEMS ? sizeof count : 0;
        copy_items(at, items, size);
        bytes->count = (size_t)(at - bytes->items) + size;
    }
    buffer_push(bytes, (char)ROW_END);
}

void batch_unpack_row(Batch *batch, Str *bytes) {
    const int row = batch_add_row(batch);
    for (Column column; (column = (unsigned char)*take(bytes, 1).data) < COLUMN_COUNT;) {
        size_t count = (unsigned char)*take(bytes, 1).data;
        if (count == MANY_ITEMS)
            STR_NEXT(bytes, count);
        const Str items = take(bytes, count * item_size(COLUMNS[column].type));
        copy_items(batch_place_items(batch, column, row, count), items.data, items.size);
    }
}
