/* JSON Lines: one value a line. Lines that are rows themselves are read one by one. Lines that hold rows,
 * such as calls with their turns, are read as documents. */
#include "read/nested.h"
#include "read/record.h"

enum { SAMPLE_RECORDS = 1000 };

/* Hashes of names that are known to place no turn. */
typedef struct {
    uint64_t hashes[256];
} IdleNames;

/* A line that ends in an opening bracket or a comma is the start of a longer value. */
static bool recognise(Str start, const ReadOptions *options) {
    const Str text = str_trim(start);
    const Str first = str_trim(str_slice(text, 0, str_find(text, '\n')));
    const Str second = str_trim(str_after(text, first.size));
    if (!FORMAT_JSON.recognise(first, options) || second.size == 0)
        return false;
    if (first.data[0] == '[')
        return str_ends_with(first, "]") && second.data[0] == '[';
    return second.data[0] == '{' ? strchr("[{,:", first.data[first.size - 1]) == NULL
                                 : json_extent(text) == first.size;
}

static void skip_blank_lines(Reader *reader) {
    for (Str next, line; (next = source_peek(reader->source, 1)).size > 0 && ascii_is_space(next.data[0]);) {
        line = source_peek_line(reader->source);
        if (str_trim(line).size > 0)
            return;
        source_consume(reader->source, line.size);
        reader->line += str_ends_with(line, "\n");
    }
}

/* Files that were joined have a byte-order mark inside. */
static const Json *parse_line(Str line, Arena *arena, JsonFault *fault) {
    return json_parse(str_after(line, str_starts_with(line, "\xEF\xBB\xBF") ? 3 : 0), arena, fault);
}

static bool load_line(Reader *reader) {
    const char *cause = NULL;
    JsonFault fault;
    Str line;
    skip_blank_lines(reader);
    if (!source_line(reader->source, &line, &cause))
        return false;
    line = reader_repair_document(reader, line);
    const Json *value = cause == NULL ? parse_line(line, &reader->document, &fault) : NULL;
    if (value != NULL)
        nested_add_records(&(Origin){.reader = reader, .document = value, .line = reader->line});
    else if (cause != NULL)
        reader_add_rejected(reader, reader->line, line, "%s", cause);
    else
        reader_add_rejected(reader, reader->line, line, "the line is not a whole JSON object (%.*s)",
                            STR_ARGS(fault.message));
    reader->line++;
    return true;
}

static const Format NESTED_JSONL = {
    .name = "jsonl", .load = load_line, .is_lined = true, .has_columns = true};

/* As when JSON was printed with indentation, or as a list of objects, under a name for JSON Lines. */
static bool is_one_document(Str first_line) {
    const Str line = str_trim(first_line);
    return str_is(line, "{") || str_is(line, "[") ||
           (str_starts_with(line, "[{") && !str_ends_with(line, "]"));
}

/* Decides on the first line that has rows. If none of the first ones has, the options are wrong. */
static bool open_jsonl(Reader *reader, Error *error) {
    skip_blank_lines(reader);
    if (is_one_document(source_peek_line(reader->source))) {
        reader->format = &FORMAT_JSON;
        return FORMAT_JSON.open(reader, error);
    }
    Str rest = source_sample(reader->source, 4 * SAMPLE_BYTES + source_peek_line(reader->source).size);
    Str line;
    for (int number = 0; number < SAMPLE_RECORDS && !reader->fit.fitted && str_next_piece(&rest, '\n', &line);
         number++) {
        JsonFault fault;
        const Json *value = parse_line(reader_repair_document(reader, line), &reader->document, &fault);
        reader->records.count = 0;
        if (value == NULL || !nested_add_records(&(Origin){
                                 .reader = reader, .document = value, .line = reader->line + number}))
            continue;
        if (reader->records.count == 0)
            reader->format = &NESTED_JSONL;
        for (size_t i = 0; i < reader->records.count && !reader->fit.fitted; i++)
            record_take(reader, &reader->records.items[i]);
        const Record *first = reader->records.count > 0 ? reader->records.items : NULL;
        if (reader->fit.fitted && first != NULL &&
            (first->value != value ||
             !str_equal(str_from(first->text_path), str_from(reader->options.text_column))))
            reader->format = &NESTED_JSONL;
    }
    reader->records.count = 0;
    reader->unanswered = 0;
    if (reader->fit.missed && !reader->fit.fitted)
        *error = reader->fit.first_miss;
    return reader->fit.fitted || !reader->fit.missed;
}

static void read_record(Reader *reader, Str line) {
    JsonFault fault = {STR("it is another kind of value"), 0};
    const Json *record = parse_line(line, &reader->arena, &fault);
    if (record != NULL && record->kind == JSON_OBJECT) {
        const Roles roles = roles_recall(&reader->role_memo, &reader->options, record);
        record_to_row(reader, record, &roles);
    } else {
        reader_reject(reader, "the line is not a whole JSON object (%.*s)", STR_ARGS(fault.message));
    }
}

/* Every name ends in a quote before a colon. Whatever else does only costs a parse. */
static bool may_be_turn(Reader *reader, Str line) {
    IdleNames *idle = reader->state = reader->state != NULL ? reader->state : NEW(IdleNames);
    for (size_t colon; (colon = str_find(line, ':')) < line.size; line = str_after(line, colon + 1)) {
        size_t end = colon;
        while (end > 0 && ascii_is_space(line.data[end - 1]))
            end--;
        if (end == 0 || line.data[--end] != '"')
            continue;
        const char *quote = memrchr(line.data, '"', end);
        const Str name = quote != NULL ? str_slice(line, (size_t)(quote + 1 - line.data), end) : STR(":");
        const uint64_t hash = str_hash(name, 0);
        uint64_t *known = &idle->hashes[hash % COUNT_OF(idle->hashes)];
        if (*known != hash && name_may_place_turn(&reader->options, name))
            return true;
        *known = hash;
    }
    return false;
}

static bool next_record(Reader *reader) {
    Str line;
    reader->skimming = reader->skimming && !reader->options.labelled &&
                       !may_be_turn(reader, source_peek_line(reader->source));
    if (!reader_line(reader, &line))
        return false;
    if (reader->fault.size == 0 && !reader->skimming)
        read_record(reader, line);
    /* A rejected row's text is the line itself, which looking further ahead may move. */
    if (reader->fault.size > 0)
        reader->text = arena_str(&reader->arena, reader->text);
    skip_blank_lines(reader);
    return true;
}

const Format FORMAT_JSONL = {.name = "jsonl",
                             .suffixes = ".jsonl .ndjson",
                             .claims = ".json .txt",
                             .recognise = recognise,
                             .open = open_jsonl,
                             .next = next_record,
                             .close = free,
                             .skims = true,
                             .is_lined = true,
                             .has_columns = true};
