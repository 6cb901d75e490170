#include "page/walk.h"

#include "base/stop.h"

static const double FIRST_DATE = 1e8, LAST_DATE = 1e10; /* a smaller time is seconds into the call */

/* A call has its topic even if its first row has no text. */
static bool find_topic(NightWalk *walk, Error *error) {
    Result *topics = walk->topics;
    int row = 0;
    for (; walk->next_topic < topics->call_count; walk->next_topic++) {
        if (!result_call(topics, walk->next_topic, &row, error))
            return false;
        const int64_t first_row = batch_integer(&topics->calls, COLUMN_CALL_ROW, row);
        walk->topic = batch_number(&topics->calls, COLUMN_REASON, row);
        if (first_row == walk->first_row)
            return true;
        if (first_row > walk->first_row)
            break;
    }
    if (!result_row(topics, walk->first_row, &row, error))
        return false;
    walk->topic = batch_number(&topics->batch, COLUMN_INTENT, row);
    return true;
}

static bool load(NightWalk *walk, int64_t index, Error *error) {
    const bool has_calls = result_has_calls(walk->result);
    if (!stop_check(error) || !(has_calls ? result_call : result_row)(walk->result, index, &walk->row, error))
        return false;
    walk->batch = has_calls ? &walk->result->calls : &walk->result->batch;
    walk->index = index;
    walk->next = index + 1;
    walk->first_row = has_calls ? batch_integer(walk->batch, COLUMN_CALL_ROW, walk->row) : index;
    walk->topic = NONE;
    return true;
}

bool night_walk_to(NightWalk *walk, int64_t index, Error *error) {
    return load(walk, index, error) && (walk->topics == NULL || find_topic(walk, error));
}

bool night_walk_next(NightWalk *walk, Error *error) {
    const RowRanges *fresh = walk->fresh;
    const bool has_calls = result_has_calls(walk->result);
    while (walk->range < fresh->count) {
        const int64_t index = has_calls ? walk->next : MAX(walk->next, fresh->items[walk->range].start);
        if (index >= (has_calls ? walk->result->call_count : VECTOR_LAST(*fresh).end) ||
            (walk->failed = !load(walk, index, error)))
            return false;
        while (walk->range < fresh->count && walk->first_row >= fresh->items[walk->range].end)
            walk->range++;
        if (walk->range < fresh->count && walk->first_row >= fresh->items[walk->range].start &&
            batch_integer(walk->batch, COLUMN_STATUS, walk->row) == ROW_LABELLED)
            return !(walk->failed = walk->topics != NULL && !find_topic(walk, error));
    }
    return false;
}

double night_walk_start(const NightWalk *walk) {
    const double time =
        batch_real(walk->batch, result_has_calls(walk->result) ? COLUMN_CALL_START : COLUMN_TIME, walk->row);
    return time >= FIRST_DATE && time < LAST_DATE ? time : (double)NAN;
}

const Json *night_walk_columns(const NightWalk *walk, Arena *arena) {
    const Str text = batch_text(
        walk->batch, result_has_calls(walk->result) ? COLUMN_CALL_CARRIED : COLUMN_CARRIED, walk->row);
    const Json *columns = text.size > 0 && utf8_valid_prefix(text) == text.size
                              ? json_parse(text, arena, &(JsonFault){0})
                              : NULL;
    return columns != NULL && columns->kind == JSON_OBJECT ? columns : NULL;
}
