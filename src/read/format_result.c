/* An earlier result of retag. Its rows come as they would from its export, a row's number standing for
 * its line. */
#include <inttypes.h>

#include "read/format.h"
#include "read/inputs.h"
#include "store/result.h"

/* The seal, with its padding. */
static bool recognise(Str start, const ReadOptions *options) {
    (void)options;
    return str_starts_with(start, "retag ") && str_find(start, '\0') < start.size;
}

static bool open_result(Reader *reader, Error *error) {
    if (input_is_standard(reader->path))
        return FAIL(error, "a result cannot come from standard input; name its file, or pipe its export");
    reader->state = result_open(reader->path, error);
    return reader->state != NULL || (error->status = STATUS_PARTIAL, false);
}

static void add_number(JsonMaker *object, const char *key, int64_t value) {
    json_add_text(object, key, JSON_NUMBER, arena_printf(object->arena, "%" PRId64, value));
}

static const Json *make_slots(Arena *arena, const ResultHeader *header, const ResultRow *row) {
    JsonMaker slots = json_make(arena, JSON_ARRAY);
    for (int i = 0; i < row->slot_count; i++) {
        JsonMaker slot = json_make(arena, JSON_OBJECT);
        json_add_text(&slot, "label", JSON_STRING, dict_key(&header->slots, row->slot_labels[i]));
        add_number(&slot, "start", row->slot_starts[i]);
        add_number(&slot, "end", row->slot_ends[i]);
        json_add(&slots, STR(""), slot.root);
    }
    return slots.root;
}

static const Json *make_record(Reader *reader, const ResultHeader *header, const ResultRow *row) {
    Arena *arena = &reader->document;
    const Str file = header->input_paths.items[row->file];
    const Str id =
        row->id.size > 0 ? row->id : arena_printf(arena, "%.*s:%" PRId64, STR_ARGS(file), row->line);
    JsonMaker record = json_make(arena, JSON_OBJECT);
    json_add_text(&record, "id", JSON_STRING, reader_repair_document(reader, id));
    json_add_text(&record, "file", JSON_STRING, file);
    add_number(&record, "line", row->line);
    json_add_text(&record, "columns", JSON_STRING, row->extra);
    json_add_text(&record, "text", JSON_STRING, row->text);
    json_add_text(&record, "status", JSON_STRING, str_from(ROW_STATUS_NAMES[row->status]));
    json_add_text(&record, "reason", JSON_STRING, row->reason);
    json_add_text(&record, "intent", JSON_STRING,
                  row->intent != NONE ? dict_key(&header->intents, row->intent) : STR(""));
    json_add_text(&record, "confidence", JSON_NUMBER, arena_printf(arena, "%.6g", (double)row->confidence));
    json_add(&record, STR("slots"), make_slots(arena, header, row));
    return record.root;
}

static bool load_row(Reader *reader) {
    Result *result = reader->state;
    ResultRow row;
    Error error;
    if (reader->line > result_header_rows(&result->header))
        return false;
    if (!result_row(result, reader->line - 1, &row, &error))
        return reader_fail(reader, reader->line, "%s", error.message);
    const Record record = {.line = reader->line++, .value = make_record(reader, &result->header, &row)};
    VECTOR_PUSH(reader->records, record);
    return true;
}

static void close_result(void *state) {
    result_close(state);
}

const Format FORMAT_RESULT = {.name = "result",
                              .recognise = recognise,
                              .open = open_result,
                              .load = load_row,
                              .close = close_result,
                              .has_columns = true};
