#include "write/export.h"

#include "base/file.h"
#include "batch/calls.h"
#include "batch/copy.h"

static const WriteFormat *const FORMATS[] = {&WRITE_JSONL, &WRITE_CSV, &WRITE_CONLL};

const WriteFormat *export_find_format(const char *name, Error *error) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (strcmp(FORMATS[i]->name, name) == 0)
            return FORMATS[i];
    error_set(error, STATUS_USAGE, "unknown export format \"%s\"; use jsonl, csv or conll", name);
    return NULL;
}

/* A result without a table of calls has only rows that stand alone, and each is a call of one turn. */
static bool fetch_lone_call(Result *result, int64_t index, Batch *call, Arena *arena, Error *error) {
    batch_clear(call);
    if (!result_copy_rows(result, index, 1, call, error))
        return false;
    batch_sum_up_call(call, (Range){0, 1}, arena);
    batch_set_name(call, COLUMN_REASON, 0, batch_intent(call, SET_PREDICTED, 0));
    batch_set_real(call, COLUMN_REASON_CONFIDENCE, 0, batch_real(call, COLUMN_CONFIDENCE, 0));
    return true;
}

bool export_result(Result *result, const ExportOptions *options, int descriptor, const char *path,
                   Error *error) {
    enum { FLUSH_BYTES = 64 << 10 };
    const WriteFormat *format = options->format;
    const bool of_calls = options->table == TABLE_CALLS && result->call_count > 0;
    const bool of_lone_calls = options->table == TABLE_CALLS && !of_calls;
    const int64_t rows = of_calls ? result->call_count : result_header_rows(&result->header);
    Batch lone = {0};
    const Batch *batch = of_calls ? &result->calls : of_lone_calls ? &lone : &result->batch;
    const StrVector *intents = result_names(&result->header, NAMES_INTENTS);
    for (size_t i = 0; of_lone_calls && i < intents->count; i++)
        dict_add(&result->header.legend.tables[NAMES_REASONS], intents->items[i]);
    ExportFilter filter = options->filter;
    Writer writer = {.options = &options->write,
                     .shown = columns_shown(options->table, format->is_table, result->header.has_turns)};
    if (format->start != NULL)
        format->start(&writer);
    bool ok = filter_bind(&filter, &result->header.legend, error);
    for (int64_t index = 0; ok && index < rows; index++) {
        int row = 0;
        arena_reset(&writer.arena);
        ok = of_lone_calls ? fetch_lone_call(result, index, &lone, &writer.arena, error)
                           : (of_calls ? result_call : result_row)(result, index, &row, error);
        if (ok && filter_passes(&filter, batch, row))
            format->write(&writer, batch, row);
        if (ok && writer.out.count >= FLUSH_BYTES) {
            ok = file_write_all(descriptor, buffer_str(&writer.out), path, error);
            writer.out.count = 0;
        }
    }
    ok = (format->finish == NULL || format->finish(&writer, ok ? error : &(Error){0})) && ok &&
         file_write_all(descriptor, buffer_str(&writer.out), path, error);
    batch_free(&lone);
    filter_free(&filter);
    VECTOR_FREE(writer.out);
    arena_free(&writer.arena);
    return ok;
}
