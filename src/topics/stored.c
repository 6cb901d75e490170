#include "topics/stored.h"

#include "base/pulse.h"
#include "base/stop.h"
#include "batch/calls.h"
#include "store/nights.h"
#include "topics/sample.h"

typedef struct {
    size_t bytes;
    int last_turn;
} KeptTurns;

typedef struct {
    Batch *calls;
    Dict keys;
    VECTOR(KeptTurns) kept; /* by key */
} StoredDraw;

static void keep_turn(StoredDraw *draw, const Batch *from, int row, int64_t key, int64_t place) {
    const Str text = batch_text(from, COLUMN_TEXT, row);
    const int turn = batch_number(from, COLUMN_TURN, row);
    const size_t id = (size_t)dict_add(&draw->keys, STR_OF(place));
    if (id == draw->kept.count)
        VECTOR_PUSH(draw->kept, (KeptTurns){0});
    KeptTurns *kept = &draw->kept.items[id];
    if (kept->bytes >= PASSAGE_BYTES && turn > kept->last_turn)
        return;
    *kept = (KeptTurns){kept->bytes + text.size, MAX(turn, kept->last_turn)};
    const int to = batch_add_row(draw->calls);
    batch_set_text(draw->calls, COLUMN_TEXT, to, str_slice(text, 0, utf8_skip(text, 0, PASSAGE_BYTES)));
    batch_set_text(draw->calls, COLUMN_SPEAKER, to, batch_text(from, COLUMN_SPEAKER, row));
    batch_set_integer(draw->calls, COLUMN_CALL_KEY, to, key);
    batch_set_integer(draw->calls, COLUMN_PLACE, to, place);
    batch_set_real(draw->calls, COLUMN_ORDER, to, turn);
}

static uint64_t find_last_lot(const Result *result, const RowRanges *rows) {
    const double calls_a_row = result_has_calls(result)
                                   ? (double)result->call_count / (double)result_header_rows(&result->header)
                                   : 1;
    const double share = 1.25 * SAMPLE_PASSAGES / (calls_a_row * (double)row_ranges_size(rows));
    return share < 1 ? (uint64_t)ldexp(share, 64) : UINT64_MAX;
}

bool stored_draw_calls(Batch *calls, const char *path, const RowRanges *rows, Random lots, Error *error) {
    Result *result = result_open(path, error);
    if (result == NULL)
        return false;
    const Batch *batch = &result->batch;
    const uint64_t last_lot = find_last_lot(result, rows);
    const bool spans_files = result_calls_span_files(result);
    StoredDraw draw = {.calls = calls};
    bool ok = true;
    int row = 0;
    for (const RowRange *range = rows->items; ok && range < rows->items + rows->count; range++)
        for (int64_t index = range->start;
             index < range->end && (ok = stop_check(error) && result_row(result, index, &row, error));
             index++) {
            const int64_t key = call_key(batch_text(batch, COLUMN_CALL, row),
                                         spans_files ? 0 : batch_number(batch, COLUMN_FILE, row));
            const int64_t place = key != 0 ? key : index;
            if (random_fork(lots, (uint64_t)place).state <= last_lot &&
                batch_integer(batch, COLUMN_STATUS, row) == ROW_LABELLED)
                keep_turn(&draw, batch, row, key, place);
            pulse_beat();
        }
    batch_group_calls(calls);
    dict_free(&draw.keys);
    VECTOR_FREE(draw.kept);
    result_close(result);
    return ok;
}
