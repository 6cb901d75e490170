#include "inspect/sheet.h"

#include <math.h>

#include "base/utf8.h"
#include "batch/shown.h"

JsonWriter *sheet_writer(Sheet *sheet) {
    if (sheet->json && sheet->writer.out == NULL) {
        sheet->writer.out = &sheet->out;
        json_open(&sheet->writer, NULL, JSON_OBJECT);
    }
    return sheet->json ? &sheet->writer : NULL;
}

Str sheet_finish(Sheet *sheet) {
    if (sheet->json) {
        sheet_close(sheet);
        buffer_push(&sheet->out, '\n');
    }
    return buffer_str(&sheet->out);
}

void sheet_free(Sheet *sheet) {
    while (sheet->writer.depth > 0)
        json_close(&sheet->writer);
    VECTOR_FREE(sheet->out);
    VECTOR_FREE(sheet->cells);
    arena_free(&sheet->arena);
}

void sheet_say(Sheet *sheet, const char *format, ...) {
    if (sheet->json)
        return;
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&sheet->out, format, arguments);
    va_end(arguments);
}

const char *sheet_show(Sheet *sheet, Str text) {
    return display_str(&sheet->arena, text).data;
}

static const char *style_start(const Sheet *sheet, Style style) {
    static const char *const CODES[] = {[STYLE_PLAIN] = "",
                                        [STYLE_TITLE] = "\x1b[1m",
                                        [STYLE_MATCH] = "\x1b[32m",
                                        [STYLE_SLOT] = "\x1b[36m",
                                        [STYLE_ALERT] = "\x1b[31m"};
    return sheet->colour ? CODES[style] : "";
}

static const char *style_end(const Sheet *sheet, Style style) {
    return sheet->colour && style != STYLE_PLAIN ? "\x1b[0m" : "";
}

const char *sheet_paint(Sheet *sheet, Str text, Style style) {
    return arena_printf(&sheet->arena, "%s%s%s", style_start(sheet, style), sheet_show(sheet, text),
                        style_end(sheet, style))
        .data;
}

static void put(Sheet *sheet, const char *key, const Json *value) {
    if (sheet->json)
        json_put_value(sheet_writer(sheet), key, value);
}

static const Json *json_of_number(Sheet *sheet, double value) {
    return json_of(&sheet->arena, isfinite(value) ? JSON_NUMBER : JSON_NULL,
                   arena_printf(&sheet->arena, "%.15g", round(value * 1e6) / 1e6));
}

static const Json *json_of_text(Sheet *sheet, Str text) {
    return json_of(&sheet->arena, text.size > 0 ? JSON_STRING : JSON_NULL, arena_str(&sheet->arena, text));
}

void sheet_put_number(Sheet *sheet, const char *key, double value) {
    put(sheet, key, json_of_number(sheet, value));
}

void sheet_put_text(Sheet *sheet, const char *key, Str text) {
    put(sheet, key, json_of_text(sheet, text));
}

void sheet_open(Sheet *sheet, const char *key) {
    if (sheet->json)
        json_open(sheet_writer(sheet), key, JSON_OBJECT);
}

void sheet_close(Sheet *sheet) {
    if (sheet->json)
        json_close(sheet_writer(sheet));
}

void table_start(Sheet *sheet, const Heading *columns) {
    sheet->columns = columns;
    sheet->column_count = sheet->cells.count = 0;
    for (; columns->key != NULL || columns->title != NULL; columns++)
        sheet->column_count++;
}

static void add_cell(Sheet *sheet, Str text, const Json *json, bool is_number) {
    VECTOR_PUSH(sheet->cells, (SheetCell){text.size > 0 ? display_str(&sheet->arena, text) : STR("-"), json,
                                          is_number, STYLE_PLAIN});
}

void table_text(Sheet *sheet, Str text) {
    add_cell(sheet, text, json_of_text(sheet, text), false);
}

void table_number(Sheet *sheet, double value, int decimals) {
    add_cell(sheet, isfinite(value) ? arena_printf(&sheet->arena, "%.*f", decimals, value) : STR(""),
             json_of_number(sheet, value), true);
}

void table_count(Sheet *sheet, int64_t count) {
    table_number(sheet, (double)count, 0);
}

void table_names(Sheet *sheet, const Str *names, size_t count) {
    Buffer text = {0};
    JsonMaker list = json_make(&sheet->arena, JSON_ARRAY);
    for (size_t i = 0; i < count; i++) {
        buffer_append(&text, i > 0 ? STR(", ") : STR(""));
        buffer_append(&text, names[i]);
        json_add_text(&list, "", JSON_STRING, arena_str(&sheet->arena, names[i]));
    }
    add_cell(sheet, arena_keep(&sheet->arena, &text), list.root, false);
}

void table_integers(Sheet *sheet, NumberList numbers) {
    Buffer text = {0};
    JsonMaker list = json_make(&sheet->arena, JSON_ARRAY);
    for (int i = 0; i < numbers.count; i++) {
        buffer_printf(&text, "%s%d", i > 0 ? ", " : "", numbers.items[i]);
        json_add(&list, STR(""), json_of_integer(&sheet->arena, numbers.items[i]));
    }
    add_cell(sheet, arena_keep(&sheet->arena, &text), list.root, false);
}

void table_spans(Sheet *sheet, Str text, const Span *spans, int count) {
    table_slots(sheet, spans_show(text, spans, count, &sheet->arena));
}

void table_slots(Sheet *sheet, const Json *slots) {
    const Json *list = json_copy(&sheet->arena, slots, NULL);
    Buffer shown = {0};
    JSON_EACH(slot, list) {
        const Str value = json_text(json_member(slot, "value"));
        const Str currency = json_text(json_member(slot, "currency"));
        buffer_printf(&shown, "%s[%.*s](%.*s%s%.*s%s%.*s)", shown.count > 0 ? " " : "",
                      STR_ARGS(json_text(json_member(slot, "text"))),
                      STR_ARGS(json_text(json_member(slot, "label"))), value.size > 0 ? ":" : "",
                      STR_ARGS(value), currency.size > 0 ? " " : "", STR_ARGS(currency));
    }
    add_cell(sheet, arena_keep(&sheet->arena, &shown), list, false);
}

void table_style(Sheet *sheet, Style style) {
    SheetCell *cell = &VECTOR_LAST(sheet->cells);
    cell->style = str_is(cell->shown, "-") ? STYLE_PLAIN : style;
}

void table_highlight(Sheet *sheet, Str text, const Range *ranges, size_t count) {
    enum { MOST_RANGES = 16 };
    table_text(sheet, text);
    if (!sheet->colour || count == 0)
        return;
    Buffer shown = {0};
    int done = 0;
    for (size_t i = 0; i < MIN(count, MOST_RANGES); i++) {
        if (ranges[i].start < done)
            continue;
        const size_t start = utf8_skip(text, 0, ranges[i].start - done);
        const size_t end = utf8_skip(text, start, ranges[i].end - ranges[i].start);
        buffer_printf(&shown, "%s%s", sheet_show(sheet, str_slice(text, 0, start)),
                      sheet_paint(sheet, str_slice(text, start, end), STYLE_MATCH));
        text = str_after(text, end);
        done = ranges[i].end;
    }
    buffer_append(&shown, display_str(&sheet->arena, text));
    VECTOR_LAST(sheet->cells).shown = arena_keep(&sheet->arena, &shown);
}

void table_place(Sheet *sheet, const Batch *batch, int row) {
    Buffer place = {0};
    utf8_repair(&place, batch_row_place(batch, row, &sheet->arena));
    table_text(sheet, arena_keep(&sheet->arena, &place));
}

static const SheetCell *row_at(const Sheet *sheet, size_t row) {
    return sheet->cells.items + row * sheet->column_count;
}

static void write_json_rows(Sheet *sheet, const char *key, size_t rows) {
    json_open(sheet_writer(sheet), key, JSON_ARRAY);
    for (size_t row = 0; row < rows; row++) {
        sheet_open(sheet, NULL);
        for (size_t c = 0; c < sheet->column_count; c++)
            if (sheet->columns[c].key != NULL)
                put(sheet, sheet->columns[c].key, row_at(sheet, row)[c].value);
        sheet_close(sheet);
    }
    sheet_close(sheet);
}

static void write_text_row(Sheet *sheet, const SheetCell *cells, const int *widths) {
    for (size_t c = 0; c < sheet->column_count; c++) {
        if (sheet->columns[c].title == NULL)
            continue;
        const int padding = MAX(0, widths[c] - display_width(cells[c].shown));
        buffer_printf(&sheet->out, "  %*s%s%.*s%s%*s", cells[c].is_number ? padding : 0, "",
                      style_start(sheet, cells[c].style), STR_ARGS(cells[c].shown),
                      style_end(sheet, cells[c].style), cells[c].is_number ? 0 : padding, "");
    }
    while (VECTOR_LAST(sheet->out) == ' ')
        sheet->out.count--;
    buffer_push(&sheet->out, '\n');
}

/* One long cell pushes only its own row out of line. */
static void write_text_rows(Sheet *sheet, size_t rows) {
    enum { WIDEST = 48 };
    SheetCell *titles = ARENA_ARRAY(&sheet->arena, SheetCell, sheet->column_count);
    int *widths = ARENA_ARRAY(&sheet->arena, int, sheet->column_count);
    for (size_t c = 0; c < sheet->column_count; c++) {
        titles[c] = (SheetCell){.shown = str_from(sheet->columns[c].title),
                                .is_number = row_at(sheet, 0)[c].is_number};
        widths[c] = display_width(titles[c].shown);
        for (size_t row = 0; row < rows; row++) {
            const int width = display_width(row_at(sheet, row)[c].shown);
            widths[c] = MAX(widths[c], MIN(width, WIDEST));
        }
    }
    write_text_row(sheet, titles, widths);
    for (size_t row = 0; row < rows; row++)
        write_text_row(sheet, row_at(sheet, row), widths);
}

void table_end(Sheet *sheet, const char *key, const char *title, size_t limit) {
    const size_t rows = sheet->cells.count / sheet->column_count;
    if (sheet->json) {
        write_json_rows(sheet, key, rows);
    } else if (MIN(rows, limit) > 0) {
        sheet_say(sheet, "%s%s\n", sheet->out.count > 0 ? "\n" : "",
                  sheet_paint(sheet, str_from(title), STYLE_TITLE));
        write_text_rows(sheet, MIN(rows, limit));
        if (rows > limit)
            sheet_say(sheet, "  and %zu more; --top shows them\n", rows - limit);
    }
}
