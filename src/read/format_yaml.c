/* YAML: Rasa's training data, or else the same records as in JSON. And the Markdown that Rasa wrote before
 * it. Either file is one document. */
#include "base/utf8.h"
#include "read/nested.h"
#include "read/rasa.h"
#include "read/spans.h"
#include "read/yaml.h"

static bool recognise(Str start, const ReadOptions *options) {
    (void)options;
    for (Str line; str_next_piece(&start, '\n', &line);)
        if (str_starts_with(line, "nlu:") && str_is(str_trim(line), "nlu:"))
            return str_search(start, "examples:") < start.size;
    return false;
}

/* An unlabelled reading wants the words without their markup. */
static void add_example(Reader *reader, const RasaEntry *entry) {
    reader_start_row(reader);
    reader->text = entry->text;
    reader->fault = str_from(entry->fault);
    if (!reader->options.labelled && entry->fault == NULL)
        spans_from_markup(reader, MARKUP_RASA);
    if (reader->fault.size > 0) {
        reader_add_rejected(reader, 1 + entry->line, entry->text, "%.*s", STR_ARGS(reader->fault));
        return;
    }
    JsonMaker record = json_make(&reader->document, JSON_OBJECT);
    json_add_text(&record, "text", JSON_STRING, arena_str(&reader->document, reader->text));
    json_add_text(&record, "intent", JSON_STRING, str_slice(entry->name, 0, utf8_skip(entry->name, 0, 512)));
    VECTOR_PUSH(reader->records,
                (Record){.line = 1 + entry->line, .value = record.root, .dialect = DIALECT_RASA});
}

static void add_examples(Reader *reader, RasaEntries *entries) {
    for (size_t i = 0; i < entries->count; i++)
        if (entries->items[i].kind == RASA_INTENT || entries->items[i].kind == RASA_UNKNOWN)
            add_example(reader, &entries->items[i]);
    VECTOR_FREE(*entries);
}

static void add_document(Reader *reader, const Json *document, bool is_first) {
    RasaEntries entries = {0};
    if (!rasa_list_yaml(document, &entries) && document->kind != JSON_NULL)
        nested_add_records(&(Origin){.reader = reader, .document = document, .line = 1, .is_file = is_first});
    add_examples(reader, &entries);
}

/* False if nothing is left, or the file cannot be read whole. */
static bool take_file(Reader *reader, Str *text) {
    const Str bytes = source_sample(reader->source, DOCUMENT_LIMIT + 1);
    Error unread;
    if (bytes.size > DOCUMENT_LIMIT)
        return reader_fail(reader, 1, "the file is larger than 128 MiB; split it");
    if (bytes.size == 0 || !source_check(reader->source, &unread))
        return false;
    *text = reader_repair_document(reader, bytes);
    source_consume(reader->source, bytes.size);
    return true;
}

static bool load_yaml(Reader *reader) {
    Str text = {0};
    JsonFault fault;
    if (!take_file(reader, &text))
        return false;
    const Json *documents = yaml_parse(text, &reader->document, &fault);
    if (documents == NULL)
        return reader_fail(reader, 1 + fault.line, "this YAML cannot be read (%.*s); correct it there",
                           STR_ARGS(fault.message));
    JSON_EACH(document, documents)
        add_document(reader, document, document == documents->child);
    return true;
}

static bool recognise_markdown(Str start, const ReadOptions *options) {
    (void)options;
    return rasa_is_markdown(start);
}

static bool load_markdown(Reader *reader) {
    Str text = {0};
    RasaEntries entries = {0};
    if (!take_file(reader, &text))
        return false;
    rasa_list_markdown(text, &reader->document, &entries);
    add_examples(reader, &entries);
    return true;
}

const Format FORMAT_YAML = {.name = "yaml",
                            .suffixes = ".yml .yaml",
                            .claims = ".txt",
                            .recognise = recognise,
                            .load = load_yaml,
                            .has_columns = true};

const Format FORMAT_MARKDOWN = {
    .name = "markdown", .recognise = recognise_markdown, .load = load_markdown, .has_columns = true};
