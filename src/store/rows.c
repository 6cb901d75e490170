/* Reads a result's rows and calls into its batches, a stretch at a time. */
#include "batch/copy.h"
#include "store/result.h"

enum { STRETCH_ROWS = 8192, STRETCH_ITEMS = 16 << 20 };

bool result_has_column(const Result *result, Column column) {
    return column_is_stored(column) && COLUMNS[column].since <= store_version(result->store) &&
           (result->header.has_turns || !COLUMNS[column].of_turns);
}

static Batch *batch_of(Result *result, ResultTable table) {
    return table == TABLE_CALLS ? &result->calls : &result->batch;
}

/* Leaves the file's offsets of the rows, and one more, in the column's ends. Returns how many rows fit. */
static int read_offsets(Result *result, Column column, int64_t first, int rows) {
    Batch *batch = batch_of(result, column_table(column));
    const char *path = column_offsets_path(column, &batch->arena).data;
    ColumnData *data = &batch->columns[column];
    VECTOR_ZERO(data->ends, rows + 1);
    const int64_t *offsets = data->ends.items;
    store_get_column(result->store, path, TYPE_INT64, data->ends.items, first, rows + 1);
    for (int i = 0; i < rows; i++) {
        if (offsets[i] < 0 || offsets[i + 1] < offsets[i] || offsets[i + 1] - offsets[i] > INT32_MAX) {
            store_reject(result->store, path);
            return 0;
        }
        if (offsets[i + 1] - offsets[0] > STRETCH_ITEMS)
            return i + 1;
    }
    return rows;
}

/* Turns the offsets into ends within the batch, and returns the first. */
static int64_t rebase(ColumnData *data, int rows) {
    const int64_t start = data->ends.items[0];
    for (int i = 0; i < rows; i++)
        data->ends.items[i] = data->ends.items[i + 1] - start;
    data->ends.count = (size_t)rows;
    return start;
}

static void check_names(Result *result, Column column) {
    const ColumnSpec *spec = &COLUMNS[column];
    const Buffer *items = &batch_of(result, column_table(column))->columns[column].items;
    const int64_t limit = spec->names == NAMES_FILES
                              ? result->file_count
                              : (int64_t)result_names(&result->header, spec->names)->count;
    for (size_t at = 0; at < items->count; at += item_size(spec->type)) {
        const void *item = items->items + at;
        const int64_t number = spec->type == TYPE_UINT8 ? *(const uint8_t *)item : *(const int32_t *)item;
        if (number < (spec->may_be_none ? NONE : 0) || number >= limit)
            store_reject(result->store, "a row");
    }
}

static void check_spans(Result *result) {
    for (int row = 0; row < result->batch.rows; row++) {
        const NumberList starts = batch_list(&result->batch, COLUMN_SLOT_START, row);
        const NumberList ends = batch_list(&result->batch, COLUMN_SLOT_END, row);
        for (int i = 0; i < MIN(starts.count, ends.count); i++)
            if (starts.items[i] < (i > 0 ? ends.items[i - 1] : 0) || ends.items[i] <= starts.items[i])
                store_reject(result->store, "a row");
    }
}

static void check_calls(Result *result) {
    const Batch *calls = &result->calls;
    const int64_t rows = result_header_rows(&result->header);
    for (int call = 0; call < calls->rows; call++) {
        const NumberList sizes = batch_list(calls, COLUMN_FLAG_SIZES, call);
        const int64_t row = batch_integer(calls, COLUMN_CALL_ROW, call);
        int64_t turns = 0;
        for (int i = 0; i < sizes.count; i++)
            turns += (uint32_t)sizes.items[i];
        if (turns != batch_list(calls, COLUMN_FLAG_TURNS, call).count || row >= rows ||
            row <= (call > 0 ? batch_integer(calls, COLUMN_CALL_ROW, call - 1) : -1))
            store_reject(result->store, "a call");
    }
}

static void read_stretch(Result *result, ResultTable table, int64_t first, int64_t total) {
    Batch *batch = batch_of(result, table);
    int rows = (int)MIN(STRETCH_ROWS, total - first);
    batch_clear(batch);
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (column_table(column) == table && result_has_column(result, column) &&
            column_stores_offsets(column))
            rows = read_offsets(result, column, first, rows);
    int64_t list_start = 0;
    for (Column column = 0; column < COLUMN_COUNT && rows > 0; column++) {
        const ColumnSpec *spec = &COLUMNS[column];
        ColumnData *data = &batch->columns[column];
        if (column_table(column) != table || !result_has_column(result, column))
            continue;
        if (spec->shape == SHAPE_BESIDE)
            VECTOR_APPEND(data->ends, batch->columns[column - 1].ends.items, rows);
        else if (spec->shape != SHAPE_ONE)
            list_start = rebase(data, rows);
        const int64_t count = spec->shape == SHAPE_ONE ? rows : VECTOR_LAST(data->ends);
        VECTOR_ZERO(data->items, (size_t)count * item_size(spec->type));
        store_get_column(result->store, spec->path, spec->type, data->items.items,
                         spec->shape == SHAPE_ONE ? first : list_start, count);
        data->rows = rows;
        if (spec->names != NAMES_NONE)
            check_names(result, column);
    }
    batch->rows = rows;
}

bool result_row(Result *result, int64_t index, int *row, Error *error) {
    if (index < result->batch_start || index >= result->batch_start + result->batch.rows) {
        read_stretch(result, TABLE_ROWS, index, result_header_rows(&result->header));
        result->batch_start = index;
        check_spans(result);
    }
    *row = (int)(index - result->batch_start);
    return store_check(result->store, error);
}

bool result_call(Result *result, int64_t index, int *row, Error *error) {
    if (index < result->calls_start || index >= result->calls_start + result->calls.rows) {
        read_stretch(result, TABLE_CALLS, index, result->call_count);
        result->calls_start = index;
        check_calls(result);
    }
    *row = (int)(index - result->calls_start);
    return store_check(result->store, error);
}

bool result_copy_rows(Result *result, int64_t first, int64_t count, Batch *batch, Error *error) {
    for (int64_t done = 0; done < count;) {
        Range rows = {0};
        if (!result_row(result, first + done, &rows.start, error))
            return false;
        rows.end = (int)MIN(result->batch.rows, rows.start + count - done);
        batch_append(batch, &result->batch, rows);
        done += rows.end - rows.start;
    }
    return true;
}
