#include "write/export.h"

#include "batch/calls.h"

/* Goes through a result's rows or calls. */
typedef struct {
    Result *result;
    bool of_calls, of_lone_calls;
    int64_t count;
    Batch lone;
    const Batch *batch; /* that has the one last fetched, */
    int row;            /* here */
} ExportCursor;

static void cursor_init(ExportCursor *cursor, Result *result, ResultTable table) {
    const bool of_calls = table == TABLE_CALLS && result->call_count > 0;
    *cursor = (ExportCursor){result, of_calls, .of_lone_calls = table == TABLE_CALLS && !of_calls,
                             .count = of_calls ? result->call_count : result_header_rows(&result->header)};
    cursor->batch = of_calls ? &result->calls : cursor->of_lone_calls ? &cursor->lone : &result->batch;
    const StrVector *intents = result_names(&result->header, NAMES_INTENTS);
    for (size_t i = 0; cursor->of_lone_calls && i < intents->count; i++)
        dict_add(&result->header.legend.tables[NAMES_REASONS], intents->items[i]);
}

/* A result without a table of calls has only rows that stand alone, and each is a call of one turn. */
static bool cursor_fetch(ExportCursor *cursor, int64_t index, Arena *arena, Error *error) {
    Batch *call = &cursor->lone;
    arena_reset(arena);
    if (!cursor->of_lone_calls)
        return (cursor->of_calls ? result_call : result_row)(cursor->result, index, &cursor->row, error);
    batch_clear(call);
    if (!result_copy_rows(cursor->result, index, 1, call, error))
        return false;
    batch_sum_up_call(call, (Range){0, 1}, arena);
    batch_set_name(call, COLUMN_REASON, 0, batch_intent(call, SET_PREDICTED, 0));
    batch_set_real(call, COLUMN_REASON_CONFIDENCE, 0, batch_real(call, COLUMN_CONFIDENCE, 0));
    return true;
}

/* All rows count, so that a filter does not change the columns. */
static bool lay_out(Writer *writer, ExportCursor *cursor, Error *error) {
    for (int64_t index = 0; layout_needs_survey(&writer->layout) && index < cursor->count; index++) {
        if (!cursor_fetch(cursor, index, &writer->arena, error))
            return false;
        layout_survey(&writer->layout, cursor->batch, cursor->row, &writer->arena);
    }
    return layout_finish(&writer->layout, error);
}

static bool flush(Writer *writer, bool last, Error *error) {
    const Str bytes = buffer_str(&writer->out);
    writer->out.count = 0;
    return sink_write(writer->sink, bytes, last, error);
}

static bool write_rows(Writer *writer, ExportCursor *cursor, const ExportFilter *filter, Error *error) {
    enum { FLUSH_BYTES = 64 << 10 };
    const WriteFormat *format = writer->format;
    bool ok = format->start == NULL || format->start(writer, error);
    for (int64_t index = 0; ok && index < cursor->count; index++)
        ok = cursor_fetch(cursor, index, &writer->arena, error) &&
             (!filter_passes(filter, cursor->batch, cursor->row) ||
              format->write(writer, cursor->batch, cursor->row, error)) &&
             (writer->out.count < FLUSH_BYTES || flush(writer, false, error));
    return (format->finish != NULL ? format->finish(writer, ok, error) : ok) && flush(writer, true, error);
}

/* Times alone add no column to a table. */
static bool has_calls_or_speakers(const Result *result) {
    return result->header.has_turns && (store_length(result->store, COLUMNS[COLUMN_CALL].path) > 0 ||
                                        store_length(result->store, COLUMNS[COLUMN_SPEAKER].path) > 0);
}

bool export_result(Result *result, const ExportOptions *options, Sink *sink, Error *error) {
    const WriteFormat *format = options->format;
    const bool flat = options->write.flat;
    ExportFilter filter = options->filter;
    ExportCursor cursor;
    cursor_init(&cursor, result, options->table);
    Writer writer = {
        .format = format,
        .options = &options->write,
        .layout = {.shown =
                       columns_shown(options->table, format->is_table || flat, has_calls_or_speakers(result)),
                   .legend = &result->header.legend,
                   .flat = flat,
                   .typed = format->is_typed},
        .sink = sink,
    };
    const bool ok = filter_bind(&filter, &result->header.legend, error) && lay_out(&writer, &cursor, error) &&
                    write_rows(&writer, &cursor, &filter, error);
    batch_free(&cursor.lone);
    filter_free(&filter);
    layout_free(&writer.layout);
    VECTOR_FREE(writer.out);
    arena_free(&writer.arena);
    return ok;
}
