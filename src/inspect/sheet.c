#include "inspect/sheet.h"

#include <inttypes.h>
#include <math.h>

#include "base/utf8.h"

Str sheet_finish(Sheet *sheet) {
    if (sheet->json)
        buffer_append(&sheet->out, sheet->out.count > 0 ? STR("}\n") : STR("{}\n"));
    return buffer_str(&sheet->out);
}

void sheet_free(Sheet *sheet) {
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

static void start_member(Buffer *out) {
    if (out->count == 0 || VECTOR_LAST(*out) != '{')
        buffer_push(out, out->count == 0 ? '{' : ',');
}

static void put(Sheet *sheet, const char *key, Str json) {
    if (!sheet->json)
        return;
    start_member(&sheet->out);
    buffer_printf(&sheet->out, "\"%s\":%.*s", key, STR_ARGS(json));
}

/* Empties the buffer. */
static Str keep(Sheet *sheet, Buffer *buffer) {
    const Str kept = arena_str(&sheet->arena, buffer_str(buffer));
    VECTOR_FREE(*buffer);
    return kept;
}

static Str json_of_number(Sheet *sheet, double value) {
    return isfinite(value) ? arena_printf(&sheet->arena, "%.15g", round(value * 1e6) / 1e6) : STR("null");
}

static Str json_of_text(Sheet *sheet, Str text) {
    Buffer json = {0};
    buffer_append_json(&json, text);
    const Str kept = keep(sheet, &json);
    return text.size > 0 ? kept : STR("null");
}

void sheet_put_members(Sheet *sheet, Str object) {
    if (!sheet->json)
        return;
    object = str_trim(object);
    start_member(&sheet->out);
    buffer_append(&sheet->out, str_slice(object, 1, object.size - 1));
}

void sheet_put_number(Sheet *sheet, const char *key, double value) {
    put(sheet, key, json_of_number(sheet, value));
}

void sheet_put_text(Sheet *sheet, const char *key, Str text) {
    put(sheet, key, json_of_text(sheet, text));
}

void sheet_open(Sheet *sheet, const char *key) {
    put(sheet, key, STR("{"));
}

void sheet_close(Sheet *sheet) {
    if (sheet->json)
        buffer_push(&sheet->out, '}');
}

void table_start(Sheet *sheet, const Heading *columns) {
    sheet->columns = columns;
    sheet->column_count = sheet->cells.count = 0;
    for (; columns->key != NULL || columns->title != NULL; columns++)
        sheet->column_count++;
}

static void add_cell(Sheet *sheet, Str text, Str json, bool is_number) {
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

static void add_list(Sheet *sheet, Buffer *text, Buffer *items) {
    const Str json = arena_printf(&sheet->arena, "[%.*s]", STR_ARGS(buffer_str(items)));
    VECTOR_FREE(*items);
    add_cell(sheet, keep(sheet, text), json, false);
}

void table_names(Sheet *sheet, const Str *names, size_t count) {
    Buffer text = {0};
    Buffer json = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_append(&text, i > 0 ? STR(", ") : STR(""));
        buffer_append(&text, names[i]);
        buffer_append(&json, i > 0 ? STR(",") : STR(""));
        buffer_append_json(&json, names[i]);
    }
    add_list(sheet, &text, &json);
}

void table_spans(Sheet *sheet, Str text, const Span *spans, int count) {
    Buffer shown = {0};
    Buffer json = {0};
    for (int i = 0; i < count; i++) {
        const Str words = utf8_slice(text, spans[i].start, spans[i].end);
        buffer_printf(&shown, "%s[%.*s](%.*s)", i > 0 ? " " : "", STR_ARGS(words), STR_ARGS(spans[i].label));
        buffer_printf(&json, "%s{\"label\":", i > 0 ? "," : "");
        buffer_append_json(&json, spans[i].label);
        buffer_printf(&json, ",\"start\":%d,\"end\":%d,\"text\":", spans[i].start, spans[i].end);
        buffer_append_json(&json, words);
        buffer_push(&json, '}');
    }
    add_list(sheet, &shown, &json);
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
    VECTOR_LAST(sheet->cells).shown = keep(sheet, &shown);
}

void table_place(Sheet *sheet, const char *path, int64_t line) {
    Buffer place = {0};
    utf8_repair(&place, str_from(path));
    buffer_printf(&place, ":%" PRId64, line);
    table_text(sheet, keep(sheet, &place));
}

static const SheetCell *row_at(const Sheet *sheet, size_t row) {
    return sheet->cells.items + row * sheet->column_count;
}

static void write_json_rows(Sheet *sheet, const char *key, size_t rows) {
    put(sheet, key, STR("["));
    for (size_t row = 0; row < rows; row++) {
        buffer_append(&sheet->out, row > 0 ? STR(",{") : STR("{"));
        for (size_t c = 0; c < sheet->column_count; c++)
            if (sheet->columns[c].key != NULL)
                put(sheet, sheet->columns[c].key, row_at(sheet, row)[c].json);
        sheet_close(sheet);
    }
    buffer_push(&sheet->out, ']');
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
