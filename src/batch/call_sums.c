/* What a call's rows say of it, as the columns of SET_CALL. */
#include "base/json_writer.h"
#include "batch/calls.h"
#include "batch/carried.h"
#include "batch/labels.h"

static void sum_up_times(Batch *batch, Range call, int first) {
    double date = NAN;
    double start = NAN;
    double end = NAN;
    for (int row = call.start; row < call.end; row++) {
        date = fmin(date, batch_real(batch, COLUMN_DATE, row));
        start = fmin(start, batch_real(batch, COLUMN_TIME, row));
        end = fmax(end, fmax(batch_real(batch, COLUMN_TIME, row), batch_real(batch, COLUMN_END, row)));
    }
    batch_set_real(batch, COLUMN_CALL_START, first, date);
    batch_set_real(batch, COLUMN_CALL_SECONDS, first, round(1000 * (end - start)) / 1000);
}

static void set_object(Batch *batch, Column column, int row, const Json *object) {
    Buffer text = {0};
    if (object->child != NULL)
        json_write(&text, object);
    batch_set_text(batch, column, row, buffer_str(&text));
    VECTOR_FREE(text);
}

static bool are_equal(const Json *a, const Json *b) {
    if (a->kind != b->kind || !str_equal(a->text, b->text))
        return false;
    for (a = a->child, b = b->child; a != NULL && b != NULL; a = a->next, b = b->next)
        if (!str_equal(a->key, b->key) || !are_equal(a, b))
            return false;
    return a == b;
}

/* Turns mostly have the same fields in the same order, so the search starts after the last find. */
static void keep_shared(Json *shared, const Json *fields) {
    const Json *first = json_first_member(fields);
    const Json *hint = first;
    for (Json **link = &shared->child; *link != NULL;) {
        const Json *field = hint != NULL && str_equal(hint->key, (*link)->key) ? hint : first;
        while (field != NULL && !str_equal(field->key, (*link)->key))
            field = field->next;
        hint = field != NULL ? field->next : hint;
        if (field != NULL && are_equal(field, *link))
            link = &(*link)->next;
        else
            *link = (*link)->next;
    }
}

static void sum_up_columns(Batch *batch, Range call, int first, Arena *arena) {
    const Json *fields = batch_fields(batch, first, arena);
    uint64_t roles = (uint64_t)batch_integer(batch, COLUMN_ROLE_FIELDS, first);
    JsonMaker shared = json_make(arena, JSON_OBJECT);
    for (const Json *field = json_first_member(fields); field != NULL; field = field->next, roles >>= 1)
        if ((roles & 1) == 0)
            json_add(&shared, field->key, field);
    for (int row = call.start; row < call.end && shared.root->child != NULL; row++)
        if (row != first && !batch_is_rejected(batch, row))
            keep_shared(shared.root, batch_fields(batch, row, arena));
    set_object(batch, COLUMN_CALL_CARRIED, first, shared.root);
}

static void sum_up_intents(Batch *batch, Range call, int first, Arena *arena) {
    int32_t *intents = ARENA_ARRAY(arena, int32_t, call.end - call.start);
    size_t count = 0;
    for (int row = call.start; row < call.end; row++) {
        size_t place = 0;
        for (intents[count] = batch_number(batch, COLUMN_INTENT, row); intents[place] != intents[count];)
            place++;
        count += place == count && intents[count] != NONE && !batch_is_context(batch, row);
    }
    batch_set_list(batch, COLUMN_CALL_INTENTS, first, intents, count);
}

static void sum_up_slots(Batch *batch, Range call, int first, Arena *arena) {
    Dict labels = {0};
    Dict pairs = {0};
    VECTOR(JsonMaker) lists = {0}; /* by label */
    for (int row = call.start; row < call.end; row++) {
        SpanCursor cursor = {.text = batch_text(batch, COLUMN_TEXT, row)};
        Str values = batch_text(batch, COLUMN_SLOT_VALUES, row);
        for (int i = 0; i < batch_span_count(batch, SET_PREDICTED, row) && !batch_is_context(batch, row);
             i++) {
            const Span span = batch_span(batch, SET_PREDICTED, row, i);
            const Str text = span_cursor_take(&cursor, span.start, span.end);
            const Str given = slot_values_next(&values);
            const Str value = given.size > 0 ? given : text;
            const int label = dict_add(&labels, span.label);
            const uint64_t pair = str_hash(value, (uint64_t)label);
            const int known = dict_count(&pairs);
            if (label == (int)lists.count)
                VECTOR_PUSH(lists, json_make(arena, JSON_ARRAY));
            if (dict_add(&pairs, STR_OF(pair)) == known)
                json_add_text(&lists.items[label], "", JSON_STRING, value);
        }
    }
    JsonMaker slots = json_make(arena, JSON_OBJECT);
    for (int label = 0; (size_t)label < lists.count; label++)
        json_add(&slots, dict_key(&labels, label), lists.items[label].root);
    set_object(batch, COLUMN_CALL_SLOTS, first, slots.root);
    VECTOR_FREE(lists);
    dict_free(&labels);
    dict_free(&pairs);
}

void batch_sum_up_call(Batch *batch, Range call, Arena *scratch) {
    const int first = batch_first_chosen(batch, call);
    batch_set_text(batch, COLUMN_CALL_NAME, first,
                   batch_text(batch, batch_in_call(batch, first) ? COLUMN_CALL : COLUMN_ID, first));
    batch_set_integer(batch, COLUMN_CALL_FILE, first, batch_integer(batch, COLUMN_FILE, first));
    batch_set_integer(batch, COLUMN_CALL_LINE, first, batch_integer(batch, COLUMN_LINE, first));
    batch_set_integer(batch, COLUMN_CALL_TURNS, first, call.end - call.start);
    sum_up_times(batch, call, first);
    sum_up_columns(batch, call, first, scratch);
    sum_up_intents(batch, call, first, scratch);
    sum_up_slots(batch, call, first, scratch);
}
