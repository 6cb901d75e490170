/* JSON Lines: one object a line. */
#include "corpus/record.h"

enum { SAMPLE_BYTES = 256 << 10, SAMPLE_RECORDS = 1000 };

static bool recognise(Str start) {
    return str_starts_with(str_trim(start), "{\"") || str_starts_with(str_trim(start), "{ \"");
}

/* One record may lack a field, but if all of the first ones do, the options are wrong. */
static bool open_jsonl(Reader *reader, Error *error) {
    Str rest = source_peek(reader->source, SAMPLE_BYTES);
    rest.size = MIN(rest.size, SAMPLE_BYTES);
    bool wrong = false;
    Str line;
    for (int number = 1; number <= SAMPLE_RECORDS && str_next_piece(&rest, '\n', &line); number++) {
        Str fault;
        Error missing;
        arena_reset(&reader->arena);
        const Json *record = json_parse(reader_repair(reader, &(Row){0}, line), &reader->arena, &fault);
        if (number == 1 && (str_is(str_trim(line), "{") || str_starts_with(str_trim(line), "[")))
            return FAIL(error, "%s:1: this is not JSON Lines; write one JSON object on each line",
                        reader->path);
        if (record == NULL || record->kind != JSON_OBJECT)
            continue;
        const Roles roles = roles_find(&reader->options, record);
        if (roles_check(&roles, &reader->options, record, &missing))
            return true;
        if (!wrong)
            error_set(error, missing.status, "%s:%d: %s", reader->path, number, missing.message);
        wrong = true;
    }
    return !wrong;
}

static bool next_record(Reader *reader, Row *row) {
    Str line;
    if (!reader_line(reader, row, &line))
        return false;
    if (row == NULL || row->reason.size > 0 || str_trim(line).size == 0)
        return true;
    Str fault = STR("it is not an object");
    const Json *record = json_parse(line, &reader->arena, &fault);
    if (record != NULL && record->kind == JSON_OBJECT) {
        const Roles roles = roles_find(&reader->options, record);
        record_to_row(reader, record, &roles, row);
    } else {
        reader_reject(reader, row, "the line is not a whole JSON object (%.*s)", STR_ARGS(fault));
    }
    return true;
}

const Format FORMAT_JSONL = {"jsonl", ".jsonl .ndjson .json", recognise, open_jsonl, next_record, NULL};
