#include "inspect/call_finder.h"

#include <inttypes.h>

#include "base/log.h"
#include "batch/calls.h"
#include "batch/copy.h"
#include "inspect/diff_pairs.h"
#include "inspect/scan.h"
#include "rules/calls.h"
#include "rules/script.h"

static bool starts_with_speaker(Str line, const LabelOptions *options) {
    const Model *model = options->model;
    Text scratch = {0};
    const Str head = str_slice(line, 0, MIN(str_find(line, ':'), str_find(line, '@')));
    const Str party = ruleset_party(options->rules, head, &scratch);
    const bool known = dict_find(&options->rules->speakers, party) != NONE ||
                       (model != NULL && (dict_find(&model->speakers, party) != NONE ||
                                          dict_find(&model->other_speakers, party) != NONE));
    text_free(&scratch);
    return known && str_find(line, ':') < line.size;
}

bool call_from_line(Batch *turns, Str line, const LabelOptions *options, Error *error) {
    if (str_search(line, " // ") == line.size && !starts_with_speaker(line, options)) {
        batch_set_text(turns, COLUMN_TEXT, batch_add_row(turns), line);
        return true;
    }
    Script script = {0};
    const bool ok = script_parse(&script, line, options->rules, error);
    for (size_t i = 0; ok && i < script.turns.count; i++) {
        const ScriptTurn *turn = &script.turns.items[i];
        const int row = batch_add_row(turns);
        batch_set_text(turns, COLUMN_TEXT, row, turn->text);
        batch_set_text(turns, COLUMN_SPEAKER, row, turn->speaker);
        batch_set_real(turns, COLUMN_TIME, row, turn->start);
        batch_set_real(turns, COLUMN_END, row, turn->end);
        batch_set_integer(turns, COLUMN_CALL_KEY, row, call_key(line, 0));
        batch_set_integer(turns, COLUMN_TURN, row, row);
    }
    script_free(&script);
    return ok;
}

typedef struct {
    Str name;
    Batch *turns;
    int64_t found;
    Buffer other; /* the name of some other call */
    Arena arena;
} CallSearch;

static void look_in(void *context, Batch *batch) {
    CallSearch *search = context;
    BATCH_EACH_CALL(call, batch) {
        arena_reset(&search->arena);
        const Str name = batch_in_call(batch, call.start) ? batch_text(batch, COLUMN_CALL, call.start)
                                                          : batch_row_id(batch, call.start, &search->arena);
        if (search->other.count == 0)
            buffer_append(&search->other, name);
        if (str_equal(name, search->name) && search->found++ == 0)
            batch_append(search->turns, batch, call);
    }
}

bool call_find_in_inputs(Batch *turns, Str name, const StrVector *inputs, const ReadOptions *read,
                         Error *error) {
    CallSearch search = {name, .turns = turns};
    batch_legend(turns);
    bool ok = scan_calls(inputs, read, look_in, &search, error);
    if (search.found > 1)
        log_warning("%" PRId64 " calls or rows have that id, and this is the one at %s; name one file, or "
                    "give --calls-span-files",
                    search.found, batch_row_place(turns, 0, &search.arena).data);
    if (ok && search.found == 0)
        ok = search.other.count > 0 ? FAIL(error,
                                           "the input has no call \"%.*s\"; its ids look like \"%.*s\", and "
                                           "--call-column names their column",
                                           STR_BRIEF(name), STR_BRIEF(buffer_str(&search.other)))
                                    : FAIL(error, "the input has no rows; check the path and --where");
    VECTOR_FREE(search.other);
    arena_free(&search.arena);
    return ok;
}

/* Turns may lie anywhere after the call's first row. */
static bool gather_turns(Batch *turns, Result *result, int call, Error *error) {
    const Batch *calls = &result->calls;
    const Batch *rows = &result->batch;
    const int64_t first = batch_integer(calls, COLUMN_CALL_ROW, call);
    const int64_t end = result_header_rows(&result->header);
    const bool any_file = result_calls_span_files(result);
    for (int64_t i = first; i < end && turns->rows < batch_number(calls, COLUMN_CALL_TURNS, call); i++) {
        int row = 0;
        if (!result_row(result, i, &row, error))
            return false;
        if (!any_file && batch_number(rows, COLUMN_FILE, row) != batch_number(calls, COLUMN_CALL_FILE, call))
            break;
        if (i > first &&
            !str_equal(batch_text(rows, COLUMN_CALL, row), batch_text(calls, COLUMN_CALL_NAME, call)))
            continue;
        batch_append_row(turns, rows, row);
        batch_set_integer(turns, COLUMN_PLACE, turns->rows - 1, batch_integer(rows, COLUMN_TURN, row));
    }
    batch_keep_chosen_in_input_order(turns);
    return true;
}

bool call_find_in_result(Batch *turns, Str name, Result *result, int *call, Error *error) {
    Arena arena = {0};
    bool ok = true;
    bool found = false;
    for (int64_t i = 0; ok && !found && i < result->call_count; i++) {
        arena_reset(&arena);
        ok = result_call(result, i, call, error);
        found = ok && str_equal(batch_call_name(&result->calls, *call, &arena), name);
    }
    arena_free(&arena);
    return ok && (!found || gather_turns(turns, result, *call, error));
}
