#include "batch/shown.h"

#include "base/utf8.h"
#include "batch/calls.h"

#include <time.h>

ShownColumns columns_shown(ResultTable table, bool in_table, bool has_turns) {
    ShownColumns shown = {0};
    for (int place = 1; place <= LAST_PLACE; place++)
        for (Column column = 0; column < COLUMN_COUNT; column++)
            if ((in_table ? COLUMNS[column].csv_place : COLUMNS[column].json_place) == place &&
                column_table(column) == table && (has_turns || !COLUMNS[column].of_turns))
                shown.columns[shown.count++] = column;
    return shown;
}

static const Json *show_spans(Str text, const Span *spans, int count, Str values, Str currencies,
                              Arena *arena) {
    JsonMaker list = json_make(arena, JSON_ARRAY);
    SpanCursor cursor = {.text = text};
    for (int i = 0; i < count; i++) {
        const Str value = slot_values_next(&values);
        const Str currency = slot_values_next(&currencies);
        if (spans[i].start < cursor.point)
            cursor = (SpanCursor){.text = text};
        JsonMaker slot = json_make(arena, JSON_OBJECT);
        json_add_text(&slot, "label", JSON_STRING, spans[i].label);
        json_add(&slot, STR("start"), json_of_integer(arena, spans[i].start));
        json_add(&slot, STR("end"), json_of_integer(arena, spans[i].end));
        json_add_text(&slot, "text", JSON_STRING, span_cursor_take(&cursor, spans[i].start, spans[i].end));
        if (value.size > 0)
            json_add_text(&slot, "value", JSON_STRING, value);
        if (value.size > 0 && currency.size > 0)
            json_add_text(&slot, "currency", JSON_STRING, currency);
        json_add(&list, STR(""), slot.root);
    }
    return list.root;
}

const Json *spans_show(Str text, const Span *spans, int count, Arena *arena) {
    return show_spans(text, spans, count, STR(""), STR(""), arena);
}

static const Json *show_integer(const Batch *batch, const ColumnSpec *spec, int64_t item, Arena *arena) {
    if (spec->may_be_none && item == NONE)
        return json_of(arena, JSON_NULL, STR(""));
    if (spec->names != NAMES_NONE)
        return json_of(arena, JSON_STRING, legend_name(batch->legend, spec->names, (int)item));
    return spec->type == TYPE_UINT8 ? json_of(arena, JSON_BOOLEAN, item != 0 ? STR("true") : STR("false"))
                                    : json_of_integer(arena, item);
}

static const Json *show_real(const ColumnSpec *spec, double item, Arena *arena) {
    if (!isfinite(item))
        return json_of(arena, JSON_NULL, STR(""));
    return json_of(arena, JSON_NUMBER,
                   arena_printf(arena, "%.*g", spec->type == TYPE_FLOAT32 ? 6 : 15, item));
}

static const Json *show_list(const Batch *batch, Column column, int row, Arena *arena) {
    const NumberList items = batch_list(batch, column, row);
    JsonMaker list = json_make(arena, JSON_ARRAY);
    for (int i = 0; i < items.count; i++)
        json_add(&list, STR(""), show_integer(batch, &COLUMNS[column], items.items[i], arena));
    return list.root;
}

const Json *date_show(double seconds, Arena *arena) {
    char text[32];
    struct tm parts;
    if (!isfinite(seconds) || gmtime_r(&(time_t){(time_t)floor(seconds)}, &parts) == NULL)
        return json_of(arena, JSON_NULL, STR(""));
    const size_t size = strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return json_of(arena, JSON_STRING, arena_str(arena, (Str){text, size}));
}

static const Json *show_flags(const Batch *calls, int row, Arena *arena) {
    const NumberList flags = batch_list(calls, COLUMN_FLAGS, row);
    JsonMaker list = json_make(arena, JSON_ARRAY);
    for (int i = 0; i < flags.count; i++) {
        const NumberList evidence = batch_flag_turns(calls, row, i);
        JsonMaker flag = json_make(arena, JSON_OBJECT);
        JsonMaker turns = json_make(arena, JSON_ARRAY);
        for (int turn = 0; turn < evidence.count; turn++)
            json_add(&turns, STR(""), json_of_integer(arena, evidence.items[turn]));
        json_add_text(&flag, "name", JSON_STRING, legend_name(calls->legend, NAMES_FLAGS, flags.items[i]));
        json_add(&flag, STR("turns"), turns.root);
        json_add(&list, STR(""), flag.root);
    }
    return list.root;
}

const Json *batch_show_column(const Batch *batch, Column column, int row, Arena *arena) {
    const ColumnSpec *spec = &COLUMNS[column];
    if (column == COLUMN_ID)
        return json_of(arena, JSON_STRING, batch_row_id(batch, row, arena));
    if (column == COLUMN_CALL_NAME)
        return json_of(arena, JSON_STRING, batch_call_name(batch, row, arena));
    if (column == COLUMN_CALL_START)
        return date_show(batch_real(batch, column, row), arena);
    if (column == COLUMN_FLAGS)
        return show_flags(batch, row, arena);
    if (column == COLUMN_SLOT_LABEL) {
        const Labels labels = batch_labels(batch, SET_PREDICTED, row, arena);
        return show_spans(batch_text(batch, COLUMN_TEXT, row), labels.spans, labels.span_count,
                          batch_text(batch, COLUMN_SLOT_VALUES, row),
                          batch_text(batch, COLUMN_SLOT_CURRENCIES, row), arena);
    }
    if (spec->shape == SHAPE_TEXT || spec->shape == SHAPE_JSON)
        return json_of(arena, spec->shape == SHAPE_TEXT ? JSON_STRING : JSON_VERBATIM,
                       batch_text(batch, column, row));
    if (spec->shape != SHAPE_ONE)
        return show_list(batch, column, row, arena);
    return spec->type >= TYPE_FLOAT32 ? show_real(spec, batch_real(batch, column, row), arena)
                                      : show_integer(batch, spec, batch_integer(batch, column, row), arena);
}

static bool is_blank(const Json *value) {
    return value->kind == JSON_BOOLEAN ? str_is(value->text, "false")
                                       : value->text.size == 0 && value->child == NULL;
}

const Json *batch_show_row(const Batch *batch, const ShownColumns *shown, int row, Arena *arena) {
    JsonMaker object = json_make(arena, JSON_OBJECT);
    for (int i = 0; i < shown->count; i++) {
        const ColumnSpec *spec = &COLUMNS[shown->columns[i]];
        const Json *value = batch_show_column(batch, shown->columns[i], row, arena);
        if (value->kind == JSON_VERBATIM && is_blank(value))
            value = json_make(arena, JSON_OBJECT).root;
        if (!spec->sparse || !is_blank(value))
            json_add(&object, str_from(spec->key), value);
    }
    return object.root;
}
