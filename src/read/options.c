#include "read/options.h"

void read_options_describe(const ReadOptions *options, Buffer *text) {
    const char *const pairs[][2] = {
        {"input-format", options->format},
        {"encoding", options->encoding},
        {"header", options->header},
        {"text-column", options->text_column},
        {"id-column", options->id_column},
        {"intent-column", options->intent_column},
        {"slots-column", options->slots_column},
        {"intent-separator", options->intent_separator},
        {"call-column", options->call_column},
        {"speaker-column", options->speaker_column},
        {"time-column", options->time_column},
        {"reason-column", options->reason_column},
        {"calls-span-files", options->calls_span_files ? "yes" : NULL},
        {"day-first", options->day_first ? "yes" : NULL},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][1] != NULL)
            buffer_printf(text, "%s = %s\n", pairs[i][0], pairs[i][1]);
    for (size_t i = 0; i < where_count(options); i++)
        buffer_printf(text, "where = %.*s\n", STR_ARGS(options->where->items[i]));
}
