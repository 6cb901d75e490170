/* The table of formats, and telling them apart. */
#include "read/format.h"

#include "read/inputs.h"

/* Content is tried in this order, and plain text takes whatever is left. */
static const Format *const FORMATS[] = {
    &FORMAT_RESULT,   &FORMAT_PARQUET,  &FORMAT_SEQ,  &FORMAT_VTT,  &FORMAT_SRT,
    &FORMAT_CAPTIONS, &FORMAT_JSONL,    &FORMAT_JSON, &FORMAT_YAML, &FORMAT_IOB,
    &FORMAT_CONLL,    &FORMAT_MARKDOWN, &FORMAT_TSV,  &FORMAT_CSV,  &FORMAT_TEXT,
};

const Format *format_named(const char *name, Error *error) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (str_equal_caseless(str_from(FORMATS[i]->name), str_from(name)))
            return FORMATS[i];
    error_set(error, STATUS_USAGE, "or leave it to be detected");
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        error_prefix(error, "%s, ", FORMATS[i]->name);
    error_prefix(error, "unknown input format \"%s\"; use ", name);
    return NULL;
}

static bool has_any_suffix(Str name, const char *suffixes) {
    for (Str rest = str_from(suffixes), suffix; str_next_word(&rest, &suffix);)
        if (name_has_suffix(name, suffix))
            return true;
    return false;
}

/* A stray NUL can turn up in a log, but not one byte in fifty. */
static bool is_binary(Str start) {
    size_t controls = 0;
    for (size_t i = 0; i < start.size; i++)
        controls += (unsigned char)start.data[i] < ' ' && !ascii_is_space(start.data[i]);
    return controls > 4 + start.size / 50;
}

/* What the file is instead of text, and the remedy; or NULL. */
static const char *describe_binary(Str start) {
    static const char *const KINDS[][2] = {
        {"PK\x03\x04", "a spreadsheet or a zip archive; save the sheet as CSV, or unpack the archive"},
        {"\xD0\xCF\x11\xE0", "an Excel or Word file; save it as CSV or text"},
        {"\xFD\x37zXZ", "compressed with xz; use gzip or zstd, or pipe it to -"},
        {"BZh91AY", "compressed with bzip2; use gzip or zstd, or pipe it to -"},
        {"%PDF-", "PDF; save it as text"},
        {"{\\rtf", "rich text; save it as plain text"},
    };
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (str_starts_with(start, KINDS[i][0]))
            return KINDS[i][1];
    return is_binary(start) ? "not UTF-8 text; save it as UTF-8, plain or compressed with gzip or zstd"
                            : NULL;
}

const Format *format_detect(const char *path, Str start, const ReadOptions *options, Error *error) {
    const Str name = input_bare_name(path);
    const Format *owner = NULL;
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (FORMATS[i]->is_binary && FORMATS[i]->recognise(start, options))
            return FORMATS[i];
    if (describe_binary(start) != NULL) {
        error_set(error, STATUS_PARTIAL, "cannot read %s: it is %s", path, describe_binary(start));
        return NULL;
    }
    if (options->format != NULL)
        return format_named(options->format, error);
    for (size_t i = 0; i < COUNT_OF(FORMATS) && owner == NULL; i++)
        owner = has_any_suffix(name, FORMATS[i]->suffixes) ? FORMATS[i] : NULL;
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if ((owner == NULL || owner == FORMATS[i] || has_any_suffix(name, FORMATS[i]->claims)) &&
            FORMATS[i]->recognise != NULL && FORMATS[i]->recognise(start, options))
            return FORMATS[i];
    return owner != NULL ? owner : &FORMAT_TEXT;
}
