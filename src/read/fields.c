#include "read/fields.h"

#include "base/dict.h"
#include "read/yaml.h"

enum { NAMES_A_ROLE = 10 };

#define NAME(text) \
    { text, sizeof(text) - 1 }

static const struct {
    const char *option;
    Str names[NAMES_A_ROLE]; /* the usual ones, best first */
} ROLES[ROLE_COUNT] = {
    [ROLE_TEXT] = {"--text-column",
                   {NAME("text"), NAME("utterance"), NAME("transcript"), NAME("transcription"),
                    NAME("sentence"), NAME("utt"), NAME("content"), NAME("tokens")}},
    [ROLE_ID] = {"--id-column", {NAME("id")}},
    [ROLE_CALL] = {"--call-column",
                   {NAME("call_id"), NAME("conversation_id"), NAME("dialogue_id"), NAME("contact_id"),
                    NAME("session_id")}},
    [ROLE_SPEAKER] = {"--speaker-column", {NAME("speaker"), NAME("role"), NAME("participant")}},
    [ROLE_TIME] = {"--time-column",
                   {NAME("time"), NAME("timestamp"), NAME("start"), NAME("start_time"), NAME("start_ms")}},
    [ROLE_END] = {NULL, {NAME("end"), NAME("end_time"), NAME("end_ms")}},
    [ROLE_ORDER] = {NULL, {NAME("turn"), NAME("turn_number"), NAME("turn_num"), NAME("turn_index")}},
    [ROLE_REASON] = {"--reason-column", {NAME("reason"), NAME("call_reason"), NAME("disposition")}},
    [ROLE_INTENT] = {"--intent-column", {NAME("intent"), NAME("label"), NAME("category"), NAME("cats")}},
    [ROLE_SLOTS] = {"--slots-column", {NAME("slots"), NAME("entities"), NAME("ents"), NAME("spans")}},
    [ROLE_TAGS] = {NULL,
                   {NAME("tags"), NAME("slot_tags"), NAME("slot_labels"), NAME("ner_tags"), NAME("bio_tags"),
                    NAME("bio"), NAME("iob"), NAME("labels")}},
    [ROLE_MARKUP] = {NULL,
                     {NAME("annotated_text"), NAME("annotated_utterance"), NAME("sentence_annotation"),
                      NAME("annot_utt")}},
};

static size_t skip_padding(Str name, size_t i) {
    while (i < name.size) {
        if (name.data[i] == '_' || name.data[i] == '-' || ascii_is_space(name.data[i]))
            i++;
        else if (name.data[i] == '\xC2' && str_starts_with(str_after(name, i), "\xC2\xA0"))
            i += 2;
        else if (name.data[i] == '\xEF' && str_starts_with(str_after(name, i), "\xEF\xBB\xBF"))
            i += 3;
        else
            break;
    }
    return i;
}

bool names_match(Str a, Str b) {
    for (size_t i = 0, j = 0;; i++, j++) {
        i = skip_padding(a, i);
        j = skip_padding(b, j);
        if (i == a.size || j == b.size)
            return i == a.size && j == b.size;
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[j]))
            return false;
    }
}

/* Most names differ at once, and every record's are compared with dozens. */
static inline bool may_match(Str a, Str b) {
    return a.size == 0 || b.size == 0 || (a.data[0] | ' ') == (b.data[0] | ' ') ||
           !ascii_is_letter(a.data[0]) || !ascii_is_letter(b.data[0]);
}

bool name_is_among(Str name, const char *names) {
    for (Str rest = str_from(names), other; str_next_word(&rest, &other);)
        if (may_match(name, other) && names_match(name, other))
            return true;
    return false;
}

/* The exact name comes before a matching one. */
static const Json *find_member(const Json *parent, Str name) {
    const Json *found = NULL;
    int64_t position = 0;
    if (parent->kind == JSON_ARRAY) {
        found = str_to_integer(name, &position) && position >= -1 ? parent->child : NULL;
        for (; found != NULL && (position > 0 || (position < 0 && found->next != NULL)); position--)
            found = found->next;
        return found;
    }
    for (const Json *field = parent->child; field != NULL; field = field->next) {
        if (!may_match(field->key, name))
            continue;
        if (str_equal(field->key, name))
            return field;
        found = found == NULL && names_match(field->key, name) ? field : found;
    }
    return found;
}

const Json *field_find(const Json *record, Str name) {
    const Json *found = find_member(record, name);
    for (size_t dot = 1; found == NULL && dot < name.size; dot++) {
        const Json *parent = name.data[dot] == '.' ? find_member(record, str_slice(name, 0, dot)) : NULL;
        if (parent != NULL)
            return field_find(parent, str_after(name, dot + 1));
    }
    return found;
}

bool field_is_text(const Json *field) {
    JSON_EACH(item, field)
        if (item->kind != JSON_STRING)
            return false;
    return field != NULL && field->kind != JSON_OBJECT;
}

/* YAML reads what Python prints. */
const Json *field_unpack(const Json *field, Arena *arena) {
    const Str text = str_trim(json_text(field));
    JsonFault fault;
    if (!(str_starts_with(text, "[") && str_ends_with(text, "]")) && !str_starts_with(text, "{"))
        return field;
    const Json *value = json_parse(text, arena, &fault);
    if (value == NULL &&
        str_search(text, "',") + str_search(text, "']") + str_search(text, "':") < 3 * text.size)
        value = json_first(yaml_parse(text, arena, &fault));
    if (value == NULL)
        return field;
    Json *named = arena_copy(arena, value, 1, sizeof *value);
    named->key = field->key;
    return named;
}

Str field_text(const Json *field, char separator, Arena *arena) {
    size_t size = 0;
    JSON_EACH(item, field)
        size += item->text.size + 1;
    if (size == 0)
        return json_text(field);
    char *joined = ARENA_ARRAY(arena, char, size);
    char *end = joined;
    JSON_EACH(item, field) {
        end = item->text.size > 0 ? mempcpy(end, item->text.data, item->text.size) : end;
        *end++ = (char)(item->next != NULL ? separator : '\0');
    }
    return (Str){joined, size - 1};
}

static const char *given_name(const ReadOptions *options, Role role) {
    const char *const names[ROLE_COUNT] = {
        [ROLE_TEXT] = options->text_column,     [ROLE_ID] = options->id_column,
        [ROLE_CALL] = options->call_column,     [ROLE_SPEAKER] = options->speaker_column,
        [ROLE_TIME] = options->time_column,     [ROLE_INTENT] = options->intent_column,
        [ROLE_REASON] = options->reason_column, [ROLE_SLOTS] = options->slots_column};
    return names[role];
}

static bool is_turned_off(const ReadOptions *options, Role role) {
    return role != ROLE_TEXT && role != ROLE_ID && role != ROLE_INTENT &&
           str_is(str_from(given_name(options, role)), "none");
}

/* Examples need not have what logs have, and an earlier result keeps those columns inside its own. */
static bool may_be_missing(const Roles *roles, const ReadOptions *options, Role role) {
    return is_turned_off(options, role) ||
           (role >= ROLE_CALL && role <= ROLE_ORDER && (options->labelled || roles->exported));
}

/* R and flattened JSON write call.id. */
static const Json *find_dotted(const Json *record, Str name) {
    const size_t gap = str_find(name, '_');
    for (const Json *field = record->child; gap < name.size && field != NULL; field = field->next)
        if (field->key.size == name.size && str_count(STR("./:"), field->key.data[gap]) > 0 &&
            names_match(str_slice(field->key, 0, gap), str_slice(name, 0, gap)) &&
            names_match(str_after(field->key, gap + 1), str_after(name, gap + 1)))
            return field;
    return NULL;
}

/* EndOffset for BeginOffset; or NULL. */
static const Json *find_matching_end(const Json *record, const char *start) {
    const char *word =
        strcasestr(start, "start") != NULL ? strcasestr(start, "start") : strcasestr(start, "begin");
    if (word == NULL)
        return NULL;
    char *name = str_format("%.*send%s", (int)(word - start), start, word + strlen("start"));
    const Json *found = field_find(record, str_from(name));
    free(name);
    return found;
}

const Json *role_find(const ReadOptions *options, const Json *record, Role role) {
    const Json *found = NULL;
    if (given_name(options, role) != NULL)
        return is_turned_off(options, role) ? NULL : field_find(record, str_from(given_name(options, role)));
    if (role == ROLE_END && options->time_column != NULL)
        found = find_matching_end(record, options->time_column);
    for (const Str *name = ROLES[role].names; found == NULL && name->size > 0; name++)
        found = find_member(record, *name);
    for (const Str *name = ROLES[role].names;
         found == NULL && role >= ROLE_CALL && role <= ROLE_REASON && name->size > 0; name++)
        found = find_dotted(record, *name);
    /* Prodigy's _session_id and _timestamp are the annotator's. */
    if (found != NULL && role >= ROLE_CALL && str_starts_with(found->key, "_") &&
        json_member(record, "_input_hash") != NULL)
        return NULL;
    /* doccano once had `data` for it. */
    const Json *data = found == NULL && role == ROLE_TEXT ? json_member(record, "data") : NULL;
    if (data != NULL && data->kind == JSON_STRING && json_member(record, "id") != NULL &&
        json_member(record, "label") != NULL)
        return data;
    /* In a call log, `tokens` may well be a count. */
    const bool is_count = found != NULL && role == ROLE_TEXT && !options->labelled &&
                          found->kind != JSON_ARRAY && names_match(found->key, STR("tokens"));
    return is_count ? NULL : found;
}

bool name_may_place_turn(const ReadOptions *options, Str name) {
    for (Role role = ROLE_CALL; role <= ROLE_TIME; role++) {
        if (given_name(options, role) != NULL && !is_turned_off(options, role))
            return true;
        for (const Str *usual = ROLES[role].names; given_name(options, role) == NULL && usual->size > 0;
             usual++)
            if (may_match(name, *usual) && names_match(name, *usual))
                return true;
    }
    for (size_t i = 0; i < name.size; i++)
        if (!ascii_is_letter(name.data[i]) && !ascii_is_digit(name.data[i]) &&
            str_find(STR(" _-"), name.data[i]) == STR(" _-").size)
            return true;
    return names_match(name, STR("columns"));
}

static bool is_exported(const Json *record) {
    for (Str rest = STR("confidence columns status file line slots"), name; str_next_word(&rest, &name);)
        if (find_member(record, name) == NULL)
            return false;
    return true;
}

static Role roles_wanted(const ReadOptions *options) {
    return !options->labelled ? ROLE_INTENT : options->slots_column != NULL ? ROLE_TAGS : ROLE_COUNT;
}

Roles roles_find(const ReadOptions *options, const Json *record) {
    Roles roles = {.exported = is_exported(record)};
    for (Role role = 0; role < roles_wanted(options); role++) {
        roles.fields[role] = role_find(options, record, role);
        for (Role earlier = 0; earlier < role && given_name(options, role) == NULL; earlier++)
            if (roles.fields[earlier] == roles.fields[role])
                roles.fields[role] = NULL;
    }
    return roles;
}

/* Whether the shape has that name at `*place`. If not, the name replaces all from there on. */
static bool note_name(Buffer *shape, size_t *place, int kind, Str name) {
    const uint64_t head = (uint64_t)name.size << 8 | (uint64_t)kind;
    const size_t start = *place;
    *place += sizeof head + name.size;
    if (*place <= shape->count && memcmp(shape->items + start, &head, sizeof head) == 0 &&
        str_equal((Str){shape->items + start + sizeof head, name.size}, name))
        return true;
    shape->count = start;
    buffer_append(shape, STR_OF(head));
    buffer_append(shape, name);
    return false;
}

static bool note_shape(Buffer *shape, const ReadOptions *options, const Json *record) {
    size_t place = 0;
    bool same = note_name(shape, &place, options->text_column != NULL, str_from(options->text_column));
    for (const Json *field = record->child; field != NULL; field = field->next)
        same &= note_name(shape, &place, (int)field->kind, field->key);
    same &= place == shape->count;
    shape->count = place;
    return same;
}

static bool names_a_path(const ReadOptions *options) {
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (given_name(options, role) != NULL && strchr(given_name(options, role), '.') != NULL)
            return true;
    return false;
}

Roles roles_recall(RoleMemo *memo, const ReadOptions *options, const Json *record) {
    if (names_a_path(options))
        return roles_find(options, record);
    const bool is_known = note_shape(&memo->shape, options, record);
    Roles roles = is_known ? (Roles){.exported = memo->exported} : roles_find(options, record);
    for (Role role = 0; !is_known && role < ROLE_COUNT; role++)
        memo->places[role] = NONE;
    memo->exported = roles.exported;
    int place = 0;
    for (const Json *field = record->child; field != NULL; field = field->next, place++)
        for (Role role = 0; role < ROLE_COUNT; role++)
            if (is_known ? memo->places[role] == place : roles.fields[role] == field) {
                memo->places[role] = place;
                roles.fields[role] = field;
            }
    return roles;
}

/* A list stands for its first item. */
static void list_names(Buffer *names, const Json *record, Str prefix, Arena *arena) {
    for (const Json *field = record->child; field != NULL && names->count < 600; field = field->next) {
        const Json *inner = json_first(field) != NULL ? field->child : field;
        const Str name = arena_printf(arena, "%.*s%.*s", STR_BRIEF(prefix), STR_BRIEF(field->key));
        if (inner->kind == JSON_OBJECT && inner->child != NULL)
            list_names(names, inner, arena_printf(arena, "%s.", name.data), arena);
        else
            buffer_printf(names, "%s\"%s\"", names->count > 0 ? ", " : "", name.data);
    }
}

bool fields_fail_missing(const ReadOptions *options, const Json *record, Str name, const char *option,
                         Error *error) {
    Buffer names = {0};
    Arena arena = {0};
    if (options->confidential)
        buffer_append(&names, STR("not shown with --redact"));
    else
        list_names(&names, record, STR(""), &arena);
    error_set(error, STATUS_FAILED,
              "there is no column \"%.*s\"; name the right one with %s. The columns are: %s", STR_BRIEF(name),
              option, buffer_terminated(&names));
    VECTOR_FREE(names);
    arena_free(&arena);
    return false;
}

bool roles_check(const Roles *roles, const ReadOptions *options, const Json *record, Error *error) {
    for (Role role = 0; role < roles_wanted(options); role++) {
        const char *name = given_name(options, role);
        const bool found =
            role == ROLE_TEXT ? field_is_text(roles->fields[role]) : roles->fields[role] != NULL;
        if (!found && (name != NULL || role == ROLE_TEXT) && !may_be_missing(roles, options, role))
            return fields_fail_missing(options, record, str_from(name != NULL ? name : "text"),
                                       ROLES[role].option, error);
    }
    return true;
}
