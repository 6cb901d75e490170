#include "label/valuer.h"

#include "base/utf8.h"

static ValueContext context_of(const Valuer *valuer, const Batch *batch, int row) {
    const double date = batch_real(batch, COLUMN_DATE, row);
    if (isnan(date))
        return valuer->calendar;
    return (ValueContext){.has_now = true,
                          .now = (int64_t)floor(date) + batch_integer(batch, COLUMN_ZONE, row),
                          .day_first = valuer->calendar.day_first};
}

void valuer_run(Valuer *valuer, Batch *batch, int row) {
    SpanCursor cursor = {.text = batch_text(batch, COLUMN_TEXT, row)};
    const int count = batch_span_count(batch, SET_PREDICTED, row);
    valuer->texts.count = valuer->currencies.count = 0;
    for (int i = 0; i < count; i++) {
        const Span span = batch_span(batch, SET_PREDICTED, row, i);
        const ValueQuestion question = {span.label, span_cursor_take(&cursor, span.start, span.end),
                                        context_of(valuer, batch, row)};
        const PhraseValue value = value_finder_answer(&valuer->finder, valuer->values, &question);
        buffer_append(&valuer->texts, value.text);
        buffer_push(&valuer->texts, '\n');
        buffer_append(&valuer->currencies, str_from(value.currency));
        buffer_push(&valuer->currencies, '\n');
    }
    batch_set_slot_values(batch, row, buffer_str(&valuer->texts));
    batch_set_slot_currencies(batch, row, buffer_str(&valuer->currencies));
}

void valuer_free(Valuer *valuer) {
    value_finder_free(&valuer->finder);
    VECTOR_FREE(valuer->texts);
    VECTOR_FREE(valuer->currencies);
}
