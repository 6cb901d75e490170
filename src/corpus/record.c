#include "corpus/record.h"

#include "corpus/spans.h"

static const struct {
    const char *names; /* the usual ones, best first */
    const char *option;
} ROLES[ROLE_COUNT] = {
    [ROLE_TEXT] = {"text utterance transcript transcription sentence", "--text-column"},
    [ROLE_ID] = {"id", "--id-column"},
    [ROLE_INTENT] = {"intent label category", "--intent-column"},
    [ROLE_SLOTS] = {"slots entities spans", NULL},
    [ROLE_TAGS] = {"tags slot_tags slot_labels slot-labels", NULL},
};

static const char *given_name(const ReadOptions *options, Role role) {
    return role == ROLE_TEXT     ? options->text_column
           : role == ROLE_ID     ? options->id_column
           : role == ROLE_INTENT ? options->intent_column
                                 : NULL;
}

/* The exact name if there is one, else the same letters in another case. */
static int find_field(const Json *record, Str name) {
    int found = NONE;
    int position = 0;
    for (const Json *field = record->child; field != NULL; field = field->next, position++) {
        if (str_equal(field->key, name))
            return position;
        if (found == NONE && str_equal_caseless(str_trim(field->key), name))
            found = position;
    }
    return found;
}

Roles roles_find(const ReadOptions *options, const Json *record) {
    Roles roles = {{NONE, NONE, NONE, NONE, NONE}};
    for (Role role = 0; role < (options->labelled ? ROLE_COUNT : ROLE_INTENT); role++) {
        if (given_name(options, role) != NULL)
            roles.fields[role] = find_field(record, str_from(given_name(options, role)));
        else
            for (Str rest = str_from(ROLES[role].names), name;
                 roles.fields[role] == NONE && str_next_word(&rest, &name);)
                roles.fields[role] = find_field(record, name);
    }
    return roles;
}

bool roles_check(const Roles *roles, const ReadOptions *options, const Json *record, Error *error) {
    for (Role role = 0; role < (options->labelled ? ROLE_COUNT : ROLE_INTENT); role++) {
        const char *name = given_name(options, role);
        if (roles->fields[role] != NONE || (name == NULL && role != ROLE_TEXT))
            continue;
        Buffer columns = {0};
        for (const Json *field = record->child; field != NULL && columns.count < 600; field = field->next)
            buffer_printf(&columns, "%s\"%.*s\"", columns.count > 0 ? ", " : "", STR_BRIEF(field->key));
        error_set(error, STATUS_FAILED,
                  "there is no column \"%s\"; name the right one with %s. The columns are: %s",
                  name != NULL ? name : "text", ROLES[role].option, buffer_terminated(&columns));
        VECTOR_FREE(columns);
        return false;
    }
    return true;
}

/* A list, such as one of words or of tags, is joined. */
static Str field_text(Reader *reader, const Json *field, char separator) {
    if (field == NULL || field->kind != JSON_ARRAY)
        return field != NULL ? field->text : STR("");
    reader->scratch.count = 0;
    for (const Json *item = field->child; item != NULL; item = item->next) {
        buffer_append(&reader->scratch, item->text);
        if (item->next != NULL)
            buffer_push(&reader->scratch, separator);
    }
    return arena_str(&reader->arena, buffer_str(&reader->scratch));
}

static void read_labels(Reader *reader, const Json *const fields[ROLE_COUNT], Row *row) {
    const Json *slots = fields[ROLE_SLOTS];
    Str fault;
    row->labels.intent = field_text(reader, fields[ROLE_INTENT], '#');
    if (slots != NULL && slots->kind == JSON_STRING && str_starts_with(str_trim(slots->text), "["))
        spans_from_json(reader, row, json_parse(slots->text, &reader->arena, &fault));
    else if (slots != NULL && slots->kind != JSON_STRING &&
             (slots->child == NULL || slots->child->kind != JSON_STRING))
        spans_from_json(reader, row, slots);
    else if (slots != NULL && str_trim(field_text(reader, slots, ' ')).size == 0)
        row->slots_known = true;
    else if (slots != NULL || fields[ROLE_TAGS] != NULL)
        spans_from_tags(reader, row, field_text(reader, slots != NULL ? slots : fields[ROLE_TAGS], ' '));
    else
        spans_from_markup(reader, row);
}

static void add_column(Buffer *columns, const Json *field) {
    buffer_push(columns, columns->count == 0 ? '{' : ',');
    buffer_append_json(columns, field->key);
    buffer_push(columns, ':');
    json_write(columns, field);
}

void record_to_row(Reader *reader, const Json *record, const Roles *roles, Row *row) {
    const Json *fields[ROLE_COUNT] = {0};
    Buffer *columns = &reader->scratch;
    int position = 0;
    columns->count = 0;
    for (const Json *field = record->child; field != NULL; field = field->next, position++) {
        for (Role role = 0; role < ROLE_COUNT; role++)
            fields[role] = roles->fields[role] == position ? field : fields[role];
        if (field != fields[ROLE_TEXT] && field != fields[ROLE_ID] && !reader->options.labelled)
            add_column(columns, field);
    }
    if (columns->count > 0) {
        buffer_push(columns, '}');
        row->columns = arena_str(&reader->arena, buffer_str(columns));
    }
    row->id = field_text(reader, fields[ROLE_ID], ' ');

    const Json *text = fields[ROLE_TEXT];
    bool is_text = text != NULL && text->kind != JSON_OBJECT;
    for (const Json *item = is_text ? text->child : NULL; item != NULL; item = item->next)
        is_text &= item->kind == JSON_STRING;
    if (!is_text) {
        reader_reject(reader, row,
                      "the record has no text in \"%s\"; name the right field with --text-column",
                      reader->options.text_column != NULL ? reader->options.text_column : "text");
        return;
    }
    row->text = field_text(reader, text, ' ');
    if (reader->options.labelled)
        read_labels(reader, fields, row);
}
