/* JSON: one value, several in a row, or a list. A list is read an item at a time, so it may be of any
 * size, and one broken item spoils only its own row. */
#include <stdio.h>

#include "read/dialogue.h"
#include "read/inputs.h"
#include "read/nested.h"
#include "read/spans.h"

typedef struct {
    bool in_list;
    bool of_turns; /* the list is one call */
    bool of_words; /* it is the words of one, and is read whole */
    bool in_milliseconds;
    int64_t start; /* where the first load begins */
} JsonLayout;

static bool recognise(Str start, const ReadOptions *options) {
    (void)options;
    const Str text = str_trim(start);
    const Str inside = str_trim(str_after(text, MIN(text.size, 1)));
    if (str_starts_with(text, "[") && str_starts_with(inside, "["))
        return str_starts_with(str_trim(str_after(inside, 1)), "\"");
    if (str_starts_with(text, "{"))
        return str_starts_with(inside, "\"");
    return str_starts_with(text, "[") &&
           (str_starts_with(inside, "{") || str_starts_with(inside, "\"") || str_is(inside, "]"));
}

/* Gives the next other character, or EOF. */
static int skip_separators(Reader *reader) {
    for (Str unread; (unread = source_peek(reader->source, 1)).size > 0;) {
        size_t size = 0;
        while (size < unread.size && (ascii_is_space(unread.data[size]) || unread.data[size] == ','))
            reader->line += unread.data[size++] == '\n';
        source_consume(reader->source, size);
        if (size < unread.size)
            return (unsigned char)unread.data[size];
    }
    return EOF;
}

/* Even the briefest of calls has a turn of several words among its first ones. */
static bool are_words(const Json *items) {
    enum { BRIEF_TURNS = 16 };
    int count = 0;
    JSON_EACH(item, items) {
        if (item->kind != JSON_OBJECT)
            return false;
        const Json *text = role_find(&(ReadOptions){0}, item, ROLE_TEXT);
        if (text == NULL ? json_member(item, "word") == NULL
                         : !str_is(text->key, "text") || words_count(text->text) > 1)
            return false;
        count += text != NULL ? 1 : BRIEF_TURNS;
    }
    return count > BRIEF_TURNS && recogniser_marks_hold(items, "0.start|1.start") &&
           dialogue_is_timeline(items);
}

/* A list too large for one call is a log that lacks call ids. */
static void judge_list(Reader *reader, JsonLayout *layout) {
    JsonMaker items = json_make(&reader->document, JSON_ARRAY);
    JsonFault fault;
    for (Str rest = str_after(source_sample(reader->source, SAMPLE_BYTES), 1);
         (rest = str_trim(rest)).size > 0;) {
        const Str item = str_slice(rest, 0, rest.data[0] == ',' ? 1 : json_extent(rest));
        const Json *value = json_parse(reader_repair_document(reader, item), &reader->document, &fault);
        if (value == NULL && rest.data[0] != ',')
            break;
        json_add(&items, STR(""), value);
        rest = str_after(rest, item.size);
    }
    layout->of_words =
        reader->options.text_column == NULL && input_part(reader->path).size == 0 && are_words(items.root);
    layout->in_list = !layout->of_words;
    layout->in_milliseconds = dialogue_has_milliseconds(items.root);
    layout->of_turns =
        nested_are_turns(items.root) && source_sample(reader->source, RECORD_LIMIT + 1).size <= RECORD_LIMIT;
}

static bool open_json(Reader *reader, Error *error) {
    (void)error;
    JsonLayout *layout = reader->state = NEW(JsonLayout);
    if (skip_separators(reader) == '[')
        judge_list(reader, layout);
    source_consume(reader->source, layout->in_list);
    layout->start = source_offset(reader->source);
    return true;
}

/* Longer than DOCUMENT_LIMIT if the value is. */
static Str peek_value(Source *source) {
    for (size_t wanted = 1;;) {
        Str unread = source_peek(source, wanted);
        const bool ended = unread.size < wanted;
        unread.size = MIN(unread.size, DOCUMENT_LIMIT + 1);
        const size_t size = json_extent(unread);
        if (size < unread.size || ended || size > DOCUMENT_LIMIT)
            return str_slice(unread, 0, size);
        wanted = MIN(2 * size + 1, DOCUMENT_LIMIT + 1);
    }
}

static bool end_list(Reader *reader, JsonLayout *layout) {
    source_consume(reader->source, 1);
    layout->in_list = false;
    return skip_separators(reader) != EOF &&
           reader_fail(
               reader, reader->line,
               "text follows the end of the JSON list; for a list on each line, use --input-format jsonl");
}

static bool load_value(Reader *reader) {
    JsonLayout *layout = reader->state;
    const int64_t last_line = reader->line;
    const bool is_first = source_offset(reader->source) == layout->start;
    const int first = skip_separators(reader);
    if (first == EOF)
        return layout->in_list &&
               reader_fail(reader, reader->line, "the JSON list is never closed; copy the file again");
    if (first == ']' && layout->in_list)
        return end_list(reader, layout);
    const Str bytes = peek_value(reader->source);
    const int64_t line = reader->line;
    if (bytes.size > DOCUMENT_LIMIT)
        return reader_fail(
            reader, line,
            "this JSON value is larger than 128 MiB; write the rows as a list or as JSON Lines");
    JsonFault fault;
    const Str text = reader_repair_document(reader, bytes);
    const Json *value = json_parse(text, &reader->document, &fault);
    const size_t lines = str_count(bytes, '\n');
    if (value == NULL && !layout->in_list)
        return reader_fail(reader, line + fault.line, "this is not valid JSON (%.*s); correct it there",
                           STR_ARGS(fault.message));
    if (value != NULL && layout->of_words) {
        JsonMaker call = json_make(&reader->document, JSON_OBJECT);
        json_add(&call, STR("words"), value);
        value = call.root;
    }
    if (value != NULL)
        nested_add_records(
            &(Origin){.reader = reader,
                      .document = value,
                      .line = line,
                      .offset = line == last_line && !is_first ? source_offset(reader->source) : 0,
                      .is_file = is_first && !layout->in_list,
                      .is_turn = layout->of_turns,
                      .in_milliseconds = layout->in_milliseconds});
    else
        reader_add_rejected(reader, line, text, "the item is not valid JSON (%.*s)", STR_ARGS(fault.message));
    reader->line += (int64_t)lines;
    source_consume(reader->source, bytes.size);
    return true;
}

const Format FORMAT_JSON = {.name = "json",
                            .suffixes = ".json",
                            .claims = ".txt",
                            .recognise = recognise,
                            .open = open_json,
                            .load = load_value,
                            .close = free,
                            .has_columns = true};
