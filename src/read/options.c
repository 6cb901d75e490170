#include "read/options.h"
#include "base/encoding.h"
#include "read/format.h"
#include "read/where.h"

static bool check_encoding(const char *name, Error *error) {
    Decoder *decoder =
        *name != '\0' && strchr(name, '/') == NULL ? decoder_create(STR(""), name, &(size_t){0}) : NULL;
    const bool known = decoder != NULL;
    decoder_destroy(decoder);
    return known || FAIL_USAGE(error, "unknown encoding \"%s\"; `iconv --list` gives the names", name);
}

bool read_options_check(const ReadOptions *options, Error *error) {
    if (options->intent_separator != NULL && *options->intent_separator == '\0')
        return FAIL_USAGE(error, "--intent-separator is empty; give the text that joins two intents");
    return (options->format == NULL || format_named(options->format, error) != NULL) &&
           (options->encoding == NULL || check_encoding(options->encoding, error)) &&
           where_check(options, error);
}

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
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][1] != NULL)
            buffer_printf(text, "%s = %s\n", pairs[i][0], pairs[i][1]);
    for (size_t i = 0; i < where_count(options); i++)
        buffer_printf(text, "where = %.*s\n", STR_ARGS(options->where->items[i]));
}
