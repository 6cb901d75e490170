#include "workbench/rasa_import.h"

#include "base/log.h"
#include "base/utf8.h"
#include "read/inputs.h"
#include "read/rasa.h"
#include "rules/rules.h"

typedef struct {
    RasaEntry entry;
    const char *path;
    int group; /* entries of one kind and name, numbered as they first appear */
    size_t order;
} RasaItem;

typedef struct {
    VECTOR(RasaItem) items; /* regexes, look-ups and synonyms */
    Dict groups, intents;
    int names, rules;
    Arena arena;
    Buffer *out;
} Converter;

/* YAML and JSON can write, as escapes, what a rule file cannot hold. */
static bool can_be_written(const RasaEntry *entry) {
    for (size_t i = 0; i < entry->name.size; i++)
        if ((unsigned char)entry->name.data[i] < ' ')
            return false;
    return str_find(entry->text, '\0') == entry->text.size;
}

static void add_entry(Converter *converter, const char *path, const RasaEntry *entry) {
    if (entry->kind == RASA_INTENT) {
        dict_add(&converter->intents, entry->name);
    } else if (entry->fault != NULL || !can_be_written(entry)) {
        log_warning("%s:%d: skipped: %s", path, entry->line + 1,
                    entry->fault != NULL ? entry->fault : "it holds a control character");
    } else if (entry->text.size > 0) {
        const Str key = arena_printf(&converter->arena, "%d %.*s", (int)entry->kind, STR_ARGS(entry->name));
        const RasaItem item = {*entry, path, dict_add(&converter->groups, key), converter->items.count};
        VECTOR_PUSH(converter->items, item);
    }
}

/* A project's folder also holds code and models. A file that is named is read whatever its suffix. */
static bool read_files(Converter *converter, const StrVector *names, Error *error) {
    StrVector paths = {0};
    RasaEntries entries = {0};
    bool ok = inputs_expand(names, &converter->arena, &paths, error);
    for (size_t i = 0; ok && i < paths.count; i++) {
        const Str path = paths.items[i];
        entries.count = 0;
        if (paths.count == names->count || name_has_suffix(path, STR(".yml")) ||
            name_has_suffix(path, STR(".yaml")) || name_has_suffix(path, STR(".json")) ||
            name_has_suffix(path, STR(".md")))
            ok = rasa_list_file(path.data, &converter->arena, &entries, error);
        for (size_t e = 0; ok && e < entries.count; e++)
            add_entry(converter, path.data, &entries.items[e]);
    }
    VECTOR_FREE(paths);
    VECTOR_FREE(entries);
    return ok;
}

/* Where Python's syntax differs from PCRE2's, and a line end, which a rule cannot hold. */
static void add_pattern(Buffer *out, Str pattern) {
    for (size_t taken = 0; pattern.size > 0; pattern = str_after(pattern, taken)) {
        const int digits = str_starts_with(pattern, "\\u") ? 4 : str_starts_with(pattern, "\\U") ? 8 : 0;
        taken = utf8_skip(pattern, 0, pattern.data[0] == '\\' ? 2 + digits : 1);
        if (digits > 0)
            buffer_printf(out, "\\x{%.*s}", STR_ARGS(str_slice(pattern, 2, taken)));
        else if (str_starts_with(pattern, "\\Z"))
            buffer_append(out, STR("\\z"));
        else if (str_starts_with(pattern, "{,"))
            buffer_append(out, STR("{0"));
        else if (pattern.data[taken - 1] == '\n' || pattern.data[taken - 1] == '\r')
            buffer_append(out, STR("\\s"));
        else
            buffer_append(out, str_slice(pattern, 0, taken));
    }
}

/* A list cannot hold these entries, so they become patterns. */
static bool fits_list(Str entry) {
    return str_find(entry, '|') == entry.size && str_find(entry, '\n') == entry.size &&
           str_find(entry, '\r') == entry.size && str_search(entry, "=>") == entry.size;
}

static void add_literal(Buffer *out, Str entry) {
    buffer_append(out, STR("(?<!\\w)"));
    for (size_t i = 0; i < entry.size; i++) {
        const char c = entry.data[i];
        const bool plain = ascii_is_letter(c) || ascii_is_digit(c) || (unsigned char)c >= 0x80;
        buffer_append(out, plain || ascii_is_space(c) ? STR("") : STR("\\"));
        buffer_push(out, (char)(ascii_is_space(c) ? ' ' : c));
    }
    buffer_append(out, STR("(?!\\w)"));
}

/* The Rasa name with _ for all but letters, digits and `kept`. */
static Str clean_name(Converter *converter, Str name, const char *kept) {
    char *copy = arena_copy(&converter->arena, name.data, name.size, 1);
    for (size_t i = 0; i < name.size; i++)
        if (!ascii_is_letter(copy[i]) && !ascii_is_digit(copy[i]) && (unsigned char)copy[i] < 0x80 &&
            (copy[i] == '\0' || strchr(kept, copy[i]) == NULL))
            copy[i] = '_';
    return name.size > 0 ? (Str){copy, name.size} : STR("unnamed");
}

static Str new_name(Converter *converter, const RasaItem *item) {
    return arena_printf(&converter->arena, "%.*s_%d", STR_ARGS(clean_name(converter, item->entry.name, "")),
                        ++converter->names);
}

static bool loads(Str text, Error *error) {
    RuleSet *rules = ruleset_from_text(STR("rule"), text, error);
    const bool ok = rules != NULL;
    ruleset_destroy(rules);
    return ok;
}

/* Empties `statement`. */
static void add_statement(Converter *converter, const RasaItem *item, Buffer *statement) {
    Error error;
    const bool ok = loads(buffer_str(statement), &error);
    if (!ok)
        log_warning("%s:%d: written as a comment, since %s", item->path, item->entry.line + 1,
                    strchr(error.message, ' ') + 1);
    buffer_push(converter->out, '\n');
    for (Str rest = buffer_str(statement), line; str_next_piece(&rest, '\n', &line) && line.size > 0;)
        buffer_printf(converter->out, "%s%.*s\n", ok ? "" : "# ", STR_ARGS(line));
    converter->rules += ok;
    statement->count = 0;
}

/* Ends the list or definition in `statement`, and adds the rule that calls it. Groups inside a definition
 * are no slots, so a regex may keep its own. */
static void finish_rule(Converter *converter, const RasaItem *item, Str name, Buffer *statement) {
    const Str label = clean_name(converter, item->entry.name, ".-/");
    if (dict_find(&converter->intents, item->entry.name) != NONE)
        buffer_printf(statement, "\nintent \"%.*s\": (?&%s)\n", STR_ARGS(item->entry.name), name.data);
    else
        buffer_printf(statement, "\nslot: (?<%.*s>(?&%s))\n", STR_ARGS(label), name.data);
    add_statement(converter, item, statement);
}

/* No rule calls the list, so it gives its value to a slot of any label, as in Rasa. */
static void write_synonyms(Converter *converter, const RasaItem *first, const RasaItem *end) {
    Buffer list = {0};
    Dict written = {0};
    for (const RasaItem *item = first; item < end; item++) {
        const RasaEntry *entry = &item->entry;
        const int count = dict_count(&written);
        if (!fits_list(entry->text) || !fits_list(entry->name)) {
            log_warning("%s:%d: skipped: a synonym cannot hold |, => or a line end", item->path,
                        entry->line + 1);
        } else if (dict_add(&written, entry->text) == count) {
            if (count == 0)
                buffer_printf(&list, "list synonyms_%d:", ++converter->names);
            buffer_printf(&list, "%s %.*s => %.*s", count > 0 ? " |" : "", STR_ARGS(entry->text),
                          STR_ARGS(entry->name));
        }
    }
    if (list.count > 0)
        add_statement(converter, first, &list);
    dict_free(&written);
    VECTOR_FREE(list);
}

static void write_group(Converter *converter, const RasaItem *first, const RasaItem *end) {
    Buffer list = {0};
    Buffer definition = {0};
    Str list_name = {0};
    for (const RasaItem *item = first; item < end; item++) {
        const Str text = item->entry.text;
        if (item->entry.kind == RASA_REGEX || !fits_list(text)) {
            const Str name = new_name(converter, item);
            buffer_printf(&definition, "define %s: ", name.data);
            (item->entry.kind == RASA_REGEX ? add_pattern : add_literal)(&definition, text);
            finish_rule(converter, item, name, &definition);
        } else if (list.count == 0) {
            list_name = new_name(converter, item);
            buffer_printf(&list, "list %s: %.*s", list_name.data, STR_ARGS(text));
        } else {
            buffer_printf(&list, " | %.*s", STR_ARGS(text));
        }
    }
    if (list.count > 0)
        finish_rule(converter, first, list_name, &list);
    VECTOR_FREE(list);
    VECTOR_FREE(definition);
}

static int compare_items(const void *a, const void *b) {
    const RasaItem *first = a;
    const RasaItem *second = b;
    return first->group != second->group ? COMPARE(first->group, second->group)
                                         : COMPARE(first->order, second->order);
}

bool rasa_import_rules(const StrVector *names, Buffer *rules, Error *error) {
    Converter converter = {.out = rules};
    bool ok = read_files(&converter, names, error);
    buffer_append(rules,
                  STR("# Converted from the regexes, look-up tables and synonyms of a Rasa project.\n"));
    VECTOR_SORT(converter.items, compare_items);
    const RasaItem *items = converter.items.items;
    for (size_t first = 0, end = 0; ok && first < converter.items.count; first = end) {
        while (end < converter.items.count && items[end].group == items[first].group)
            end++;
        (items[first].entry.kind == RASA_SYNONYM ? write_synonyms : write_group)(&converter, items + first,
                                                                                 items + end);
    }
    ok = ok &&
         (converter.rules > 0 ||
          FAIL(error, "%s has no regex, look-up table or synonym to convert; name a Rasa project's NLU data",
               names->items[0].data));
    VECTOR_FREE(converter.items);
    dict_free(&converter.groups);
    dict_free(&converter.intents);
    arena_free(&converter.arena);
    return ok;
}
