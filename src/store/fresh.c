#include "store/fresh.h"

enum { ROWS_COMPARED = 4096 }; /* at each end of a file */

int64_t row_ranges_size(const RowRanges *ranges) {
    int64_t rows = 0;
    for (size_t i = 0; i < ranges->count; i++)
        rows += ranges->items[i].end - ranges->items[i].start;
    return rows;
}

bool row_ranges_have(const RowRanges *ranges, int64_t row) {
    size_t place = 0;
    BISECT(place, ranges->count, ranges->items[place].end <= row);
    return place < ranges->count && ranges->items[place].start <= row;
}

/* The earlier files that are gone or have changed, by their first rows. */
typedef struct {
    Dict starts;
    RowRanges rows;
} ChangedFiles;

static bool hash_row(Result *result, int64_t index, uint64_t *hash, Error *error) {
    int row = 0;
    if (!result_row(result, index, &row, error))
        return false;
    const double time = batch_real(&result->batch, COLUMN_TIME, row);
    *hash = isnan(time) ? 0 : str_hash(STR_OF(time), 0);
    *hash = str_hash(batch_text(&result->batch, COLUMN_ID, row), *hash);
    *hash = str_hash(batch_text(&result->batch, COLUMN_CALL, row), *hash);
    *hash = str_hash(batch_text(&result->batch, COLUMN_TEXT, row), *hash);
    return true;
}

static Dict checksums_of(const ResultHeader *header) {
    Dict checksums = {0};
    for (size_t file = 0; file < header->input_checksums.count; file++)
        dict_add(&checksums, header->input_checksums.items[file]);
    return checksums;
}

static bool list_changed(ChangedFiles *changed, Result *earlier, const ResultHeader *later, Error *error) {
    const ResultHeader *header = &earlier->header;
    Dict kept = checksums_of(later);
    RowRange rows = {0};
    bool ok = true;
    for (size_t file = 0; ok && file < header->input_rows.count; file++) {
        uint64_t hash = 0;
        rows = (RowRange){rows.end, rows.end + header->input_rows.items[file]};
        if (rows.end > rows.start && dict_find(&kept, header->input_checksums.items[file]) == NONE &&
            (ok = hash_row(earlier, rows.start, &hash, error)) &&
            (size_t)dict_add(&changed->starts, STR_OF(hash)) == changed->rows.count)
            VECTOR_PUSH(changed->rows, rows);
    }
    dict_free(&kept);
    return ok;
}

/* Moves `rows->start` past the rows of an earlier file, if they are how this one begins. */
static bool skip_known(RowRange *rows, Result *result, Result *earlier, const ChangedFiles *changed,
                       Error *error) {
    uint64_t hash = 0;
    if (changed->rows.count == 0)
        return true;
    if (!hash_row(result, rows->start, &hash, error))
        return false;
    const int file = dict_find(&changed->starts, STR_OF(hash));
    const RowRange old = file != NONE ? changed->rows.items[file] : (RowRange){0};
    const int64_t count = old.end - old.start;
    bool same = count <= rows->end - rows->start;
    for (int64_t i = 1; same && i < count;
         i = i == ROWS_COMPARED ? MAX(i + 1, count - ROWS_COMPARED) : i + 1) {
        uint64_t old_hash = 0;
        if (!hash_row(result, rows->start + i, &hash, error) ||
            !hash_row(earlier, old.start + i, &old_hash, error))
            return false;
        same = hash == old_hash;
    }
    rows->start += same ? count : 0;
    return true;
}

bool result_find_fresh(Result *result, Result *earlier, RowRanges *fresh, Error *error) {
    const ResultHeader *header = &result->header;
    Dict known = earlier != NULL ? checksums_of(&earlier->header) : (Dict){0};
    ChangedFiles changed = {0};
    RowRange rows = {0};
    bool ok = earlier == NULL || list_changed(&changed, earlier, header, error);
    for (size_t file = 0; ok && file < header->input_rows.count; file++) {
        rows = (RowRange){rows.end, rows.end + header->input_rows.items[file]};
        if (rows.end == rows.start || dict_find(&known, header->input_checksums.items[file]) != NONE)
            continue;
        ok = skip_known(&rows, result, earlier, &changed, error);
        if (fresh->count > 0 && VECTOR_LAST(*fresh).end == rows.start)
            VECTOR_LAST(*fresh).end = rows.end;
        else if (rows.end > rows.start)
            VECTOR_PUSH(*fresh, rows);
    }
    dict_free(&known);
    dict_free(&changed.starts);
    VECTOR_FREE(changed.rows);
    return ok;
}
