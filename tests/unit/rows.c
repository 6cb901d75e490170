#include "rows.h"

#include <inttypes.h>

#include "base/utf8.h"
#include "read/inputs.h"

static void write_text(Buffer *out, const Row *row) {
    size_t position = 0;
    for (int i = 0; i < row->labels.span_count; i++) {
        const Span *span = &row->labels.spans[i];
        const size_t start = utf8_skip(row->text, 0, span->start);
        const size_t end = utf8_skip(row->text, 0, span->end);
        buffer_printf(out, "%.*s[%.*s](%.*s)", STR_ARGS(str_slice(row->text, position, start)),
                      STR_ARGS(str_slice(row->text, start, end)), STR_ARGS(span->label));
        position = end;
    }
    for (; position < row->text.size; position++)
        buffer_append(out,
                      row->text.data[position] == '\0' ? STR("<NUL>") : (Str){row->text.data + position, 1});
}

static void write_row(Buffer *out, const Row *row) {
    buffer_printf(out, "%" PRId64 " ", row->line);
    if (row->reason.size > 0) {
        buffer_printf(out, "rejected: %.*s\n", STR_ARGS(row->reason));
        return;
    }
    if (row->id.size > 0)
        buffer_printf(out, "#%.*s ", STR_ARGS(row->id));
    if (row->labels.intent.size > 0)
        buffer_printf(out, "@%.*s ", STR_ARGS(row->labels.intent));
    write_text(out, row);
    buffer_printf(out, "%s%.*s%s\n", row->columns.size > 0 ? " " : "", STR_ARGS(row->columns),
                  row->repaired ? " (repaired)" : "");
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
    for (Row row; reader != NULL && reader_next(reader, &row);)
        write_row(&out, &row);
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
