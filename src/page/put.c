#include "page/put.h"

void page_put_name(JsonWriter *json, const char *key, Str name) {
    const int limit = json->text_limit;
    json->text_limit = DATA_NAME_LIMIT;
    json_put_text(json, key, name);
    json->text_limit = limit;
}

void page_put_slots(JsonWriter *json, const Batch *batch, int row) {
    Str values = batch_text(batch, COLUMN_SLOT_VALUES, row);
    Str currencies = batch_text(batch, COLUMN_SLOT_CURRENCIES, row);
    json_open(json, "slots", JSON_ARRAY);
    for (int i = 0; i < batch_span_count(batch, SET_PREDICTED, row) && json_has_room(json); i++) {
        const Span span = batch_span(batch, SET_PREDICTED, row, i);
        const Str value = slot_values_next(&values);
        const Str currency = slot_values_next(&currencies);
        if (span.start >= json->text_limit)
            break;
        json_open(json, NULL, JSON_OBJECT);
        json_put_text(json, "label", span.label);
        json_put_integer(json, "start", span.start);
        json_put_integer(json, "end", span.end);
        if (value.size > 0)
            json_put_text(json, "value", value);
        if (currency.size > 0)
            json_put_text(json, "currency", currency);
        json_close(json);
    }
    json_close(json);
}
