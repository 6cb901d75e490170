#include "page/samples.h"

#include "base/stop.h"
#include "batch/calls.h"
#include "page/put.h"

enum { CALLS_WANTED = 1200, CALL_BYTES = 48000, LIST_BYTES = 2000, TURN_TEXT_LIMIT = 1200 };
enum { EVIDENCE_SHOWN = 50, COLUMNS_SHOWN = 12 };

void wanted_add(WantedCalls *wanted, CallPick pick) {
    if (pick.lot != 0 && wanted->list.count < CALLS_WANTED &&
        (size_t)dict_add(&wanted->indices, STR_OF(pick.index)) == wanted->list.count)
        VECTOR_PUSH(wanted->list, pick);
}

void wanted_free(WantedCalls *wanted) {
    dict_free(&wanted->indices);
    VECTOR_FREE(wanted->list);
}

/* Its list of turns stays open while the rows go by, since they may lie anywhere. */
typedef struct {
    CallPick pick;
    size_t rank;
    int64_t first_row;
    int64_t key; /* 0 for a row that stands alone */
    int turns, missing;
    uint8_t *marks;  /* by turn */
    size_t bytes[2]; /* left for other turns, and for those near evidence */
    Buffer text;
    JsonWriter json;
} SampleCall;

enum { TURN_NEAR_EVIDENCE = 1, TURN_SEEN = 2 };

typedef struct {
    Result *result;
    bool calls_span_files;
    SampleCall *calls; /* in the result's order */
    size_t count;
    Dict keys;
    IntVector latest; /* by key: the last call that began */
    Arena scratch;
} SampleGathering;

static void write_flags(SampleCall *call, const Batch *calls, int row) {
    JsonWriter *json = &call->json;
    const NumberList flags = batch_list(calls, COLUMN_FLAGS, row);
    json_open(json, "flags", JSON_ARRAY);
    for (int i = 0; i < flags.count && call->text.count < CALL_BYTES; i++) {
        const NumberList turns = batch_flag_turns(calls, row, i);
        json_open(json, NULL, JSON_OBJECT);
        page_put_name(json, "name", legend_name(calls->legend, NAMES_FLAGS, flags.items[i]));
        json_open(json, "turns", JSON_ARRAY);
        for (int t = 0; t < MIN(turns.count, EVIDENCE_SHOWN); t++) {
            const int64_t turn = turns.items[t];
            json_put_integer(json, NULL, turn);
            for (int64_t near = MAX(turn - 1, 0); near <= MIN(turn + 1, call->turns - 1); near++)
                call->marks[near] = TURN_NEAR_EVIDENCE;
        }
        json_close(json);
        json_close(json);
    }
    json_close(json);
}

static void write_columns(JsonWriter *json, const Json *columns) {
    int shown = 0;
    json_open(json, "columns", JSON_ARRAY);
    for (const Json *field = columns != NULL ? columns->child : NULL;
         field != NULL && shown < COLUMNS_SHOWN && json_has_room(json); field = field->next) {
        if (field->text.size == 0)
            continue;
        json_open(json, NULL, JSON_ARRAY);
        page_put_name(json, NULL, field->key);
        page_put_name(json, NULL, field->text);
        json_close(json);
        shown++;
    }
    json_close(json);
}

static void write_groups(JsonWriter *json, ColumnSplits *splits, const NightWalk *walk) {
    int groups[1 + SPLIT_LIMIT];
    splits_place(splits, walk, groups);
    json_open(json, "groups", JSON_ARRAY);
    for (int i = 0; i <= splits->count; i++)
        json_put_integer(json, NULL, groups[i]);
    json_close(json);
}

static void begin_call(SampleGathering *gathering, SampleCall *call, const NightWalk *walk,
                       ColumnSplits *splits, size_t bytes) {
    const Batch *batch = walk->batch;
    const int row = walk->row;
    const bool whole = result_has_calls(walk->result);
    JsonWriter *json = &call->json;
    arena_reset(&gathering->scratch);
    *json =
        (JsonWriter){&call->text, .for_html = true, .text_limit = TURN_TEXT_LIMIT, .list_bytes = LIST_BYTES};
    call->first_row = walk->first_row;
    call->missing = call->turns = MAX(1, MIN(batch_number(batch, COLUMN_CALL_TURNS, row), CALL_TURN_LIMIT));
    call->marks = NEW_ARRAY(uint8_t, call->turns);
    json_open(json, NULL, JSON_OBJECT);
    page_put_name(json, "name", (whole ? batch_call_name : batch_row_id)(batch, row, &gathering->scratch));
    json_put_integer(json, "lot", (int64_t)(call->pick.lot >> 32));
    json_put_integer(json, "turns", call->turns);
    json_put_fixed(json, "start", night_walk_start(walk), 1);
    json_put_real(json, "seconds", batch_real(batch, COLUMN_CALL_SECONDS, row));
    page_put_name(json, "reason", batch_name(batch, result_reason_column(walk->result), row));
    if (walk->topics != NULL)
        page_put_name(json, "topic", legend_name(&walk->topics->header.legend, NAMES_INTENTS, walk->topic));
    write_groups(json, splits, walk);
    write_columns(json, night_walk_columns(walk, &gathering->scratch));
    write_flags(call, batch, row);
    json_open(json, "said", JSON_ARRAY);
    call->bytes[1] = memchr(call->marks, TURN_NEAR_EVIDENCE, (size_t)call->turns) != NULL ? bytes / 2 : 0;
    call->bytes[0] = bytes - call->bytes[1];
}

static void write_turn(JsonWriter *json, const Batch *batch, int row, int turn) {
    const double times[] = {batch_real(batch, COLUMN_TIME, row), batch_real(batch, COLUMN_END, row)};
    json_open(json, NULL, JSON_OBJECT);
    json_put_integer(json, "turn", turn);
    page_put_name(json, "speaker", batch_text(batch, COLUMN_SPEAKER, row));
    for (size_t i = 0; i < COUNT_OF(times); i++)
        if (!isnan(times[i]))
            json_put_fixed(json, i == 0 ? "time" : "end", times[i], 1);
    json_put_text(json, "text", batch_text(batch, COLUMN_TEXT, row));
    if (batch_is_rejected(batch, row))
        page_put_name(json, "fault", batch_text(batch, COLUMN_FAULT, row));
    if (batch_number(batch, COLUMN_INTENT, row) != NONE)
        page_put_name(json, "intent", batch_intent(batch, SET_PREDICTED, row));
    if (batch_span_count(batch, SET_PREDICTED, row) > 0)
        page_put_slots(json, batch, row);
    json_close(json);
}

/* A turn that it cannot have is another call's with the same name, and ends this one. */
static void add_turn(SampleCall *call, const Batch *batch, int row) {
    const int turn = MAX(batch_number(batch, COLUMN_TURN, row), 0);
    if (turn >= call->turns || (call->marks[turn] & TURN_SEEN) != 0) {
        call->missing = 0;
        return;
    }
    size_t *left = &call->bytes[call->marks[turn] == TURN_NEAR_EVIDENCE && call->bytes[1] > 0];
    const size_t before = call->text.count;
    if (*left > 0)
        write_turn(&call->json, batch, row, turn);
    *left -= MIN(*left, call->text.count - before);
    call->marks[turn] |= TURN_SEEN;
    call->missing = call->key != 0 ? call->missing - 1 : 0;
}

/* The call that a row belongs to, if that is wanted and not yet whole. `next` is the first that has not
 * begun. */
static SampleCall *find_call(SampleGathering *gathering, int64_t index, int row, size_t *next) {
    const Batch *batch = &gathering->result->batch;
    const int64_t key = call_key(batch_text(batch, COLUMN_CALL, row),
                                 gathering->calls_span_files ? 0 : batch_number(batch, COLUMN_FILE, row));
    if (*next < gathering->count && gathering->calls[*next].first_row == index) {
        const size_t id = (size_t)dict_add(&gathering->keys, STR_OF(key));
        VECTOR_RESIZE(gathering->latest, MAX(gathering->latest.count, id + 1));
        gathering->latest.items[id] = (int)*next;
        gathering->calls[*next].key = key;
        return &gathering->calls[(*next)++];
    }
    const int id = key != 0 ? dict_find(&gathering->keys, STR_OF(key)) : NONE;
    SampleCall *call = id != NONE ? &gathering->calls[gathering->latest.items[id]] : NULL;
    return call != NULL && call->missing > 0 ? call : NULL;
}

static bool gather_turns(SampleGathering *gathering, Error *error) {
    const int64_t rows = result_header_rows(&gathering->result->header);
    size_t next = 0;
    int unfinished = 0;
    for (int64_t index = 0; next < gathering->count || (unfinished > 0 && index < rows); index++) {
        const size_t begun = next;
        int row = 0;
        if (unfinished == 0 || (next < gathering->count && index > gathering->calls[next].first_row))
            index = gathering->calls[next].first_row;
        if (!stop_check(error) || !result_row(gathering->result, index, &row, error))
            return false;
        SampleCall *call = find_call(gathering, index, row, &next);
        if (call != NULL) {
            add_turn(call, &gathering->result->batch, row);
            unfinished += (next > begun) - (call->missing == 0);
        }
    }
    return true;
}

static int compare_places(const void *a, const void *b) {
    return COMPARE(((const SampleCall *)a)->pick.index, ((const SampleCall *)b)->pick.index);
}

static int compare_ranks(const void *a, const void *b) {
    return COMPARE(((const SampleCall *)a)->rank, ((const SampleCall *)b)->rank);
}

static void finish_calls(JsonWriter *json, SampleGathering *gathering) {
    for (size_t i = 0; i < gathering->count; i++)
        while (gathering->calls[i].json.depth > 0)
            json_close(&gathering->calls[i].json);
    memory_sort(gathering->calls, gathering->count, sizeof(SampleCall), compare_ranks);
    json_open(json, "samples", JSON_ARRAY);
    for (size_t i = 0; i < gathering->count; i++) {
        SampleCall *call = &gathering->calls[i];
        if (call->text.count > 0 && call->text.count < page_room(json))
            json_put_value(json, NULL, json_of(&gathering->scratch, JSON_VERBATIM, buffer_str(&call->text)));
        VECTOR_FREE(call->text);
        free(call->marks);
    }
    json_close(json);
}

bool samples_write(JsonWriter *json, const WantedCalls *wanted, NightTallies *tallies, const Page *page,
                   Error *error) {
    const size_t bytes = MAX(1, MIN(CALL_BYTES, page_room(json) / 2 / MAX(wanted->needed, 1)));
    NightWalk walk = tallies_walk_tonight(tallies, page);
    SampleGathering gathering = {walk.result, result_calls_span_files(walk.result),
                                 NEW_ARRAY(SampleCall, wanted->list.count), .count = wanted->list.count};
    for (size_t i = 0; i < gathering.count; i++)
        gathering.calls[i] = (SampleCall){wanted->list.items[i], .rank = i};
    memory_sort(gathering.calls, gathering.count, sizeof(SampleCall), compare_places);
    bool ok = true;
    for (size_t i = 0; ok && i < gathering.count; i++)
        if ((ok = night_walk_to(&walk, gathering.calls[i].pick.index, error)))
            begin_call(&gathering, &gathering.calls[i], &walk, &tallies->splits, bytes);
    ok = ok && gather_turns(&gathering, error);
    finish_calls(json, &gathering);
    free(gathering.calls);
    dict_free(&gathering.keys);
    VECTOR_FREE(gathering.latest);
    arena_free(&gathering.scratch);
    return ok;
}
