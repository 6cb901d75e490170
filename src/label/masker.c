#include "label/masker.h"

#include <math.h>

#include "batch/carried.h"
#include "batch/labels.h"
#include "values/sensitive.h"

struct Masker {
    const Redaction *redaction;
    Matcher *matcher; /* NULL without rules */
    Sensitive sensitive;
    Text text;           /* the string at hand */
    VECTOR(bool) hidden; /* by its code point */
    Dict secrets;        /* the words masked in this row's text, folded */
    Buffer masked, values;
    Arena arena; /* for one row */
    Batch masks; /* takes the columns that are rewritten */
};

Masker *masker_create(const Redaction *redaction) {
    Masker *masker = NEW(Masker);
    masker->redaction = redaction;
    masker->matcher = redaction->rules != NULL ? matcher_create(redaction->rules) : NULL;
    return masker;
}

void masker_destroy(Masker *masker) {
    if (masker == NULL)
        return;
    matcher_destroy(masker->matcher);
    sensitive_free(&masker->sensitive);
    text_free(&masker->text);
    dict_free(&masker->secrets);
    VECTOR_FREE(masker->hidden);
    VECTOR_FREE(masker->masked);
    VECTOR_FREE(masker->values);
    arena_free(&masker->arena);
    batch_free(&masker->masks);
    free(masker);
}

static void start_string(Masker *masker, Str string) {
    text_set(&masker->text, string);
    VECTOR_ZERO(masker->hidden, utf8_length(string));
}

static void hide(Masker *masker, Range points) {
    memset(masker->hidden.items + points.start, true, (size_t)(points.end - points.start));
}

static void hide_all(Masker *masker) {
    hide(masker, (Range){0, (int)masker->hidden.count});
}

static bool hides_any(const Masker *masker, Range points) {
    return memchr(masker->hidden.items + points.start, true, (size_t)(points.end - points.start)) != NULL;
}

/* Where a rule gave up, nothing says what is safe. */
static void hide_findings(Masker *masker, bool is_turn) {
    const Text *text = &masker->text;
    sensitive_find(&masker->sensitive, text, is_turn);
    for (size_t i = 0; i < masker->sensitive.found.count; i++)
        hide(masker, text_origin_of_tokens(text, masker->sensitive.found.items[i]));
    if (masker->matcher == NULL || text_length(text) == 0)
        return;
    const Matches *matches = matcher_run(masker->matcher, text);
    for (size_t i = 0; i < matches->hits.count; i++)
        hide(masker, text_origin_of_bytes(text, matches->hits.items[i].bytes));
    for (size_t i = 0; i < matches->binding_hits.count; i++)
        hide(masker, text_origin_of_bytes(text, matches->binding_hits.items[i].bytes));
    if (matches->gave_up.count > 0)
        hide_all(masker);
}

static Range points_of(const Masker *masker, int token) {
    return text_origin_of_tokens(&masker->text, (Range){token, token + 1});
}

static void note_secrets(Masker *masker) {
    for (int token = 0; token < text_length(&masker->text); token++) {
        const Str word = text_key(&masker->text, token);
        if (hides_any(masker, points_of(masker, token)) &&
            unicode_class(utf8_next(word, &(size_t){0})) != CHARACTER_OTHER)
            dict_add(&masker->secrets, word);
    }
}

/* A number of one or two digits is an echo only beside a longer one, or `in_list`, such as one of words.
 * Otherwise it is more likely a channel or part of a time. */
static void hide_echoes(Masker *masker, bool in_list) {
    bool echoed = in_list;
    for (int short_ones = 0; short_ones <= echoed && dict_count(&masker->secrets) > 0; short_ones++)
        for (int token = 0; token < text_length(&masker->text); token++) {
            const Str word = text_key(&masker->text, token);
            if ((word.size <= 2 && ascii_is_digit(word.data[0])) == short_ones &&
                dict_find(&masker->secrets, word) != NONE) {
                hide(masker, points_of(masker, token));
                echoed = true;
            }
        }
}

/* Gives `string` itself if nothing is hidden. */
static Str finish_string(Masker *masker, Str string) {
    if (!hides_any(masker, (Range){0, (int)masker->hidden.count}))
        return string;
    masker->masked.count = 0;
    for (size_t point = 0, start = 0, end = 0; start < string.size; point++, start = end) {
        utf8_next(string, &end);
        buffer_append(&masker->masked, masker->hidden.items[point] ? (Str){&(char){MASK_CHARACTER}, 1}
                                                                   : str_slice(string, start, end));
    }
    return arena_str(&masker->arena, buffer_str(&masker->masked));
}

static void keep_values_outside_masks(Masker *masker, const Batch *batch, int row) {
    Str rest = batch_text(batch, COLUMN_SLOT_VALUES, row);
    masker->values.count = 0;
    for (int i = 0; rest.size > 0; i++) {
        const Span span = batch_span(batch, SET_PREDICTED, row, i);
        const Str value = slot_values_next(&rest);
        if (!hides_any(masker, (Range){span.start, span.end}))
            buffer_append(&masker->values, value);
        buffer_push(&masker->values, '\n');
    }
    batch_set_slot_values(&masker->masks, row, buffer_str(&masker->values));
}

static bool is_named(const Masker *masker, Str label) {
    const StrVector *slots = masker->redaction->slots;
    for (size_t i = 0; i < slots->count; i++)
        if (label_stands_for(slots->items[i], label))
            return true;
    return false;
}

/* The words of a named slot are masked wherever they recur. An exact confidence would serve as a hash of
 * the original text to anyone with the model. */
static void mask_text(Masker *masker, Batch *batch, int row) {
    const Str text = batch_text(batch, COLUMN_TEXT, row);
    start_string(masker, text);
    for (int i = 0; i < batch_span_count(batch, SET_PREDICTED, row); i++) {
        const Span span = batch_span(batch, SET_PREDICTED, row, i);
        if (is_named(masker, span.label))
            hide(masker, (Range){span.start, span.end});
    }
    if (masker->redaction->slots->count > 0) {
        note_secrets(masker);
        hide_echoes(masker, false);
        if (batch_list(batch, COLUMN_GAVE_UP, row).count > 0)
            hide_all(masker);
    }
    hide_findings(masker, true);
    batch_set_text(&masker->masks, COLUMN_TEXT, row, finish_string(masker, text));
    keep_values_outside_masks(masker, batch, row);
    if (!hides_any(masker, (Range){0, (int)masker->hidden.count}))
        return;
    note_secrets(masker);
    const float confidence = (float)batch_real(batch, COLUMN_CONFIDENCE, row);
    batch_set_real(batch, COLUMN_CONFIDENCE, row, floorf(100 * confidence) / 100);
}

typedef enum { AS_KEY, AS_VALUE, AS_ITEM } Place;

static Str mask_string(Masker *masker, Str string, Place place) {
    if (string.size == 0)
        return string;
    start_string(masker, string);
    hide_findings(masker, false);
    if (place != AS_KEY)
        hide_echoes(masker, place == AS_ITEM);
    return finish_string(masker, string);
}

static bool is_kept(const Masker *masker, Str column) {
    const StrVector *kept = masker->redaction->kept;
    for (size_t i = 0; i < kept->count; i++)
        if (str_equal_caseless(kept->items[i], column))
            return true;
    return false;
}

/* A score or a time in seconds, whose many decimals would pass for an account's digits. */
static bool is_measurement(const Masker *masker, const Json *value) {
    const size_t point = str_find(value->text, '.');
    return value->kind == JSON_NUMBER && point <= 5 && point + 4 < value->text.size &&
           str_count(value->text, 'e') + str_count(value->text, 'E') == 0 &&
           dict_find(&masker->secrets, str_after(value->text, point + 1)) == NONE;
}

/* A masked number becomes a string. */
static const Json *mask_json(Masker *masker, const Json *value, int depth) {
    JsonMaker copy = json_make(&masker->arena, value->kind);
    for (const Json *child = value->child; child != NULL; child = child->next)
        if (depth == 0 && is_kept(masker, child->key))
            json_add(&copy, child->key, child);
        else
            json_add(&copy, mask_string(masker, child->key, AS_KEY), mask_json(masker, child, depth + 1));
    copy.root->text = value->text;
    if ((value->kind == JSON_STRING || value->kind == JSON_NUMBER) && !is_measurement(masker, value))
        copy.root->text = mask_string(masker, value->text, depth > 1 ? AS_ITEM : AS_VALUE);
    if (copy.root->text.data != value->text.data)
        copy.root->kind = JSON_STRING;
    return copy.root;
}

static void mask_columns(Masker *masker, Batch *batch, int row) {
    const Str id = batch_text(batch, COLUMN_ID, row);
    const Json *fields = batch_fields(batch, row, &masker->arena);
    batch_set_text(&masker->masks, COLUMN_ID, row,
                   is_kept(masker, STR("id")) ? id : mask_string(masker, id, AS_VALUE));
    if (fields != NULL)
        batch_set_pointer(&masker->masks, COLUMN_FIELDS, row,
                          json_copy(&batch->arena, mask_json(masker, fields, 0), NULL));
}

/* It has no slots to go by, and escapes may disguise its text, so only its place and reason are kept. */
static void mask_rejected(Masker *masker, const Batch *batch, int row) {
    const Str text = batch_text(batch, COLUMN_TEXT, row);
    start_string(masker, text);
    hide_all(masker);
    batch_set_text(&masker->masks, COLUMN_TEXT, row, finish_string(masker, text));

    const Str reason = batch_text(batch, COLUMN_FAULT, row);
    const size_t opening = str_find(reason, '"');
    const size_t closing = str_count(reason, '"') > 1
                               ? (size_t)((const char *)memrchr(reason.data, '"', reason.size) - reason.data)
                               : reason.size;
    start_string(masker, reason);
    hide_findings(masker, false);
    if (opening < closing)
        hide(masker, (Range){utf8_length(str_slice(reason, 0, opening + 1)),
                             utf8_length(str_slice(reason, 0, closing))});
    batch_set_text(&masker->masks, COLUMN_FAULT, row, finish_string(masker, reason));
}

void masker_run(Masker *masker, Batch *batch) {
    static const Column REWRITTEN[] = {COLUMN_TEXT,   COLUMN_ID,          COLUMN_FAULT, COLUMN_CARRIED,
                                       COLUMN_FIELDS, COLUMN_SLOT_VALUES, COLUMN_CALL,  COLUMN_SPEAKER};
    batch_clear(&masker->masks);
    for (int row = 0; row < batch->rows; row++) {
        batch_add_row(&masker->masks);
        arena_reset(&masker->arena);
        if (dict_count(&masker->secrets) > 0)
            dict_clear(&masker->secrets);
        if (batch_is_rejected(batch, row)) {
            mask_rejected(masker, batch, row);
        } else {
            mask_text(masker, batch, row);
            mask_columns(masker, batch, row);
        }
        batch_set_text(&masker->masks, COLUMN_CALL, row,
                       mask_string(masker, batch_text(batch, COLUMN_CALL, row), AS_KEY));
        batch_set_text(&masker->masks, COLUMN_SPEAKER, row,
                       mask_string(masker, batch_text(batch, COLUMN_SPEAKER, row), AS_VALUE));
    }
    for (size_t i = 0; i < COUNT_OF(REWRITTEN); i++)
        batch_swap_column(batch, &masker->masks, REWRITTEN[i]);
}
