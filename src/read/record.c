#include "read/record.h"

#include <inttypes.h>

#include "base/json_writer.h"
#include "read/spans.h"
#include "read/turn.h"
#include "read/where.h"
#include "read/yaml.h"

/* A list, such as one of words or of tags, is joined. */
static Str field_text(Reader *reader, const Json *field, char separator) {
    if (json_first(field) == NULL)
        return json_text(field);
    reader->scratch.count = 0;
    JSON_EACH(item, field) {
        buffer_append(&reader->scratch, item->text);
        if (item->next != NULL)
            buffer_push(&reader->scratch, separator);
    }
    return arena_str(&reader->arena, buffer_str(&reader->scratch));
}

/* A table's cell may hold a list or an object, as JSON or as Python prints it, which YAML reads. */
static const Json *unpack(Reader *reader, const Json *field) {
    const Str text = str_trim(json_text(field));
    JsonFault fault;
    if (!(str_starts_with(text, "[") && str_ends_with(text, "]")) && !str_starts_with(text, "{"))
        return field;
    const Json *value = json_parse(text, &reader->arena, &fault);
    if (value == NULL && str_search(text, "',") + str_search(text, "']") < 2 * text.size)
        value = json_first(yaml_parse(text, &reader->arena, &fault));
    return value != NULL ? value : field;
}

static void read_slots(Reader *reader, const Json *field) {
    const Json *slots = unpack(reader, field);
    const Str text = field_is_text(slots) ? field_text(reader, slots, ' ') : STR("");
    if (!field_is_text(slots))
        spans_from_json(reader, slots);
    else if (str_trim(text).size == 0)
        reader->slots_known = slots->kind != JSON_NULL;
    else if (slots->kind == JSON_STRING && str_find(text, '[') < text.size)
        spans_from_annotation(reader, text);
    else
        spans_from_tags(reader, text);
}

/* A Rasa parse result names its intent inside an object, and doccano keeps spans under `label`. */
static void read_labels(Reader *reader, const Roles *roles) {
    const Json *intent = unpack(reader, roles->fields[ROLE_INTENT]);
    const Json *slots = roles->fields[roles->fields[ROLE_SLOTS] != NULL ? ROLE_SLOTS : ROLE_TAGS];
    intent = json_member(intent, "name") != NULL ? json_member(intent, "name") : intent;
    if (intent == NULL || field_is_text(intent))
        reader->intent = field_text(reader, intent, '#');
    else if (slots == NULL && intent->kind == JSON_ARRAY)
        slots = intent;
    else
        reader_reject(reader, "the intent is not a name; name the right field with --intent-column");
    if (json_text(roles->fields[ROLE_MARKUP]).size > 0)
        spans_from_annotation(reader, roles->fields[ROLE_MARKUP]->text);
    else if (slots != NULL)
        read_slots(reader, slots);
    else if (reader->options.slots_column == NULL)
        spans_from_markup(reader, MARKUP_ANY);
}

/* The text is left out wherever it lies, so that a result holds it once. */
static const Json *carried_columns(Reader *reader, const Json *record, const Roles *roles) {
    const Json *text = roles->fields[ROLE_TEXT];
    JsonMaker columns = json_make(&reader->arena, JSON_OBJECT);
    for (const Json *field = record->child; field != NULL; field = field->next)
        if (field != text && field != roles->fields[ROLE_ID])
            json_add(&columns, field->key,
                     field->child != NULL ? json_copy(&reader->arena, field, text) : field);
    return columns.root->child != NULL ? columns.root : NULL;
}

/* An earlier result's row goes on with the columns that it came with. --where sees those, and also what
 * the result says of the row. */
static void unfold_exported(Reader *reader, const Json **record, const Json **columns) {
    JsonMaker both = json_make(&reader->arena, JSON_OBJECT);
    *columns = unpack(reader, field_find(*record, STR("columns")));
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
    /* A rejected row of a result is no example, and no fault of the training data either. */
    const bool unwanted = reader->fault.size > 0 ? reader->options.labelled : !is_selected(reader, record);
    reader->turn.context =
        unwanted && reader->fault.size == 0 && reader->turn.key != 0 && reader->options.whole_calls;
    reader->left_out = unwanted && !reader->turn.context;
    if (reader->left_out)
        return;
    if (!reader->options.labelled)
        reader->carried = carried_columns(reader, columns, roles);
    reader->id = field_text(reader, roles->fields[ROLE_ID], ' ');
    if (reader->turn.context) {
        reader->text = field_is_text(roles->fields[ROLE_TEXT])
                           ? field_text(reader, roles->fields[ROLE_TEXT], ' ')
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
        text = unpack(reader, text);
    reader->text = field_text(reader, text, ' ');
    if (reader->options.labelled)
        read_labels(reader, roles);
}

void reader_note_miss(Reader *reader, int64_t line, const Error *miss) {
    if (!reader->fit.missed)
        error_set(&reader->fit.first_miss, STATUS_FAILED, "%s:%" PRId64 ": %s", reader->path, line,
                  miss->message);
    reader->fit.missed = true;
}

/* An inherited `id` would give many rows one id, so it is renamed, like any name that the record has. */
static const Json *with_inherited(Reader *reader, const Record *record) {
    if (record->inherited == NULL)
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
    return all.root;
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
    const Roles roles = roles_find(&options, value);
    if (!reader->fit.fitted && !(reader->fit.fitted = roles_check(&roles, &options, value, &miss)))
        reader_note_miss(reader, record->line, &miss);
    if (!field_is_text(roles.fields[ROLE_TEXT])) {
        reader->scratch.count = 0;
        json_write(&reader->scratch, record->value);
        reader->text = arena_str(&reader->arena, buffer_str(&reader->scratch));
    }
    record_to_row(reader, value, &roles);
    if (record->dialect == DIALECT_RASA && options.labelled) {
        reader->slots_known = options.slots_column == NULL || reader->spans.count > 0;
        reader->intent = intent_rejoin(reader, reader->intent, "+");
    }
}
