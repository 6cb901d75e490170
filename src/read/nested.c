/* A first walk lists the places that hold text. If there is one, a second walk takes every item of the
 * innermost list on the way there, so that an item without text is rejected and not lost. */
#include "read/nested.h"

#include "base/dict.h"
#include "read/dialogue.h"
#include "read/inputs.h"
#include "read/record.h"
#include "read/shapes.h"
#include "read/wrapped.h"

enum { PLACE_LIMIT = 12, PATH_BYTES = 1024 };

/* A path is keys, each followed by a dot. */
typedef struct {
    const Origin *origin;
    Reader *reader;
    Str part;    /* only places at or below this path count; or empty */
    Buffer path; /* of the value being visited */
    Dict places;
    Str list; /* of the first place: the path of its innermost list, or empty */
    const char *text_path;
    bool met_empty, met_full; /* lists that should hold the rows */
    int calls;                /* so far, inside other lists */
} Walk;

/* What the objects and lists around a list give its items. */
typedef struct {
    const Json *inherited;
    const Json *object; /* the nearest, or NULL */
    bool is_listed;     /* some list is among them */
} Surround;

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
    if (str_ends_with(path, ".0.") &&
        starts_with(name, str_slice(path, 0, path.size - 2))) /* the best alternative */
        name = str_after(name, path.size - 2);
    const Json *field = name.size > 0 ? field_find(object, name) : role_find(options, object, ROLE_TEXT);
    if (!field_is_text(field) || (field->kind == JSON_ARRAY && field->child == NULL))
        return STR("");
    if (name.size == 0 && dialogue_beside(object, field->text) != NULL)
        return STR("");
    return name.size > 0 ? name : field->key;
}

static bool is_choice(const Walk *walk, const Json *list) {
    return name_is_among(list->key, "alternatives nbest hypotheses") && walk->path.count > walk->part.size;
}

static bool holds_rows_itself(const Walk *walk, const Json *list) {
    const Json *first = list->child;
    while (first->kind == JSON_NULL && first->next != NULL)
        first = first->next;
    if (first->kind == JSON_OBJECT)
        return walk->reader->options.text_column == NULL && dialogue_judge(list) == LIST_OF_EXCHANGES &&
               walk->path.count >= walk->part.size;
    return first->kind == JSON_STRING ? walk->path.count == walk->part.size : dialogue_is_pair(first);
}

/* A call may have no turns, and a day no calls. */
static void note_list(Walk *walk, const Json *object, const Json *member) {
    const Str wanted = str_after(walk->part, MIN(walk->path.count, walk->part.size));
    if (member->kind != JSON_ARRAY && !(member->kind == JSON_NULL && str_is(member->key, "turns")))
        return;
    const bool has_turns = wanted.size > 0
                               ? str_equal_caseless(member->key, str_slice(wanted, 0, wanted.size - 1))
                               : dialogue_names_turns(member);
    const bool has_calls = wanted.size == 0 && (name_is_among(member->key, "calls conversations dialogues") ||
                                                (walk->path.count == 0 && object->child->next == NULL));
    walk->met_empty |= (has_turns || has_calls) && member->child == NULL;
    walk->met_full |= has_turns && member->child != NULL;
}

static void find_places(Walk *walk, const Json *value, size_t list_size);

static void find_in_members(Walk *walk, const Json *object, size_t list_size) {
    const size_t size = walk->path.count;
    const Json *text = walk->reader->options.text_column == NULL && size >= walk->part.size
                           ? role_find(&walk->reader->options, object, ROLE_TEXT)
                           : NULL;
    const Json *turns = text != NULL ? dialogue_beside(object, text->text) : NULL;
    for (const Json *child = object->child; child != NULL; child = child->next, walk->path.count = size) {
        note_list(walk, object, child);
        if ((turns == NULL || child == turns) && enter(walk, child))
            find_places(walk, child, list_size);
    }
}

static void find_places(Walk *walk, const Json *value, size_t list_size) {
    const size_t size = walk->path.count;
    const Json *first = json_first(value);
    const Str name = value->kind == JSON_OBJECT && size >= walk->part.size ? text_name(walk, value) : STR("");
    if (name.size > 0) {
        add_place(walk, list_size, name);
    } else if (first == NULL) {
        find_in_members(walk, value, list_size);
    } else if (holds_rows_itself(walk, value)) {
        add_place(walk, size, STR(""));
    } else if (is_choice(walk, value)) {
        buffer_append(&walk->path, STR("0."));
        find_places(walk, first, list_size);
    } else {
        bool is_place = false; /* then a flat item can show nothing new */
        for (const Json *item = first; item != NULL; item = item->next, walk->path.count = size) {
            if (is_place && origin_is_flat(item))
                continue;
            find_places(walk, item, size);
            is_place = dict_find(&walk->places, str_slice(buffer_str(&walk->path), 0, size)) != NONE;
        }
    }
}

/* A pair is a text and its intent, or a text and an object of other fields, as spaCy has it. pandas puts
 * the names in a list `columns` beside the rows. */
static const Json *as_object(Arena *arena, const Json *item, const Json *names, bool has_speaker) {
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
    } else if (dialogue_is_pair(item) && has_speaker) {
        json_add(&object, STR("text"), value->next);
        json_add(&object, STR("speaker"), value);
    } else if (dialogue_is_pair(item)) {
        json_add(&object, STR("text"), value);
        if (value->next->kind == JSON_OBJECT)
            *object.tail = value->next->child;
        else
            json_add(&object, STR("intent"), value->next);
    }
    return object.root->child != NULL ? object.root : NULL;
}

static const Json *with_speaker(Arena *arena, const Json *speaker, const Json *turn) {
    JsonMaker both = json_make(arena, JSON_OBJECT);
    json_add(&both, STR("speaker"), speaker);
    *both.tail = turn->child;
    return both.root;
}

/* A turn for each party that says anything. The exchange's other fields go to all of them. */
static bool add_exchange(const Walk *walk, const Json *item, Record record) {
    Arena *arena = &walk->reader->document;
    JsonMaker others = json_make(arena, JSON_OBJECT);
    bool found = false;
    for (const Json *member = item->child; member != NULL; member = member->next)
        json_add(&others, member->key, dialogue_party(member).size == 0 ? member : NULL);
    record.inherited = origin_inherit(walk->origin, others.root, NULL, record.inherited);
    for (const Json *member = item->child; member != NULL; member = member->next) {
        const Str party = dialogue_party(member);
        found |= party.size > 0;
        if (party.size == 0 || (member->kind == JSON_STRING && member->text.size == 0))
            continue;
        const Json *turn = as_object(arena, member, NULL, false);
        record.value = json_member(turn, "speaker") != NULL
                           ? turn
                           : with_speaker(arena, json_of(arena, JSON_STRING, arena_str(arena, party)), turn);
        origin_add(walk->origin, member, record);
    }
    return found;
}

static void add_item(const Walk *walk, const Json *item, Record record, const Json *names, ListKind kind) {
    Arena *arena = &walk->reader->document;
    if (kind == LIST_OF_EXCHANGES && item->kind == JSON_OBJECT && add_exchange(walk, item, record))
        return;
    record.value = as_object(arena, item, names, kind == LIST_OF_SPEAKER_PAIRS);
    record.text_path = walk->text_path;
    const Json *speaker =
        kind == LIST_OF_TURNS && record.value != NULL ? dialogue_speaker(record.value) : NULL;
    if (speaker != NULL && json_member(record.value, "speaker") == NULL)
        record.value = with_speaker(arena, speaker, record.value);
    if (record.value != NULL)
        origin_add(walk->origin, item, record);
    else
        origin_reject(walk->origin, item, "the item is not an object, a text, or a pair of text and label");
}

/* The document is one row, which may be a turn of the file's call. */
static void add_document(const Walk *walk, const Json *value) {
    const bool is_turn = walk->origin->is_turn;
    add_item(walk, value,
             (Record){.call = is_turn ? origin_name(walk->origin) : STR(""),
                      .in_milliseconds = is_turn && walk->origin->in_milliseconds},
             NULL,
             !is_turn                    ? LIST_OF_RECORDS
             : value->kind == JSON_ARRAY ? LIST_OF_SPEAKER_PAIRS
                                         : LIST_OF_TURNS);
}

static Str name_call(Walk *walk, Surround around) {
    const Str id = dialogue_id(around.object);
    const Str name = id.size > 0 ? id : origin_name(walk->origin);
    return id.size == 0 && around.is_listed
               ? arena_printf(&walk->reader->document, "%.*s#%d", STR_ARGS(name), ++walk->calls)
               : name;
}

static void take_list(Walk *walk, const Json *list, Surround around) {
    const Json *names = json_member(around.object, "columns");
    ListKind kind = json_first(names) == NULL ? dialogue_judge(list) : LIST_OF_RECORDS;
    kind = kind == LIST_OF_EXCHANGES && walk->text_path != NULL ? LIST_OF_TURNS : kind;
    const Record record = {.inherited = around.inherited,
                           .call = kind != LIST_OF_RECORDS ? name_call(walk, around) : STR(""),
                           .in_milliseconds = kind == LIST_OF_TURNS && dialogue_has_milliseconds(list)};
    JSON_EACH(item, list)
        if (json_first(item) != NULL && (item->child->kind == JSON_OBJECT || dialogue_is_pair(item->child)))
            take_list(walk, item, (Surround){around.inherited, NULL, true});
        else
            add_item(walk, item, record, names, kind);
}

/* Rows repeat neither the member that leads to them nor their joined text. */
static const Json *inherit(const Walk *walk, const Json *object, const Json *way, const Json *outer) {
    const Json *text = role_find(&(ReadOptions){0}, object, ROLE_TEXT);
    JsonMaker others = json_make(&walk->reader->document, JSON_OBJECT);
    text = text != NULL && dialogue_beside(object, text->text) == way ? text : NULL;
    for (const Json *member = object->child; member != NULL; member = member->next)
        json_add(&others, member->key, member != text && member != way ? member : NULL);
    return origin_inherit(walk->origin, others.root, NULL, outer);
}

static void take_items(Walk *walk, const Json *value, Surround around) {
    const size_t size = walk->path.count;
    if (size == walk->list.size && value->kind == JSON_ARRAY)
        take_list(walk, value, around);
    else if (size == walk->list.size && size == 0)
        add_document(walk, value);
    else if (size == walk->list.size)
        add_item(walk, value, (Record){.inherited = around.inherited}, NULL, LIST_OF_RECORDS);
    if (size == walk->list.size)
        return;
    if (value->kind == JSON_ARRAY && is_choice(walk, value) &&
        starts_with(str_after(walk->list, size), STR("0."))) {
        buffer_append(&walk->path, STR("0."));
        take_items(walk, value->child, around);
        return;
    }
    for (const Json *child = value->child; child != NULL; child = child->next, walk->path.count = size)
        if (value->kind == JSON_ARRAY)
            take_items(walk, child, (Surround){around.inherited, NULL, true});
        else if (enter(walk, child) && walk->path.count <= walk->list.size &&
                 str_equal(buffer_str(&walk->path), str_slice(walk->list, 0, walk->path.count)))
            take_items(walk, child,
                       (Surround){inherit(walk, value, child, around.inherited), value, around.is_listed});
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
    const Json *texts = value->child;
    while (texts != NULL &&
           !(json_first(texts) != NULL && field_is_text(texts) && dialogue_names_turns(texts)))
        texts = texts->next;
    if (places.count > 0)
        error_set(miss, STATUS_FAILED,
                  "there is text in several places: %s. Choose by writing FILE#NAME or FILE#NAME,NAME",
                  options->confidential ? "not shown with --redact" : buffer_terminated(&places));
    else if (walk->part.size > 0)
        fields_fail_missing(options, value, str_slice(walk->part, 0, walk->part.size - 1), "FILE#NAME", miss);
    else if (texts != NULL && given == NULL)
        error_set(miss, STATUS_FAILED,
                  "there is no column \"text\"; for a row from each item of its list, write FILE#%s",
                  texts->key.data);
    else
        fields_fail_missing(options, value, str_from(given != NULL ? given : "text"), "--text-column", miss);
    VECTOR_FREE(places);
}

static void describe_choice(const Walk *walk) {
    Reader *reader = walk->reader;
    const Str list = str_slice(walk->list, 0, walk->list.size - (walk->list.size > 0));
    if (reader->shape.count > 0 || (list.size == 0 && walk->text_path == NULL))
        return;
    buffer_printf(&reader->shape, list.size > 0 ? "a row is an item of \"%.*s\"" : "a row is a record%.*s",
                  STR_BRIEF(list));
    if (walk->text_path != NULL)
        buffer_printf(&reader->shape, ", with its text in \"%.*s\"", STR_BRIEF(str_from(walk->text_path)));
    reader->guessed_shape =
        walk->part.size == 0 && reader->options.text_column == NULL && !reader->options.confidential;
}

static bool add_part(const Origin *origin, Str part) {
    Reader *reader = origin->reader;
    const Json *value = origin->document;
    Walk walk = {.origin = origin, .reader = reader};
    walk.part = part.size > 0 ? arena_printf(&reader->document, "%.*s.", STR_ARGS(part)) : part;
    find_places(&walk, value, 0);
    const bool found =
        dict_count(&walk.places) == 1 || (dict_count(&walk.places) == 0 && walk.met_empty && !walk.met_full);
    walk.path.count = 0;
    if (dict_count(&walk.places) == 1) {
        describe_choice(&walk);
        take_items(&walk, value, (Surround){0});
    } else if (!found) {
        Error miss;
        describe_miss(&walk, value, &miss);
        reader_note_miss(reader, origin->line + value->line, &miss);
        origin_reject(origin, value, miss.message);
    }
    VECTOR_FREE(walk.path);
    dict_free(&walk.places);
    return found;
}

static bool add_shape(const Origin *origin) {
    Reader *reader = origin->reader;
    const char *tool = shapes_add_records(origin);
    tool = tool != NULL ? tool : wrapped_add_records(origin);
    if (tool != NULL && reader->shape.count == 0)
        buffer_append(&reader->shape, str_from(tool));
    return tool != NULL;
}

bool nested_add_records(const Origin *origin) {
    Reader *reader = origin->reader;
    const Json *value = origin->document;
    const Str parts = input_part(reader->path);
    if (value->kind != JSON_OBJECT && (json_first(value) == NULL || value->child->child == NULL)) {
        add_document(&(Walk){.origin = origin, .reader = reader}, value);
        return true;
    }
    const size_t first = reader->records.count;
    if (parts.size == 0)
        return add_shape(origin) || add_part(origin, parts);
    /* A misspelt part must not pass because another one fits. */
    for (Str rest = parts, part; str_next_piece(&rest, ',', &part);)
        if (!add_part(origin, str_trim(part))) {
            reader->records.items[first] = VECTOR_LAST(reader->records);
            reader->records.count = first + 1;
            return false;
        }
    return true;
}

/* Examples may have speakers too, and have nothing to do with one another. */
bool nested_are_turns(const Json *items) {
    const ReadOptions usual = {0};
    const Json *first = json_first(items);
    const ListKind kind = dialogue_judge(items);
    return kind == LIST_OF_SPEAKER_PAIRS || dialogue_is_timeline(items) ||
           (kind == LIST_OF_TURNS && role_find(&usual, first, ROLE_TEXT) != NULL &&
            (role_find(&usual, first, ROLE_INTENT) == NULL || role_find(&usual, first, ROLE_TIME) != NULL));
}
