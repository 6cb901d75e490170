/* Holds a result against its layout, and its counts against its rows. */
#include "base/stop.h"
#include "base/utf8.h"
#include "store/result.h"

static void check_array(Store *store, const char *path, ItemType type, int64_t length) {
    if (!store_has_type(store, path, type) || store_length(store, path) != length)
        store_reject(store, path);
}

static int64_t count_rows(const Result *result, ResultTable table) {
    return table == TABLE_CALLS ? result->call_count : result_header_rows(&result->header);
}

static void check_layout(Result *result) {
    Store *store = result->store;
    int64_t items = 0; /* as the last offsets have it */
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        const ColumnSpec *spec = &COLUMNS[column];
        const int64_t rows = count_rows(result, column_table(column));
        if (!result_has_column(result, column))
            continue;
        if (column_stores_offsets(column)) {
            const char *path = column_offsets_path(column, &result->header.arena).data;
            int64_t first = 0;
            check_array(store, path, TYPE_INT64, rows + 1);
            store_get_slice(store, path, TYPE_INT64, &first, 0, 1);
            store_get_slice(store, path, TYPE_INT64, &items, rows, 1);
            if (first != 0)
                store_reject(store, path);
        }
        check_array(store, spec->path, spec->type, spec->shape == SHAPE_ONE ? rows : items);
    }
}

static bool is_well_formed(const Batch *batch, int row) {
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        const bool is_text = COLUMNS[column].shape == SHAPE_TEXT || COLUMNS[column].shape == SHAPE_JSON;
        const Str text = is_text ? batch_text(batch, column, row) : STR("");
        if (utf8_valid_prefix(text) != text.size)
            return false;
    }
    const NumberList ends = batch_list(batch, COLUMN_SLOT_END, row);
    return ends.count == 0 || ends.items[ends.count - 1] <= utf8_length(batch_text(batch, COLUMN_TEXT, row));
}

/* A column's table of counts as the file states it, and as the rows bear it out. */
typedef struct {
    const char *path; /* NULL if it has none */
    const int64_t *stated;
    CountVector seen;
} Recount;

static Recount start_recount(const ResultHeader *header, Column column) {
    Recount recount = column == COLUMN_STATUS ? (Recount){"counts/status", .stated = header->status_counts}
                      : column == COLUMN_FILE
                          ? (Recount){"inputs/rows", .stated = header->input_rows.items}
                          : (Recount){COLUMNS[column].counts, .stated = header->counts[column].items};
    if (recount.path != NULL)
        VECTOR_ZERO(recount.seen, result_names(header, COLUMNS[column].names)->count);
    return recount;
}

static void count_row(Recount *recount, const Batch *batch, Column column, int row) {
    int32_t one = NONE;
    const NumberList list = batch_numbers(batch, column, row, &one);
    for (int i = 0; i < list.count; i++)
        recount->seen.items[list.items[i]]++;
}

static bool verify_table(Result *result, ResultTable table, Recount *recounts, Error *error) {
    const Batch *batch = table == TABLE_CALLS ? &result->calls : &result->batch;
    const int64_t rows = count_rows(result, table);
    for (int64_t index = 0; index < rows; index++) {
        int row = 0;
        if (!stop_check(error) ||
            !(table == TABLE_CALLS ? result_call : result_row)(result, index, &row, error))
            return false;
        for (Column column = 0; column < COLUMN_COUNT; column++)
            if (recounts[column].path != NULL && column_table(column) == table)
                count_row(&recounts[column], batch, column, row);
        if (!is_well_formed(batch, row))
            store_reject(result->store, table == TABLE_CALLS ? "a call" : "a row");
    }
    return true;
}

bool result_verify(Result *result, Error *error) {
    Recount recounts[COLUMN_COUNT];
    for (Column column = 0; column < COLUMN_COUNT; column++)
        recounts[column] = start_recount(&result->header, column);
    check_layout(result);
    const bool ok = verify_table(result, TABLE_ROWS, recounts, error) &&
                    verify_table(result, TABLE_CALLS, recounts, error);
    for (Recount *recount = recounts; recount < recounts + COLUMN_COUNT; recount++) {
        for (size_t i = 0; ok && i < recount->seen.count; i++)
            if (recount->seen.items[i] != recount->stated[i])
                store_reject(result->store, recount->path);
        VECTOR_FREE(recount->seen);
    }
    return ok && store_check(result->store, error);
}
