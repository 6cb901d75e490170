#include "write/export.h"

#include "base/file.h"

static const WriteFormat *const FORMATS[] = {&WRITE_JSONL, &WRITE_CSV, &WRITE_CONLL};

const WriteFormat *export_find_format(const char *name, Error *error) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (strcmp(FORMATS[i]->name, name) == 0)
            return FORMATS[i];
    error_set(error, STATUS_USAGE, "unknown export format \"%s\"; use jsonl, csv or conll", name);
    return NULL;
}

bool export_result(Result *result, const ExportOptions *options, int descriptor, const char *path,
                   Error *error) {
    enum { FLUSH_BYTES = 64 << 10 };
    const WriteFormat *format = options->format;
    const int64_t rows = result_header_rows(&result->header);
    ExportFilter filter = options->filter;
    Writer writer = {.options = &options->write, .shown = columns_shown(format->is_table)};
    if (format->start != NULL)
        format->start(&writer);
    bool ok = filter_bind(&filter, &result->header.legend, error);
    for (int64_t index = 0; ok && index < rows; index++) {
        int row = 0;
        arena_reset(&writer.arena);
        ok = result_row(result, index, &row, error);
        if (ok && filter_passes(&filter, &result->batch, row))
            format->write(&writer, &result->batch, row);
        if (ok && writer.out.count >= FLUSH_BYTES) {
            ok = file_write_all(descriptor, buffer_str(&writer.out), path, error);
            writer.out.count = 0;
        }
    }
    ok = (format->finish == NULL || format->finish(&writer, ok ? error : &(Error){0})) && ok &&
         file_write_all(descriptor, buffer_str(&writer.out), path, error);
    filter_free(&filter);
    VECTOR_FREE(writer.out);
    arena_free(&writer.arena);
    return ok;
}
