#include "rows.h"

#include <inttypes.h>

#include "base/utf8.h"
#include "batch/carried.h"
#include "read/inputs.h"

static void write_text(Buffer *out, const Batch *row) {
    const Str text = batch_text(row, COLUMN_TEXT, 0);
    size_t position = 0;
    for (int i = 0; i < batch_span_count(row, SET_GOLD, 0); i++) {
        const Span span = batch_span(row, SET_GOLD, 0, i);
        const size_t start = utf8_skip(text, 0, span.start);
        const size_t end = utf8_skip(text, 0, span.end);
        buffer_printf(out, "%.*s[%.*s](%.*s)", STR_ARGS(str_slice(text, position, start)),
                      STR_ARGS(str_slice(text, start, end)), STR_ARGS(span.label));
        position = end;
    }
    for (; position < text.size; position++)
        buffer_append(out, text.data[position] == '\0' ? STR("<NUL>") : (Str){text.data + position, 1});
}

static void write_row(Buffer *out, Batch *row) {
    batch_print_fields(row);
    const Str id = batch_text(row, COLUMN_ID, 0);
    const Str intent = batch_intent(row, SET_GOLD, 0);
    const Str columns = batch_text(row, COLUMN_CARRIED, 0);
    buffer_printf(out, "%" PRId64 " ", batch_integer(row, COLUMN_LINE, 0));
    if (batch_is_rejected(row, 0)) {
        buffer_printf(out, "rejected: %.*s\n", STR_ARGS(batch_text(row, COLUMN_FAULT, 0)));
        return;
    }
    if (id.size > 0)
        buffer_printf(out, "#%.*s ", STR_ARGS(id));
    if (intent.size > 0)
        buffer_printf(out, "@%.*s ", STR_ARGS(intent));
    write_text(out, row);
    buffer_printf(out, "%s%.*s%s\n", columns.size > 0 ? " " : "", STR_ARGS(columns),
                  batch_integer(row, COLUMN_REPAIRED, 0) ? " (repaired)" : "");
}

const char *rows_of(const char *name, Str content, ReadOptions options) {
    static Buffer shown;
    Buffer out = {0};
    Error error;
    char *file = input_file(name);
    const char *written = test_file(file, content);
    char *folder = str_copy((Str){written, strlen(written) - strlen(file)});
    char *path = str_format("%s%s", folder, name);
    Reader *reader = reader_open(path, -1, &options, &error);
    Batch row = {0};
    for (; reader != NULL && reader_next(reader, &row); batch_clear(&row))
        write_row(&out, &row);
    batch_free(&row);
    if (reader == NULL || !reader_check(reader, &error))
        buffer_printf(&out, "error %d: %s\n", (int)error.status, error.message);
    shown.count = 0;
    for (Str rest = buffer_str(&out); rest.size > 0;) {
        const size_t found = str_search(rest, folder);
        buffer_append(&shown, str_slice(rest, 0, found));
        rest = str_after(rest, MIN(found + strlen(folder), rest.size));
    }
    reader_close(reader);
    VECTOR_FREE(out);
    free(path);
    free(folder);
    free(file);
    return buffer_terminated(&shown);
}
