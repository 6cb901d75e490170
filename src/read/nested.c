/* A first walk lists the places that hold text. If there is one, a second walk takes every item of the
 * innermost list on the way there, so that an item without text is rejected and not lost. */
#include "read/nested.h"

#include "base/dict.h"
#include "base/json_writer.h"
#include "read/inputs.h"
#include "read/record.h"

enum { PLACE_LIMIT = 12, PATH_BYTES = 1024, INHERITED_LIMIT = 64, INHERITED_BYTES = 1024 };

/* A path is keys, each followed by a dot. */
typedef struct {
    Reader *reader;
    int64_t line;
    Str part;    /* only places at or below this path count; or empty */
    Buffer path; /* of the value being visited */
    Dict places;
    Str list; /* of the first place: the path of its innermost list, or empty */
    const char *text_path;
} Walk;

static bool is_pair(const Json *value) {
    const Json *first = json_first(value);
    return first != NULL && first->kind == JSON_STRING && first->next != NULL && first->next->next == NULL;
}

static bool starts_with(Str text, Str prefix) {
    return text.size >= prefix.size && str_equal_caseless(str_slice(text, 0, prefix.size), prefix);
}

static bool enter(Walk *walk, const Json *member) {
    if (member->child == NULL || walk->path.count + member->key.size >= PATH_BYTES)
        return false;
    buffer_append(&walk->path, member->key);
    buffer_push(&walk->path, '.');
    return true;
}

/* `name` is that of the text in the object at the path, or empty for a list of pairs or strings. */
static void add_place(Walk *walk, size_t list_size, Str name) {
    Arena *arena = &walk->reader->document;
    const Str path = buffer_str(&walk->path);
    if (!starts_with(path, walk->part) || dict_count(&walk->places) == PLACE_LIMIT)
        return;
    if (dict_count(&walk->places) == 0) {
        const bool is_usual = list_size == path.size && walk->reader->options.text_column == NULL;
        walk->list = arena_str(arena, str_slice(path, 0, list_size));
        walk->text_path =
            is_usual || name.size == 0
                ? NULL
                : arena_printf(arena, "%.*s%.*s", STR_ARGS(str_after(path, list_size)), STR_ARGS(name)).data;
    }
    dict_add(&walk->places, path);
}

/* --text-column may be the whole path, or only its end. */
static Str text_name(const Walk *walk, const Json *object) {
    const ReadOptions *options = &walk->reader->options;
    const Str path = buffer_str(&walk->path);
    Str name = str_from(options->text_column);
    name = starts_with(name, path) ? str_after(name, path.size) : name;
    const Json *field = name.size > 0 ? field_find(object, name) : role_find(options, object, ROLE_TEXT);
    if (!field_is_text(field) || (field->kind == JSON_ARRAY && field->child == NULL))
        return STR("");
    return name.size > 0 ? name : field->key;
}

static void find_places(Walk *walk, const Json *value, size_t list_size) {
    const size_t size = walk->path.count;
    const Json *first = json_first(value);
    const Str name = value->kind == JSON_OBJECT && size >= walk->part.size ? text_name(walk, value) : STR("");
    if (name.size > 0) {
        add_place(walk, list_size, name);
    } else if (first != NULL && (first->kind == JSON_STRING ? size == walk->part.size : is_pair(first))) {
        add_place(walk, size, STR(""));
    } else {
        for (const Json *child = value->child; child != NULL; child = child->next, walk->path.count = size)
            if (first != NULL || enter(walk, child))
                find_places(walk, child, first != NULL ? size : list_size);
    }
}

/* A pair is a text and its intent, or a text and an object of other fields, as spaCy has it. pandas puts
 * the names in a list `columns` beside the rows. */
static const Json *as_object(Arena *arena, const Json *item, const Json *names) {
    if (item->kind == JSON_OBJECT)
        return item;
    JsonMaker object = json_make(arena, JSON_OBJECT);
    const Json *value = json_first(item);
    if (item->kind == JSON_STRING) {
        json_add(&object, STR("text"), item);
    } else if (json_first(names) != NULL) {
        for (const Json *name = json_first(names); name != NULL && value != NULL;
             name = name->next, value = value->next)
            json_add(&object, name->text, value);
    } else if (is_pair(item)) {
        json_add(&object, STR("text"), value);
        if (value->next->kind == JSON_OBJECT)
            *object.tail = value->next->child;
        else
            json_add(&object, STR("intent"), value->next);
    }
    return object.root->child != NULL ? object.root : NULL;
}

static void reject(Walk *walk, const Json *value, const char *reason) {
    Reader *reader = walk->reader;
    reader->scratch.count = 0;
    json_write(&reader->scratch, value);
    reader_add_rejected(reader, walk->line + value->line, buffer_str(&reader->scratch), "%s", reason);
}

static void add_item(Walk *walk, const Json *item, const Json *inherited, const Json *names) {
    const Json *object = as_object(&walk->reader->document, item, names);
    if (object != NULL)
        VECTOR_PUSH(walk->reader->records, (Record){.line = walk->line + item->line,
                                                    .value = object,
                                                    .inherited = inherited,
                                                    .text_path = walk->text_path});
    else
        reject(walk, item, "the item is not an object, a text, or a pair of text and label");
}

static bool is_small(Walk *walk, const Json *member) {
    Buffer *written = &walk->reader->scratch;
    written->count = 0;
    if (member->kind == JSON_OBJECT)
        json_write(written, member);
    return member->kind != JSON_ARRAY &&
           written->count + member->text.size + member->key.size <= INHERITED_BYTES;
}

/* Each row repeats what it inherits, so lists and large values stay behind. */
static const Json *inherit(Walk *walk, const Json *object, const Json *outer) {
    const Str below = str_after(walk->list, walk->path.count);
    JsonMaker members = json_make(&walk->reader->document, JSON_OBJECT);
    int count = 0;
    for (const Json *member = outer; member != NULL; member = member->next)
        count++;
    for (const Json *member = object->child; member != NULL && count < INHERITED_LIMIT; member = member->next)
        if (!(member->child != NULL && starts_with(below, member->key)) && is_small(walk, member)) {
            json_add(&members, member->key, member);
            count++;
        }
    *members.tail = (Json *)outer;
    return members.root->child;
}

static void take_items(Walk *walk, const Json *value, const Json *inherited, const Json *names) {
    const size_t size = walk->path.count;
    if (size == walk->list.size) {
        if (value->kind != JSON_ARRAY)
            add_item(walk, value, inherited, NULL);
        JSON_EACH(item, value)
            if (json_first(item) != NULL && item->child->kind == JSON_OBJECT)
                take_items(walk, item, inherited, NULL);
            else
                add_item(walk, item, inherited, names);
        return;
    }
    JSON_EACH(item, value)
        take_items(walk, item, inherited, NULL);
    if (value->kind != JSON_OBJECT)
        return;
    inherited = inherit(walk, value, inherited);
    names = json_member(value, "columns");
    for (const Json *child = value->child; child != NULL; child = child->next, walk->path.count = size)
        if (enter(walk, child) && walk->path.count <= walk->list.size &&
            str_equal(buffer_str(&walk->path), str_slice(walk->list, 0, walk->path.count)))
            take_items(walk, child, inherited, names);
}

static void describe_miss(const Walk *walk, const Json *value, Error *miss) {
    const ReadOptions *options = &walk->reader->options;
    const char *given = options->text_column;
    Buffer places = {0};
    for (int i = 0; i < dict_count(&walk->places); i++) {
        const Str path = dict_key(&walk->places, i);
        buffer_printf(&places, "%s%.*s", i > 0 ? ", " : "",
                      STR_BRIEF(str_slice(path, 0, path.size - (path.size > 0))));
    }
    if (places.count > 0)
        error_set(miss, STATUS_FAILED,
                  "there is text in several places: %s. Choose by writing FILE#NAME or FILE#NAME,NAME",
                  options->confidential ? "not shown with --redact" : buffer_terminated(&places));
    else if (walk->part.size > 0)
        fields_fail_missing(options, value, str_slice(walk->part, 0, walk->part.size - 1), "FILE#NAME", miss);
    else
        fields_fail_missing(options, value, str_from(given != NULL ? given : "text"), "--text-column", miss);
    VECTOR_FREE(places);
}

static bool add_part(Reader *reader, const Json *value, int64_t line, Str part) {
    Walk walk = {.reader = reader, .line = line};
    walk.part = part.size > 0 ? arena_printf(&reader->document, "%.*s.", STR_ARGS(part)) : part;
    find_places(&walk, value, 0);
    const bool found = dict_count(&walk.places) == 1;
    if (found) {
        take_items(&walk, value, NULL, NULL);
    } else {
        Error miss;
        describe_miss(&walk, value, &miss);
        reader_note_miss(reader, line + value->line, &miss);
        reject(&walk, value, miss.message);
    }
    VECTOR_FREE(walk.path);
    dict_free(&walk.places);
    return found;
}

bool nested_add_records(Reader *reader, const Json *value, int64_t line) {
    const Str parts = input_part(reader->path);
    if (value->kind != JSON_OBJECT && (json_first(value) == NULL || value->child->child == NULL)) {
        add_item(&(Walk){.reader = reader, .line = line}, value, NULL, NULL);
        return true;
    }
    if (parts.size == 0)
        return shapes_add_records(reader, value, line) || add_part(reader, value, line, parts);
    /* A misspelt part must not pass because another one fits. */
    const size_t first = reader->records.count;
    for (Str rest = parts, part; str_next_piece(&rest, ',', &part);)
        if (!add_part(reader, value, line, str_trim(part))) {
            reader->records.items[first] = VECTOR_LAST(reader->records);
            reader->records.count = first + 1;
            return false;
        }
    return true;
}
