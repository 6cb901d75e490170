#include "read/label_studio.h"

#include "read/dialogue.h"
#include "read/fields.h"

/* The one marked as ground truth, else the last; never one that was skipped or turned down. Or NULL. */
static const Json *choose_annotation(const Json *annotations) {
    const Json *chosen = NULL;
    JSON_EACH(annotation, annotations) {
        if (str_is(json_text(json_member(annotation, "was_cancelled")), "true") ||
            str_is(json_text(field_find(annotation, STR("reviews.0.accepted"))), "false"))
            continue;
        chosen = annotation;
        if (str_is(json_text(json_member(annotation, "ground_truth")), "true"))
            break;
    }
    return chosen;
}

const Json *label_studio_leaves(Arena *arena, const Json *paths) {
    JsonMaker leaves = json_make(arena, JSON_ARRAY);
    JSON_EACH(path, paths)
        json_add(&leaves, STR(""), field_find(path, STR("-1")));
    return leaves.root;
}

/* Regions are slots. Each choice is a field with its control's name, and the first has the role if none is
 * named for it. */
static void add_results(JsonMaker *record, const Json *results, Role role) {
    JsonMaker slots = json_make(record->arena, JSON_ARRAY);
    const Json *first = NULL;
    JSON_EACH(result, results) {
        const Json *value = json_member(result, "value");
        const Json *choices = json_member(value, "taxonomy") != NULL
                                  ? label_studio_leaves(record->arena, json_member(value, "taxonomy"))
                                  : json_member(value, "choices");
        if (json_first(json_member(value, "labels")) != NULL || json_member(value, "hypertextlabels") != NULL)
            json_add(&slots, STR(""), value);
        if (json_first(choices) == NULL || json_member(value, "start") != NULL)
            continue;
        json_add(record, json_text(json_member(result, "from_name")), choices);
        first = first != NULL ? first : choices;
    }
    if (role_find(&(ReadOptions){0}, record->root, role) == NULL)
        json_add(record, role == ROLE_INTENT ? STR("intent") : STR("reason"), first);
    json_add(record, STR("slots"), slots.root->child != NULL ? slots.root : NULL);
}

/* A project may call its text anything. */
static const Json *find_task_text(const ReadOptions *options, const Json *task, const Json *data) {
    const Json *text = role_find(options, data, ROLE_TEXT);
    text = text == NULL && options->text_column != NULL ? role_find(options, task, ROLE_TEXT) : text;
    const bool is_alone =
        data->child != NULL && data->child->next == NULL && !str_is(data->child->key, "audio");
    return text == NULL && is_alone ? data->child : text;
}

/* What was typed for a recording, a piece for each region; or NULL. */
static const Json *find_typed_text(Arena *arena, const Json *results) {
    JsonMaker pieces = json_make(arena, JSON_ARRAY);
    JSON_EACH(result, results)
        JSON_EACH(piece, str_is(json_text(json_member(result, "type")), "textarea")
                             ? field_find(result, STR("value.text"))
                             : NULL)
            json_add(&pieces, STR(""), piece);
    return pieces.root->child != NULL ? pieces.root : NULL;
}

/* A region of a dialogue counts turns by `start` and `end`. One that covers a turn gives it an intent. */
static void add_regions(JsonMaker *record, const Json *results, int64_t turn, Str text) {
    JsonMaker slots = json_make(record->arena, JSON_ARRAY);
    JsonMaker intents = json_make(record->arena, JSON_ARRAY);
    JSON_EACH(result, results) {
        const Json *value = json_member(result, "value");
        const Json *label = json_first(json_member(value, "paragraphlabels"));
        int64_t first = 0;
        int64_t last = 0;
        if (label == NULL || !str_to_integer(json_text(json_member(value, "start")), &first) ||
            !str_to_integer(json_text(json_member(value, "end")), &last) || turn < first || turn > last)
            continue;
        if (first < last || str_equal(str_trim(json_text(json_member(value, "text"))), str_trim(text))) {
            json_add(&intents, STR(""), label);
            continue;
        }
        JsonMaker slot = json_make(record->arena, JSON_OBJECT);
        json_add(&slot, STR("label"), label);
        json_add(&slot, STR("start"), json_member(value, "startOffset"));
        json_add(&slot, STR("end"), json_member(value, "endOffset"));
        json_add(&slot, STR("text"), json_member(value, "text"));
        json_add(&slots, STR(""), slot.root);
    }
    json_add(record, STR("intent"), intents.root->child != NULL ? intents.root : NULL);
    json_add(record, STR("slots"), slots.root->child != NULL ? slots.root : NULL);
}

static const Json *find_dialogue(const ReadOptions *options, const Json *data) {
    for (const Json *list = data->child; list != NULL; list = list->next)
        if (json_first(list) != NULL && list->child->kind == JSON_OBJECT &&
            role_find(options, list->child, ROLE_TEXT) != NULL)
            return list;
    return NULL;
}

/* The task is a call, and a choice is its reason. */
static void add_dialogue(const Origin *origin, const Json *task, const Json *turns, const Json *results) {
    Reader *reader = origin->reader;
    JsonMaker choices = json_make(&reader->document, JSON_OBJECT);
    add_results(&choices, results, ROLE_REASON);
    JsonMaker call = json_make(&reader->document, JSON_OBJECT);
    const Json *reason = role_find(&reader->options, choices.root, ROLE_REASON);
    json_add(&call, reason != NULL ? reason->key : STR(""),
             json_first(reason) != NULL ? json_first(reason) : reason);
    const Json *inherited = origin_inherit(origin, json_member(task, "data"), NULL, call.root->child);
    const Str name = dialogue_id(task).size > 0 ? dialogue_id(task) : origin_name(origin);
    int64_t number = 0;
    JSON_EACH(turn, turns) {
        JsonMaker record = json_make(&reader->document, JSON_OBJECT);
        add_regions(&record, results, number++,
                    turn->kind == JSON_OBJECT ? json_text(role_find(&reader->options, turn, ROLE_TEXT))
                                              : STR(""));
        json_add(&record, STR("speaker"), turn->kind == JSON_OBJECT ? dialogue_speaker(turn) : NULL);
        *record.tail = turn->kind == JSON_OBJECT ? turn->child : NULL;
        origin_add(
            origin, turn,
            (Record){.value = record.root, .inherited = inherited, .call = name, .dialect = DIALECT_SPARSE});
    }
}

static void add_task(const Origin *origin, const Json *task, const Json *text, const Json *typed,
                     const Json *results) {
    Reader *reader = origin->reader;
    JsonMaker record = json_make(&reader->document, JSON_OBJECT);
    add_results(&record, results, ROLE_INTENT);
    json_add(&record, STR("text"), typed);
    for (const Json *field = task->child; field != NULL; field = field->next)
        if (field->kind != JSON_ARRAY)
            json_add(&record, field->key, field);
    origin_add(origin, task,
               (Record){.value = record.root,
                        .inherited = origin_inherit(origin, json_member(task, "data"), text, NULL),
                        .text_path = text != NULL
                                         ? arena_printf(&reader->document, "data.%s", text->key.data).data
                                         : reader->options.text_column,
                        .dialect = DIALECT_SPARSE});
}

static bool lists_results(const Json *list) {
    return list != NULL && list->kind == JSON_ARRAY &&
           (list->child == NULL || json_member(list->child, "result") != NULL);
}

/* An export has tasks with their annotations. Target storage has an annotation with its task. */
bool label_studio_add_records(const Origin *origin) {
    Reader *reader = origin->reader;
    const Json *document = origin->document;
    const bool is_stored =
        json_member(json_member(document, "task"), "data") != NULL && json_member(document, "result") != NULL;
    const Json *task = is_stored ? json_member(document, "task") : document;
    const Json *data = json_member(task, "data");
    const Json *annotations =
        is_stored
            ? &(Json){.kind = JSON_ARRAY, .child = json_copy(&reader->document, document, task)}
            : json_member(task, json_member(task, "completions") != NULL ? "completions" : "annotations");
    if (data == NULL || data->kind != JSON_OBJECT ||
        !lists_results(annotations != NULL ? annotations : json_member(task, "predictions")))
        return false;
    const Json *annotation = reader->options.labelled ? choose_annotation(annotations) : NULL;
    const Json *text = find_task_text(&reader->options, task, data);
    const Json *turns = field_is_text(text) ? NULL : find_dialogue(&reader->options, data);
    const Json *typed =
        text == NULL && json_member(data, "audio") != NULL
            ? find_typed_text(&reader->document, json_member(choose_annotation(annotations), "result"))
            : NULL;
    if (reader->options.labelled && annotation == NULL)
        reader->unanswered++;
    else if (turns != NULL)
        add_dialogue(origin, task, turns, json_member(annotation, "result"));
    else
        add_task(origin, task, text, typed, json_member(annotation, "result"));
    return true;
}
