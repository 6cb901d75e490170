#include "read/rasa.h"

#include "base/document.h"
#include "base/file.h"
#include "base/utf8.h"
#include "read/inputs.h"
#include "read/source.h"
#include "read/spans.h"
#include "read/yaml.h"

static const char *const KINDS[RASA_UNKNOWN] = {"intent", "regex", "lookup", "synonym"};

static void add_entry(RasaEntries *entries, RasaEntry entry, Str text, int line, const char *fault) {
    VECTOR_PUSH(*entries, (RasaEntry){entry.kind, entry.name, str_trim(text), line, fault});
}

/* Examples are a block of lines that start with a dash, or a list of texts or of objects with one. */
static void add_examples(RasaEntries *entries, RasaEntry entry, const Json *examples) {
    int number = examples->line;
    for (Str rest = examples->text, line; str_next_piece(&rest, '\n', &line); number++) {
        line = str_trim(line);
        if (str_starts_with(line, "-"))
            add_entry(entries, entry, str_after(line, 1), number, NULL);
        else if (line.size > 0 && line.data[0] != '#')
            add_entry(entries, entry, line, number, "an example must start with a dash and a space");
    }
    for (const Json *example = examples->child; example != NULL; example = example->next) {
        const Json *text = example->kind == JSON_OBJECT ? json_member(example, "text") : example;
        if (text != NULL && text->child == NULL && examples->kind == JSON_ARRAY)
            add_entry(entries, entry, text->text, text->line, NULL);
        else
            add_entry(entries, entry, STR(""), example->line,
                      "the example has no text; put a | after `examples:`, or give it a `text`");
    }
}

static void add_item(RasaEntries *entries, const Json *item) {
    RasaEntry entry = {0};
    while (entry.kind < RASA_UNKNOWN && json_member(item, KINDS[entry.kind]) == NULL)
        entry.kind++;
    if (entry.kind == RASA_UNKNOWN || json_member(item, "examples") == NULL) {
        add_entry(entries, entry, STR(""), item->line,
                  "an item of `nlu` needs `examples` and one of intent, regex, lookup and synonym");
        return;
    }
    entry.name = str_trim(json_member(item, KINDS[entry.kind])->text);
    for (const Json *member = item->child; member != NULL; member = member->next)
        if (str_is(member->key, "examples"))
            add_examples(entries, entry, member);
}

bool rasa_list_yaml(const Json *document, RasaEntries *entries) {
    static const char *const KEYS[] = {"nlu",      "stories",  "rules", "responses", "intents",
                                       "pipeline", "policies", "flows", "test_cases"};
    bool is_rasa = json_member(document, "version") != NULL && document->child->next == NULL;
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        is_rasa |= json_member(document, KEYS[i]) != NULL;
    for (const Json *member = is_rasa ? document->child : NULL; member != NULL; member = member->next) {
        if (str_is(member->key, "nlu") && member->kind != JSON_ARRAY && member->kind != JSON_NULL)
            add_entry(entries, (RasaEntry){.kind = RASA_UNKNOWN}, STR(""), member->line,
                      "`nlu` must be a list; start each of its items with a dash");
        JSON_EACH(item, str_is(member->key, "nlu") ? member : NULL)
            add_item(entries, item);
    }
    return is_rasa;
}

/* The same lines, without <!-- comments -->. */
static Str without_comments(Str text, Arena *arena) {
    char *kept = ARENA_ARRAY(arena, char, text.size + 1);
    size_t size = 0;
    bool inside = false;
    for (size_t i = 0; i < text.size; i++) {
        inside |= str_starts_with(str_after(text, i), "<!--");
        if (!inside || text.data[i] == '\n')
            kept[size++] = text.data[i];
        inside &= !str_ends_with(str_slice(text, 0, i + 1), "-->");
    }
    return (Str){kept, size};
}

/* ## kind:name */
static RasaEntry read_heading(Str line) {
    const Str title = str_after(line, 2);
    const size_t colon = str_find(title, ':');
    RasaEntry entry = {.name = str_trim(str_after(title, MIN(colon + 1, title.size)))};
    while (entry.kind < RASA_UNKNOWN &&
           (entry.name.size == 0 || !str_is(str_trim(str_slice(title, 0, colon)), KINDS[entry.kind])))
        entry.kind++;
    return entry;
}

/* A story has a heading, what the user says after a *, and then the bot's actions after dashes. A response
 * has an intent with a slash there. */
bool rasa_is_markdown(Str start) {
    bool is_story = false;
    for (Str line; str_next_piece(&start, '\n', &line);) {
        if (str_starts_with(line, "##") && read_heading(line).kind != RASA_UNKNOWN)
            return true;
        if (is_story &&
            (str_starts_with(str_trim(line), "- utter_") ||
             (str_starts_with(line, "* ") && words_count(line) == 2 && str_count(line, '/') == 1 &&
              str_starts_with(start, " ") && str_starts_with(str_trim(start), "- "))))
            return true;
        is_story |= str_starts_with(line, "## ");
    }
    return false;
}

void rasa_list_markdown(Str text, Arena *arena, RasaEntries *entries) {
    RasaEntry entry = {.kind = RASA_UNKNOWN};
    int number = 0;
    for (Str rest = without_comments(text, arena), line; str_next_piece(&rest, '\n', &line); number++) {
        line = str_trim(line);
        if (str_starts_with(line, "##"))
            entry = read_heading(line);
        else if (entry.kind == RASA_UNKNOWN || line.size == 0 || line.data[0] == '#')
            continue;
        else if (line.data[0] == '-' || line.data[0] == '*' || line.data[0] == '+')
            add_entry(entries, entry, str_after(line, 1), number, NULL);
        else
            add_entry(entries, entry, line, number, "an example must start with a dash and a space");
    }
}

static bool read_text(const char *path, Arena *arena, Str *text, Error *error) {
    Buffer bytes = {0};
    Buffer decoded = {0};
    const bool ok = file_read(path, DOCUMENT_LIMIT, &bytes, error) &&
                    document_decode(buffer_str(&bytes), path, &decoded, error);
    *text = arena_str(arena, buffer_str(&decoded));
    VECTOR_FREE(bytes);
    VECTOR_FREE(decoded);
    return ok;
}

/* Rasa takes the path from the working directory. Beside the file is the other likely place. */
static bool add_json_lookup(const char *path, const Json *table, Arena *arena, RasaEntries *entries,
                            Error *error) {
    const RasaEntry entry = {.kind = RASA_LOOKUP, .name = json_text(json_member(table, "name"))};
    const Json *elements = json_member(table, "elements");
    Str rest = {0};
    JSON_EACH(element, elements)
        add_entry(entries, entry, element->text, element->line, NULL);
    if (elements == NULL || elements->kind != JSON_STRING)
        return true;
    char *beside = path_beside(path, elements->text);
    const bool ok = read_text(path_exists(beside) ? beside : elements->text.data, arena, &rest, error) ||
                    FAIL_WITHIN(error, "%s:%d: ", path, elements->line + 1);
    free(beside);
    for (Str line; ok && str_next_piece(&rest, '\n', &line);)
        add_entry(entries, entry, line, elements->line, NULL);
    return ok;
}

static void add_synonym(RasaEntries *entries, Str words, Str value, int line) {
    if (words.size > 0 && value.size > 0 && !str_equal(words, value))
        add_entry(entries, (RasaEntry){.kind = RASA_SYNONYM, .name = str_trim(value)}, words, line, NULL);
}

static void add_marked_synonyms(RasaEntries *entries, size_t first, Arena *arena) {
    for (size_t i = first, end = entries->count; i < end; i++) {
        const RasaEntry entry = entries->items[i];
        for (Str rest = entry.text, words, value;
             entry.kind == RASA_INTENT && markup_next_synonym(&rest, arena, &words, &value);)
            add_synonym(entries, words, value, entry.line);
    }
}

static Str entity_words(Str text, const Json *entity) {
    int64_t start = 0;
    int64_t end = 0;
    if (!str_to_integer(json_text(json_member(entity, "start")), &start) ||
        !str_to_integer(json_text(json_member(entity, "end")), &end) || start < 0 || end < start ||
        end > (int64_t)text.size)
        return STR("");
    return span_cursor_take(&(SpanCursor){.text = text}, (int)start, (int)end);
}

static void add_json_synonyms(RasaEntries *entries, const Json *data) {
    JSON_EACH(item, json_member(data, "entity_synonyms"))
        JSON_EACH(words, json_member(item, "synonyms"))
            add_synonym(entries, words->text, json_text(json_member(item, "value")), words->line);
    JSON_EACH(example, json_member(data, "common_examples"))
        JSON_EACH(entity, json_member(example, "entities"))
            add_synonym(entries, entity_words(json_text(json_member(example, "text")), entity),
                        json_text(json_member(entity, "value")), entity->line);
}

static bool list_json(const char *path, const Json *data, Arena *arena, RasaEntries *entries, Error *error) {
    static const struct {
        const char *list, *name, *text;
        RasaKind kind;
    } LISTS[] = {{"common_examples", "intent", "text", RASA_INTENT},
                 {"regex_features", "name", "pattern", RASA_REGEX}};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        JSON_EACH(item, json_member(data, LISTS[i].list))
            add_entry(entries,
                      (RasaEntry){.kind = LISTS[i].kind, .name = json_text(json_member(item, LISTS[i].name))},
                      json_text(json_member(item, LISTS[i].text)), item->line, NULL);
    add_json_synonyms(entries, data);
    JSON_EACH(table, json_member(data, "lookup_tables"))
        if (!add_json_lookup(path, table, arena, entries, error))
            return false;
    return true;
}

bool rasa_list_file(const char *path, Arena *arena, RasaEntries *entries, Error *error) {
    Str text;
    JsonFault fault;
    if (!read_text(path, arena, &text, error))
        return false;
    const size_t first = entries->count;
    if (name_has_suffix(str_from(path), STR(".md"))) {
        rasa_list_markdown(text, arena, entries);
        add_marked_synonyms(entries, first, arena);
        return true;
    }
    const bool is_json = str_starts_with(str_trim(text), "{");
    const Json *root = (is_json ? json_parse : yaml_parse)(text, arena, &fault);
    if (root == NULL)
        return FAIL(error, "%s:%d: this is not valid %s (%.*s); correct it there", path, fault.line + 1,
                    is_json ? "JSON" : "YAML", STR_ARGS(fault.message));
    JSON_EACH(document, root)
        rasa_list_yaml(document, entries);
    add_marked_synonyms(entries, first, arena);
    return list_json(path, json_member(root, "rasa_nlu_data"), arena, entries, error);
}
