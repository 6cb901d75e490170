#include "page/nights.h"

#include "base/stop.h"

static const double FIRST_DATE = 1e8, LAST_DATE = 1e10; /* a smaller time is seconds into the call */

enum { ENOUGH_NIGHTS = 4 };

static int64_t count_rows(const RowRanges *ranges) {
    int64_t rows = 0;
    for (size_t i = 0; i < ranges->count; i++)
        rows += ranges->items[i].end - ranges->items[i].start;
    return rows;
}

static bool is_empty(const Result *result) {
    return result_header_rows(&result->header) == 0;
}

/* The search, from tonight back. */
typedef struct {
    Nights *nights;
    Result *tonight;
    Result *oldest; /* so far, and the last of the list */
    bool overlaps;  /* it has rows that the next night has too */
} NightSearch;

static void let_go(const NightSearch *search, Result *result) {
    if (result != search->tonight)
        result_close(result);
}

static bool consider(NightSearch *search, const char *path, Error *error) {
    Nights *nights = search->nights;
    Night *later = &nights->list[nights->count - 1];
    Result *result = result_open(path, error);
    if (result == NULL)
        return false;
    const bool unlike = !is_empty(result) && !is_empty(search->tonight) &&
                        result_has_calls(result) != result_has_calls(search->tonight);
    const bool ok = unlike || result_find_fresh(search->oldest, result, &later->fresh, error);
    const bool repeats = !unlike && later->fresh.count == 0 && !is_empty(search->oldest);
    nights->unlike += unlike;
    nights->repeats += repeats;
    if (!ok || unlike || repeats) {
        result_close(result);
        return ok;
    }
    if (nights->count == 1)
        nights->changed = result_header_difference(&result->header, &search->tonight->header);
    search->overlaps = count_rows(&later->fresh) < result_header_rows(&search->oldest->header);
    nights->list[nights->count++] = (Night){path, store_checksum(result->store), .fresh = {0}};
    let_go(search, search->oldest);
    search->oldest = result;
    return true;
}

bool nights_find(Nights *nights, const Page *page, Error *error) {
    NightSearch search = {nights, page->results[NEW], page->results[NEW], false};
    bool ok = true;
    nights->list[nights->count++] =
        (Night){page->result_path, store_checksum(search.tonight->store), .fresh = {0}};
    for (size_t i = page->earlier.count; ok && i > 0 && nights->count < NIGHT_LIMIT; i--)
        ok = consider(&search, page->earlier.items[i - 1].data, error);

    /* Where files are kept, the oldest result holds all the nights before it too. */
    if (search.overlaps && nights->count >= ENOUGH_NIGHTS)
        nights->count--;
    else
        ok = ok && result_find_fresh(search.oldest, NULL, &nights->list[nights->count - 1].fresh, error);
    let_go(&search, search.oldest);
    return ok;
}

void nights_free(Nights *nights) {
    for (int i = 0; i < nights->count; i++)
        VECTOR_FREE(nights->list[i].fresh);
}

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
