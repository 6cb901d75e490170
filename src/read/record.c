#include "read/record.h"

#include <inttypes.h>

#include "base/json_writer.h"
#include "read/around.h"
#include "read/labels.h"
#include "read/turn.h"
#include "read/where.h"

/* Prodigy and spaCy list the text's tokens, each as an object. */
static bool is_token_list(const Json *record, const Json *field) {
    return json_first(field) != NULL && field->child->kind == JSON_OBJECT && str_is(field->key, "tokens") &&
           (json_member(record, "_input_hash") != NULL || json_member(record, "answer") != NULL ||
            json_member(record, "ents") != NULL);
}

/* The text is left out wherever it lies, so that a result holds it once. */
static const Json *carried_columns(Reader *reader, const Json *record, const Roles *roles) {
    const Json *text = roles->fields[ROLE_TEXT];
    JsonMaker columns = json_make(&reader->arena, JSON_OBJECT);
    for (const Json *field = record->child; field != NULL; field = field->next)
        if (field != text && field != roles->fields[ROLE_ID] && !is_token_list(record, field))
            json_add(&columns, field->key,
                     field->child != NULL ? json_copy(&reader->arena, field, text) : field);
    return columns.root->child != NULL ? columns.root : NULL;
}

/* An earlier result's row goes on with the columns that it came with. --where sees those, and also what
 * the result says of the row. */
static void unfold_exported(Reader *reader, const Json **record, const Json **columns) {
    JsonMaker both = json_make(&reader->arena, JSON_OBJECT);
    *columns = field_unpack(field_find(*record, STR("columns")), &reader->arena);
    *columns = (*columns)->kind == JSON_OBJECT ? *columns : json_make(&reader->arena, JSON_OBJECT).root;
    for (const Json *field = (*record)->child; field != NULL; field = field->next)
        json_add(&both, field->key, str_is(field->key, "columns") ? *columns : field);
    *both.tail = (*columns)->child;
    *record = both.root;
    if (str_is(json_text(json_member(*record, "status")), "rejected"))
        reader_reject(reader, "%.*s",
                      STR_ARGS(json_text(json_member(*record, "reason")).size > 0
                                   ? json_text(json_member(*record, "reason"))
                                   : STR("an earlier run rejected it")));
}

static bool is_selected(Reader *reader, const Json *record) {
    const bool selected = where_selects(reader, record);
    reader->fit.selected |= selected;
    reader->fit.excluded |= !selected;
    return selected;
}

void record_to_row(Reader *reader, const Json *record, const Roles *roles) {
    const Json *columns = record;
    if (roles->exported)
        unfold_exported(reader, &record, &columns);
    turn_read(reader, record, columns, roles);
    for (Role role = 0; reader->role_names != NULL && role < ROLE_INTENT; role++)
        reader_note_role(reader, (int)role, roles->fields[role]);
    /* A rejected row of a result is no example, and no fault of the training data either. */
    const bool declined = reader->options.labelled && labels_were_declined(record);
    const bool unwanted =
        reader->fault.size > 0 ? reader->options.labelled : !is_selected(reader, record) || declined;
    reader->unanswered += declined;
    reader->turn.context =
        unwanted && reader->fault.size == 0 && reader->turn.key != 0 && reader->options.whole_calls;
    reader->left_out = unwanted && !reader->turn.context;
    if (reader->left_out)
        return;
    if (!reader->options.labelled)
        reader->carried = carried_columns(reader, columns, roles);
    else if (reader->options.whole_calls && around_is_in(record))
        reader->carried = record; /* for dataset_load */
    reader->id = field_text(roles->fields[ROLE_ID], ' ', &reader->arena);
    if (reader->turn.context) {
        reader->text = field_is_text(roles->fields[ROLE_TEXT])
                           ? field_text(roles->fields[ROLE_TEXT], ' ', &reader->arena)
                           : STR("");
        return;
    }
    if (!field_is_text(roles->fields[ROLE_TEXT])) {
        reader_reject(reader, "the record has no text in \"%s\"; name the right field with --text-column",
                      reader->options.text_column != NULL ? reader->options.text_column : "text");
        return;
    }
    const Json *text = roles->fields[ROLE_TEXT];
    if (reader->options.labelled && text->kind == JSON_STRING && names_match(text->key, STR("tokens")))
        text = field_unpack(text, &reader->arena);
    reader->text = field_text(text, ' ', &reader->arena);
    if (reader->options.labelled)
        labels_read(reader, record, roles);
}

void reader_note_miss(Reader *reader, int64_t line, const Error *miss) {
    if (!reader->fit.missed)
        error_set(&reader->fit.first_miss, STATUS_FAILED, "%s:%" PRId64 ": %s", reader->path, line,
                  miss->message);
    reader->fit.missed = true;
}

/* An inherited `id` would give many rows one id, so it is renamed, like any name that the record has. */
static const Json *with_inherited(Reader *reader, const Record *record) {
    if (record->inherited == NULL && record->call.size == 0)
        return record->value;
    JsonMaker all = json_make(&reader->arena, JSON_OBJECT);
    for (const Json *field = record->value->child; field != NULL; field = field->next)
        json_add(&all, field->key, field);
    for (const Json *field = record->inherited; field != NULL; field = field->next) {
        const bool taken =
            names_match(field->key, STR("id")) || json_member(all.root, field->key.data) != NULL;
        json_add(&all, taken ? arena_printf(&reader->arena, "parent_%s", field->key.data) : field->key,
                 field);
    }
    if (record->call.size > 0 && role_find(&(ReadOptions){0}, all.root, ROLE_CALL) == NULL)
        json_add_text(&all, "call_id", JSON_STRING, reader_repair_aside(reader, record->call));
    return all.root;
}

/* A turn's own `start` comes before its call's `timestamp`. */
static void prefer_own_fields(Roles *roles, const ReadOptions *options, const Json *own, const Json *all) {
    for (Role role = ROLE_SPEAKER; role <= ROLE_TIME; role++) {
        bool is_inherited = roles->fields[role] != NULL;
        for (const Json *field = own->child, *copy = all->child; field != NULL && copy != NULL;
             field = field->next, copy = copy->next)
            is_inherited &= copy != roles->fields[role];
        const Json *found = is_inherited ? role_find(options, own, role) : NULL;
        for (const Json *field = own->child, *copy = all->child; field != NULL && copy != NULL;
             field = field->next, copy = copy->next)
            roles->fields[role] = field == found ? copy : roles->fields[role];
    }
}

void record_take(Reader *reader, const Record *record) {
    reader->first_line = record->line;
    reader->text = record->raw;
    reader->fault = record->reason;
    if (record->value == NULL)
        return;
    const Json *value = with_inherited(reader, record);
    ReadOptions options = reader->options;
    Error miss;
    options.text_column = record->text_path;
    Roles roles = roles_recall(&reader->role_memo, &options, value);
    if (record->inherited != NULL)
        prefer_own_fields(&roles, &options, record->value, value);
    if (!reader->fit.fitted && !(reader->fit.fitted = roles_check(&roles, &options, value, &miss)))
        reader_note_miss(reader, record->line, &miss);
    if (!field_is_text(roles.fields[ROLE_TEXT])) {
        reader->scratch.count = 0;
        json_write(&reader->scratch, record->value);
        reader->text = arena_str(&reader->arena, buffer_str(&reader->scratch));
    }
    reader->dialect = record->dialect;
    reader->in_milliseconds = record->in_milliseconds;
    record_to_row(reader, value, &roles);
}
