#include "read/labels.h"

#include "read/label_studio.h"
#include "read/spans.h"
#include "read/utf16.h"

bool labels_were_declined(const Json *record) {
    const Str answer = json_text(json_member(record, "answer"));
    const Json *annotation = json_member(record, "annotation_id"); /* of Label Studio */
    return str_is(answer, "reject") || str_is(answer, "ignore") ||
           (annotation != NULL && annotation->text.size == 0 && json_member(record, "annotator") != NULL);
}

static bool has_numbers(const Json *list) {
    const Json *first = json_first(list);
    return first != NULL && (first->kind == JSON_NUMBER || first->kind == JSON_BOOLEAN);
}

static bool has_spans(const Json *list) {
    const Json *first = json_first(list);
    return first != NULL && first->child != NULL;
}

typedef struct {
    int count, certain, prefixed;
    int repeats; /* the same as the one before */
    int echoes;  /* the same as the text's word in that place */
} TagTally;

static TagTally tally_tags(Str tags, Str text) {
    TagTally tally = {0};
    Str last = STR("");
    for (Str tag, word; str_next_word(&tags, &tag); last = tag) {
        tally.count++;
        tally.certain += tag_is_certain(tag);
        tally.prefixed += tag_is_prefixed(tag);
        tally.repeats += str_equal(tag, last);
        tally.echoes += str_next_word(&text, &word) && str_equal_caseless(tag, word);
    }
    return tally;
}

static TagTally tally_field(Reader *reader, const Json *field) {
    return tally_tags(field_is_text(field) ? field_text(field, ' ', &reader->arena) : STR(""), reader->text);
}

static void read_spans(Reader *reader, const Json *record, const Json *list) {
    spans_from_json(reader, list);
    utf16_recount_spans(reader, record, list);
}

/* spaCy puts spans in groups, of which the first that has any counts. */
static const Json *choose_group(const Json *slots) {
    static const Json NO_SPANS = {.kind = JSON_ARRAY};
    for (const Json *group = slots->child; slots->kind == JSON_OBJECT && group != NULL; group = group->next)
        if (group->kind != JSON_ARRAY || group->child != NULL)
            return has_spans(group) ? group : slots;
    return slots->kind == JSON_OBJECT ? &NO_SPANS : slots;
}

/* A text with markup, which may have no slots to mark; or a tag for each word or token; or spans. */
static void read_slots(Reader *reader, const Json *record, const Json *slots) {
    slots = choose_group(slots);
    const Str text = field_is_text(slots) ? field_text(slots, ' ', &reader->arena) : STR("");
    const TagTally tally = tally_tags(text, reader->text);
    reader->met_tags |= tally.certain > 0;
    if (has_numbers(slots))
        reader_reject(reader,
                      "the labels are numbers; write them as names, like \"refund\", or O and B-city");
    else if (!field_is_text(slots))
        read_spans(reader, record, slots);
    else if (tally.count == 0)
        reader->slots_known = slots->kind != JSON_NULL;
    else if (slots->kind == JSON_STRING && str_find(text, '[') < text.size)
        spans_from_annotation(reader, text);
    else if (slots->kind == JSON_STRING && 2 * tally.echoes > tally.count && 2 * tally.certain < tally.count)
        reader->slots_known = true;
    else
        spans_from_tokens(
            reader,
            field_unpack(json_member(record, json_member(record, "words") != NULL ? "words" : "tokens"),
                         &reader->arena),
            text);
}

/* spaCy scores every class. NULL if this is no such object. */
static const Json *classes_that_hold(Arena *arena, const Json *scores) {
    JsonMaker classes = json_make(arena, JSON_ARRAY);
    for (const Json *member = scores->child; member != NULL; member = member->next) {
        double score = str_is(member->text, "true");
        if (member->kind != JSON_BOOLEAN && !str_to_number(member->text, &score))
            return NULL;
        json_add(&classes, STR(""), score >= 0.5 ? json_of(arena, JSON_STRING, member->key) : NULL);
    }
    return classes.root;
}

/* Label Studio lists the paths through a taxonomy, whose ends are the classes. Early doccano lists objects.
 */
static const Json *name_listed(Arena *arena, const Json *list) {
    const Json *paths = json_member(json_first(list), "taxonomy");
    JsonMaker names = json_make(arena, JSON_ARRAY);
    if (paths != NULL)
        return label_studio_leaves(arena, paths);
    JSON_EACH(item, list) {
        if (json_member(item, "label") == NULL)
            return list;
        json_add_text(&names, "", JSON_STRING, json_member(item, "label")->text);
    }
    return names.root;
}

/* A Rasa parse result has the name inside an object, and Label Studio has several choices there. */
static void read_intent(Reader *reader, const Json *intent) {
    if (intent != NULL && intent->kind == JSON_OBJECT) {
        const Json *inner = json_member(intent, json_member(intent, "name") != NULL ? "name" : "choices");
        inner = inner != NULL ? inner : classes_that_hold(&reader->arena, intent);
        intent = inner != NULL ? inner : intent;
    }
    intent = has_spans(intent) ? name_listed(&reader->arena, intent) : intent;
    if (intent == NULL || field_is_text(intent))
        reader->intent = field_text(intent, '#', &reader->arena);
    else if (has_numbers(intent))
        reader_reject(reader, "the labels are a list of numbers, but must be names, like \"refund\"; replace "
                              "each 1 or code by its class's name");
    else
        reader_reject(reader, "the intent is not a name; name the right field with --intent-column");
}

/* Of Label Studio. */
static bool is_short_form(const Json *record) {
    return json_member(record, "annotation_id") != NULL;
}

static bool is_labelled_span(const Json *item) {
    return (json_member(item, "labels") != NULL || json_member(item, "label") != NULL) &&
           (json_member(item, "start") != NULL || json_member(item, "start_offset") != NULL);
}

/* doccano keeps spans under `label`, and other tools under whatever the project calls them. */
static const Json *find_unnamed_spans(Reader *reader, const Json *record) {
    for (const Json *field = record->child; field != NULL; field = field->next) {
        const bool is_label = names_match(field->key, STR("label"));
        const Json *list = is_label || is_short_form(record) ? field_unpack(field, &reader->arena) : field;
        if (is_label && list->kind == JSON_STRING && str_starts_with(list->text, "[{"))
            return list; /* damaged, and so to be rejected */
        if (has_spans(list) && json_member(list->child, "taxonomy") == NULL &&
            (is_label ||
             (is_labelled_span(list->child) && !name_is_among(field->key, "predictions tokens words"))))
            return list;
    }
    return NULL;
}

/* The short form has a task's data, its id, and then what each control gave, under the project's names. */
static const Json *find_unnamed_choice(Reader *reader, const Json *record) {
    const Json *text = role_find(&reader->options, record, ROLE_TEXT);
    const Json *annotator = json_member(record, "annotator");
    const Json *field = text;
    while (field != NULL && field != annotator && !str_is(field->key, "id"))
        field = field->next;
    const Json *end = field;
    while (end != NULL && end != annotator)
        end = end->next;
    for (field = end != NULL && field != end ? field->next : end; field != end; field = field->next)
        if (field->kind == JSON_STRING && field->text.size > 0 &&
            field_unpack(field, &reader->arena) == field)
            return field;
    for (field = record->child; field != NULL; field = field->next) {
        const Json *value = field_unpack(field, &reader->arena);
        if (json_member(value, "choices") != NULL || json_member(json_first(value), "taxonomy") != NULL)
            return value;
    }
    return NULL;
}

static const Json *find_other_intent(Reader *reader, const Json *record) {
    Str rest = STR("category cats intents intent_name intent_label");
    for (int pass = 0; pass <= is_short_form(record); pass++, rest = STR("choice choices topic sentiment"))
        for (Str name; str_next_word(&rest, &name);)
            if (field_find(record, name) != NULL)
                return field_unpack(field_find(record, name), &reader->arena);
    const Json *annotations =
        json_member(record, "annotation_approver") != NULL ? json_member(record, "annotations") : NULL;
    if (has_spans(annotations) && !is_labelled_span(json_first(annotations)))
        return annotations;
    return is_short_form(record) ? find_unnamed_choice(reader, record) : NULL;
}

/* Prodigy's options may be known by number. */
static const Json *name_accepted(Arena *arena, const Json *record) {
    JsonMaker names = json_make(arena, JSON_ARRAY);
    JSON_EACH(accepted, json_member(record, "accept")) {
        const Json *option =
            accepted->kind == JSON_NUMBER ? json_first(json_member(record, "options")) : NULL;
        while (option != NULL && !str_equal(json_text(json_member(option, "id")), accepted->text))
            option = option->next;
        json_add(&names, STR(""),
                 json_member(option, "text") != NULL ? json_member(option, "text") : accepted);
    }
    names.root->key = STR("accept");
    return names.root;
}

/* Prodigy shows which pattern made it propose a class. */
static bool is_highlight(const Json *record, const Json *spans) {
    return json_member(json_first(spans), "pattern") != NULL &&
           (json_member(spans->child, "label") == NULL ||
            name_is_among(json_text(json_member(record, "_view_id")), "classification choice"));
}

static bool is_empty_list(const Json *field) {
    return field != NULL && field->kind == JSON_ARRAY && field->child == NULL;
}

/* `label` and `labels` each hold classes in some files, and tags in others. */
static bool has_classes(Reader *reader, const Json *field, const Roles *roles) {
    const TagTally tally = tally_field(reader, field);
    if (field->kind == JSON_OBJECT)
        return classes_that_hold(&reader->arena, field) != NULL;
    return names_match(roles->fields[ROLE_TAGS]->key, STR("labels")) &&
           !names_match(roles->fields[ROLE_TEXT]->key, STR("tokens")) && !reader->met_tags &&
           tally.count > 0 &&
           tally.certain + tally.repeats + tally.echoes * (field->kind == JSON_STRING) == 0 &&
           str_find(field->text, '[') == field->text.size;
}

static bool has_tags(Reader *reader, const Json *field) {
    const TagTally tally = tally_field(reader, json_first(field) != NULL ? field : NULL);
    return tally.count > 0 && tally.certain == tally.count && tally.count == words_count(reader->text) &&
           (tally.count > 1 || reader->met_tags);
}

void labels_read(Reader *reader, const Json *record, const Roles *roles) {
    const ReadOptions *options = &reader->options;
    const bool is_answer = str_is(json_text(json_member(record, "answer")), "accept");
    const Json *intent = field_unpack(roles->fields[ROLE_INTENT], &reader->arena);
    const Json *slots = field_unpack(
        roles->fields[roles->fields[ROLE_SLOTS] != NULL ? ROLE_SLOTS : ROLE_TAGS], &reader->arena);
    bool is_sparse = is_answer || reader->dialect == DIALECT_SPARSE;
    if ((is_answer || json_member(record, "options") != NULL) && options->intent_column == NULL &&
        json_first(json_member(record, "accept")) != NULL)
        intent = name_accepted(&reader->arena, record);
    if (is_empty_list(slots) && options->slots_column == NULL && str_is(slots->key, "ents") &&
        json_member(record, "spans") != NULL && json_member(record, "spans")->child != NULL)
        slots = json_member(record, "spans");
    if (is_answer && is_highlight(record, slots))
        slots = NULL;
    else if (slots == NULL && options->slots_column == NULL &&
             (slots = find_unnamed_spans(reader, record)) != NULL)
        is_sparse = true;
    if ((has_spans(intent) && json_member(intent->child, "taxonomy") == NULL) ||
        (intent != NULL && intent == slots) || has_tags(reader, intent)) {
        slots = slots != NULL ? slots : intent;
        intent = find_other_intent(reader, record);
    } else if ((intent == NULL || is_empty_list(intent) ||
                (intent->kind == JSON_STRING && intent->text.size == 0 && is_short_form(record))) &&
               options->intent_column == NULL && find_other_intent(reader, record) != NULL) {
        intent = find_other_intent(reader, record);
    } else if (intent == NULL && roles->fields[ROLE_SLOTS] == NULL && roles->fields[ROLE_TAGS] != NULL &&
               has_classes(reader, slots, roles)) {
        intent = slots;
        slots = NULL;
    }
    read_intent(reader, intent);
    reader_note_role(reader, ROLE_INTENT, is_empty_list(intent) ? NULL : intent);
    reader_note_role(reader, ROLE_REASON, reader->turn.reason.size > 0 ? roles->fields[ROLE_REASON] : NULL);
    reader_note_role(reader, ROLE_SLOTS,
                     roles->fields[ROLE_MARKUP] != NULL ? roles->fields[ROLE_MARKUP] : slots);
    if (json_text(roles->fields[ROLE_MARKUP]).size > 0)
        spans_from_annotation(reader, json_text(roles->fields[ROLE_MARKUP]));
    else if (slots != NULL)
        read_slots(reader, record, slots);
    else if (reader->dialect == DIALECT_RASA)
        spans_from_markup(reader, MARKUP_RASA);
    else if (options->slots_column == NULL && !is_sparse)
        spans_from_markup(reader, MARKUP_ANY);
    reader->omits_empty_slots |= is_sparse && reader->spans.count > 0 && !spans_are_unwanted(reader);
    if (reader->dialect == DIALECT_RASA) {
        reader->slots_known = true;
        reader->intent = intent_rejoin(reader, reader->intent, "+");
    }
}
