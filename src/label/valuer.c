#include "label/valuer.h"

#include "base/utf8.h"

static ValueContext calendar_of(const Valuer *valuer, const Batch *batch, int row) {
    const double date = batch_real(batch, COLUMN_DATE, row);
    if (isnan(date))
        return valuer->calendar;
    return (ValueContext){.has_now = true,
                          .now = (int64_t)floor(date) + batch_integer(batch, COLUMN_ZONE, row),
                          .day_first = valuer->calendar.day_first};
}

/* Goes through a row's spans in order. */
typedef struct {
    const Batch *batch;
    int row, count;
    SpanCursor cursor; /* at the end of the span before */
    bool has_text;
} CutSearch;

/* The span with the rest of the numbers and tokens that it cuts, in code points. Spans that share a number
 * part it on purpose, and stay as they are. */
static Range widen_span(Valuer *valuer, CutSearch *search, int index) {
    const Span span = batch_span(search->batch, SET_PREDICTED, search->row, index);
    const Range exact = {span.start, span.end};
    if (!search->has_text) {
        text_set(&valuer->text, search->cursor.text);
        phrases_set(&valuer->numbers, &valuer->text);
        search->has_text = true;
    }
    const Range tokens = text_tokens_in_origin(&valuer->text, exact);
    if (tokens.start >= tokens.end)
        return exact;
    const Range whole = text_origin_of_tokens(&valuer->text, phrases_widen(&valuer->numbers, tokens));
    const Range wide = {MIN(whole.start, exact.start), MAX(whole.end, exact.end)};
    const bool is_shared =
        wide.start < search->cursor.point ||
        (index + 1 < search->count &&
         batch_span(search->batch, SET_PREDICTED, search->row, index + 1).start < wide.end);
    return is_shared ? exact : wide;
}

/* Whether the parts spell the whole when they are set side by side, as dictated digits do. */
static bool is_dictated(Valuer *valuer, const Str parts[3], Str whole) {
    valuer->digits.count = 0;
    for (int i = 0; i < 3; i++) {
        text_set(&valuer->piece, parts[i]);
        phrases_set(&valuer->piece_phrases, &valuer->piece);
        buffer_append(&valuer->digits,
                      phrases_value(&valuer->piece_phrases, VALUE_UNTYPED, &valuer->calendar).text);
    }
    return str_equal(buffer_str(&valuer->digits), whole);
}

/* `value` is the answer to `question`, which is about the span's own words. */
static bool is_cut_short(Valuer *valuer, CutSearch *search, int index, ValueQuestion question, Str value) {
    const Span span = batch_span(search->batch, SET_PREDICTED, search->row, index);
    const Range wide = widen_span(valuer, search, index);
    if (wide.start == span.start && wide.end == span.end)
        return false;
    SpanCursor cursor = search->cursor;
    Str parts[3];
    parts[0] = span_cursor_take(&cursor, wide.start, span.start);
    parts[1] = span_cursor_take(&cursor, span.start, span.end);
    parts[2] = span_cursor_take(&cursor, span.end, wide.end);
    question.words = (Str){parts[0].data, parts[0].size + parts[1].size + parts[2].size};
    const Str whole = value_finder_answer(&valuer->finder, valuer->values, &question).text;
    return whole.size > 0 && !str_equal(whole, value) && !is_dictated(valuer, parts, whole);
}

void valuer_run(Valuer *valuer, Batch *batch, int row, bool may_cut) {
    const Str text = batch_text(batch, COLUMN_TEXT, row);
    const ValueContext calendar = calendar_of(valuer, batch, row);
    CutSearch search = {batch, row, batch_span_count(batch, SET_PREDICTED, row),
                        .cursor = {.text = text, .ascii = utf8_is_ascii(text)}};
    valuer->texts.count = valuer->currencies.count = 0;
    for (int i = 0; i < search.count; i++) {
        const Span span = batch_span(batch, SET_PREDICTED, row, i);
        SpanCursor after = search.cursor;
        const ValueQuestion question = {span.label, span_cursor_take(&after, span.start, span.end), calendar};
        const PhraseValue value = value_finder_answer(&valuer->finder, valuer->values, &question);
        const size_t start = valuer->texts.count;
        buffer_append(&valuer->texts, value.text);
        const Str written = str_after(buffer_str(&valuer->texts), start);
        if (may_cut && written.size > 0 && ascii_is_digit(written.data[written.size - 1]) &&
            is_cut_short(valuer, &search, i, question, written))
            valuer->texts.count = start;
        else
            buffer_append(&valuer->currencies, str_from(value.currency));
        buffer_push(&valuer->texts, '\n');
        buffer_push(&valuer->currencies, '\n');
        search.cursor = after;
    }
    batch_set_slot_lines(batch, COLUMN_SLOT_VALUES, row, buffer_str(&valuer->texts));
    batch_set_slot_lines(batch, COLUMN_SLOT_CURRENCIES, row, buffer_str(&valuer->currencies));
}

void valuer_free(Valuer *valuer) {
    value_finder_free(&valuer->finder);
    text_free(&valuer->text);
    text_free(&valuer->piece);
    phrases_free(&valuer->numbers);
    phrases_free(&valuer->piece_phrases);
    VECTOR_FREE(valuer->digits);
    VECTOR_FREE(valuer->texts);
    VECTOR_FREE(valuer->currencies);
}
