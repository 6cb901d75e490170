#include "base/file.h"
#include "base/utf8.h"
#include "corpus/format.h"
#include "corpus/spans.h"

/* Content is tried in this order, and plain text takes whatever is left. */
static const Format *const FORMATS[] = {&FORMAT_SEQ, &FORMAT_JSONL, &FORMAT_TSV, &FORMAT_CSV, &FORMAT_TEXT};

enum { SAMPLE_BYTES = 16 << 10 };

static const Format *format_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (strcmp(FORMATS[i]->name, name) == 0)
            return FORMATS[i];
    return NULL;
}

bool read_options_check(const ReadOptions *options, Error *error) {
    if (options->format == NULL || format_named(options->format) != NULL)
        return true;
    error_set(error, STATUS_USAGE, "or leave it to be detected");
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        error_prefix(error, "%s, ", FORMATS[i]->name);
    return FAIL_WITHIN(error, "unknown input format \"%s\"; use ", options->format);
}

void read_options_describe(const ReadOptions *options, Buffer *text) {
    const char *const pairs[][2] = {
        {"input-format", options->format},
        {"text-column", options->text_column},
        {"id-column", options->id_column},
        {"intent-column", options->intent_column},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][1] != NULL)
            buffer_printf(text, "%s = %s\n", pairs[i][0], pairs[i][1]);
}

static bool has_suffix(Str name, Str suffix) {
    return name.size >= suffix.size && str_equal_caseless(str_after(name, name.size - suffix.size), suffix);
}

static const Format *detect(const char *path, Str start) {
    Str name = str_from(path_name(path));
    name.size -= has_suffix(name, STR(".gz")) ? 3 : 0;
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        for (Str rest = str_from(FORMATS[i]->suffixes), suffix; str_next_word(&rest, &suffix);)
            if (has_suffix(name, suffix))
                return FORMATS[i];
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (FORMATS[i]->recognise != NULL && FORMATS[i]->recognise(start))
            return FORMATS[i];
    return &FORMAT_TEXT;
}

/* A stray NUL can turn up in a log, but not one byte in fifty. */
static bool is_binary(Str start) {
    size_t controls = 0;
    for (size_t i = 0; i < start.size; i++)
        controls += (unsigned char)start.data[i] < ' ' && !ascii_is_space(start.data[i]);
    return controls > 4 + start.size / 50;
}

static bool start_reading(Reader *reader, Error *error) {
    Str start = source_peek(reader->source, SAMPLE_BYTES);
    start.size = MIN(start.size, SAMPLE_BYTES);
    if (is_binary(start) || str_starts_with(start, "\xFF\xFE") || str_starts_with(start, "\xFE\xFF"))
        return FAIL_AS(error, STATUS_PARTIAL,
                       "cannot read %s: it is not UTF-8 text; save it as UTF-8, plain or gzipped",
                       reader->path);
    reader->format =
        reader->options.format != NULL ? format_named(reader->options.format) : detect(reader->path, start);
    if (reader->format->open != NULL && !reader->format->open(reader, error))
        return false;
    reader->layout = str_hash(str_from(reader->format->name), source_take_hash(reader->source));
    return true;
}

Reader *reader_open(const char *path, int64_t size, const ReadOptions *options, Error *error) {
    Source *source = read_options_check(options, error) ? source_open(path, size, error) : NULL;
    if (source == NULL)
        return NULL;
    Reader *reader = NEW(Reader);
    *reader = (Reader){.path = str_copy(str_from(path)), .options = *options, .source = source, .line = 1};
    if (start_reading(reader, error))
        return reader;
    reader_close(reader);
    return NULL;
}

void reader_close(Reader *reader) {
    if (reader == NULL)
        return;
    if (reader->state != NULL)
        reader->format->close(reader->state);
    source_close(reader->source);
    arena_free(&reader->arena);
    VECTOR_FREE(reader->scratch);
    VECTOR_FREE(reader->spans);
    free(reader->path);
    free(reader);
}

bool reader_next(Reader *reader, Row *row) {
    arena_reset(&reader->arena);
    reader->spans.count = 0;
    if (row != NULL)
        *row = (Row){.line = reader->line, .text = STR("")};
    if (reader->failed || !reader->format->next(reader, row))
        return false;
    if (row != NULL && reader->options.labelled && row->reason.size == 0)
        spans_finish(reader, row);
    return true;
}

bool reader_check(const Reader *reader, Error *error) {
    if (reader->failed)
        *error = reader->error;
    return !reader->failed && source_check(reader->source, error);
}

Position reader_position(const Reader *reader) {
    return (Position){source_offset(reader->source), reader->line, 0};
}

int position_compare(Position a, Position b) {
    return a.offset != b.offset ? COMPARE(a.offset, b.offset)
           : a.line != b.line   ? COMPARE(a.line, b.line)
                                : COMPARE(a.row, b.row);
}

void reader_seek(Reader *reader, Position position) {
    source_seek(reader->source, position.offset);
    reader->line = position.line;
}

uint64_t reader_take_hash(Reader *reader) {
    const uint64_t hash = source_take_hash(reader->source);
    return str_hash((Str){(const char *)&hash, sizeof hash}, reader->layout);
}

Str reader_repair(Reader *reader, Row *row, Str bytes) {
    if (utf8_valid_prefix(bytes) == bytes.size)
        return bytes;
    Buffer repaired = {0};
    utf8_repair(&repaired, bytes);
    const Str text = arena_str(&reader->arena, buffer_str(&repaired));
    VECTOR_FREE(repaired);
    row->repaired = true;
    return text;
}

bool reader_line(Reader *reader, Row *row, Str *line) {
    const char *fault = NULL;
    if (!source_line(reader->source, line, &fault))
        return false;
    reader->line++;
    if (row != NULL) {
        row->text = *line = reader_repair(reader, row, *line);
        row->reason = str_from(fault);
    }
    return true;
}

bool reader_reject(Reader *reader, Row *row, const char *format, ...) {
    Buffer reason = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&reason, format, arguments);
    va_end(arguments);
    if (row->reason.size == 0)
        row->reason = arena_str(&reader->arena, buffer_str(&reason));
    VECTOR_FREE(reason);
    return false;
}
