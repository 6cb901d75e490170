/* A reader's life: opening a file, judging how the options fitted it, and closing it. */
#include "read/reader.h"

#include <inttypes.h>

#include "read/format.h"
#include "read/inputs.h"
#include "read/notes.h"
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

/* The sample is cut at a line end, since half a character would look like damage. */
static bool judge_encoding(Reader *reader, Str start, Error *error) {
    const char *end = start.size == SAMPLE_BYTES ? memrchr(start.data, '\n', start.size) : NULL;
    const ByteKind kind =
        reader->format->is_binary
            ? BYTES_UTF8
            : decoder_judge(source_decoder(reader->source),
                            end != NULL ? (Str){start.data, (size_t)(end - start.data)} : start);
    const bool is_utf8 = kind == BYTES_UTF8;
    reader_add_to_layout(reader, &is_utf8, sizeof is_utf8);
    reader->encoding = kind == BYTES_WINDOWS_1252 ? "Windows-1252"
                       : kind == BYTES_FOREIGN    ? "unknown"
                                                  : decoder_name(source_decoder(reader->source));
    if (kind == BYTES_ASCII || kind == BYTES_DAMAGED)
        source_watch_bytes(reader->source);
    if (kind == BYTES_WINDOWS_1252)
        buffer_printf(&reader->notes,
                      "%s is not UTF-8, and is read as Windows-1252; --encoding names another\n",
                      reader->path);
    return kind != BYTES_FOREIGN ||
           FAIL_AS(
               error, STATUS_PARTIAL,
               "cannot read %s: it is not UTF-8, UTF-16 or Windows-1252; name its encoding with --encoding, "
               "such as cp1251, gb18030 or shift_jis",
               reader->path);
}

static bool check_options_apply(const Reader *reader, Error *error) {
    const Format *format = reader->format;
    if (where_count(&reader->options) > 0 && !format->has_columns)
        return FAIL(error, "%s is read as %s, which has no columns for --where; check --input-format",
                    reader->path, format->name);
    if (input_part(reader->path).size > 0 && format != &FORMAT_JSON && format != &FORMAT_JSONL &&
        format != &FORMAT_YAML && format != &FORMAT_PARQUET)
        return FAIL(error, "%s: only JSON, YAML and Parquet have parts to name after #; check the path",
                    reader->path);
    return true;
}

static bool start_reading(Reader *reader, Error *error) {
    const Str start = source_sample(reader->source, SAMPLE_BYTES);
    reader->format = format_detect(reader->path, start, &reader->options, error);
    if (reader->format == NULL || !judge_encoding(reader, start, error) ||
        (start.size > 0 && !check_options_apply(reader, error)) ||
        (reader->format->open != NULL && !reader->format->open(reader, error)))
        return false;
    const uint64_t header = source_take_hash(reader->source);
    reader_add_to_layout(reader, &header, sizeof header);
    reader_add_to_layout(reader, reader->format->name, strlen(reader->format->name));
    reader->skims = reader->format->skims && !reader->must_parse && where_count(&reader->options) == 0;
    return true;
}

/* For a file that has bytes to look at, and is not understood. */
static void point_to_peek(const Reader *reader, Error *error) {
    const Error cause = *error;
    if (!reader->options.is_peeking && !input_is_standard(reader->path))
        error_set(error, cause.status, "%s. `retag peek` shows how the file is read", cause.message);
}

static Reader *open_as_given(const char *path, int64_t size, const ReadOptions *options, Error *error) {
    if (!read_options_check(options, error))
        return NULL;
    Source *source = options->copy != NULL ? source_open(options->copy, -1, options->encoding, error)
                                           : source_open(path, size, options->encoding, error);
    if (source == NULL)
        return NULL;
    Reader *reader = NEW(Reader);
    *reader = (Reader){.path = str_copy(str_from(path)), .options = *options, .source = source, .line = 1};
    reader->call_scope = options->calls_span_files ? 0 : (int64_t)str_hash(str_from(path), 0);
    if (start_reading(reader, error))
        return reader;
    point_to_peek(reader, error);
    reader_close(reader);
    return NULL;
}

/* Reads until a row has shown the column. A pipe cannot be read twice, and passes for having it. */
static bool has_where_column(const char *path, const ReadOptions *options, Str condition) {
    struct stat status;
    ReadOptions probe = *options;
    Error error;
    probe.where = &(StrVector){&condition, 1, 0};
    probe.labelled = false;
    probe.whole_calls = true;
    if (input_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    Reader *reader = open_as_given(path, -1, &probe, &error);
    while (reader != NULL && reader->fit.where_found == 0 && reader_next(reader, NULL)) {
    }
    const bool found = reader != NULL && reader->fit.where_found != 0;
    reader_close(reader);
    return found;
}

void read_options_share_where(ReadOptions *options, const StrVector *names) {
    Arena arena = {0};
    StrVector paths = {0};
    Error error;
    bool found = where_count(options) > 0 && inputs_expand(names, &arena, &paths, &error) && paths.count > 1;
    for (size_t i = 0; found && i < where_count(options); i++) {
        found = false;
        for (size_t file = 0; !found && file < paths.count; file++)
            found = has_where_column(paths.items[file].data, options, options->where->items[i]);
    }
    options->where_is_shared = found;
    VECTOR_FREE(paths);
    arena_free(&arena);
}

Reader *reader_open(const char *path, int64_t size, const ReadOptions *options, Error *error) {
    if (!options->where_is_shared)
        return open_as_given(path, size, options, error);
    ReadOptions own = *options;
    StrVector kept = {0};
    for (size_t i = 0; i < where_count(options); i++)
        if (has_where_column(path, options, options->where->items[i]))
            VECTOR_PUSH(kept, options->where->items[i]);
    own.where = &kept;
    Reader *reader = open_as_given(path, size, &own, error);
    if (reader == NULL) {
        VECTOR_FREE(kept);
        return NULL;
    }
    reader->own_where = kept;
    reader->options.where = &reader->own_where;
    if (kept.count < where_count(options))
        buffer_printf(
            &reader->notes,
            NOTE_REMARK
            "%s lacks a column that --where names; the condition applies to the files that have it\n",
            path);
    return reader;
}

void reader_close(Reader *reader) {
    if (reader == NULL)
        return;
    if (reader->state != NULL)
        reader->format->close(reader->state);
    source_close(reader->source);
    arena_free(&reader->arena);
    arena_free(&reader->document);
    VECTOR_FREE(reader->notes);
    VECTOR_FREE(reader->shape);
    VECTOR_FREE(reader->own_where);
    dict_free(&reader->fit.passed_over);
    VECTOR_FREE(reader->role_memo.shape);
    VECTOR_FREE(reader->scratch);
    VECTOR_FREE(reader->spans);
    VECTOR_FREE(reader->records);
    free(reader->path);
    free(reader);
}

bool reader_met_markup(const Reader *reader) {
    return reader->met_markup;
}

bool reader_omits_empty_slots(const Reader *reader) {
    return reader->omits_empty_slots;
}

static bool check_fit(const Reader *reader, Error *error) {
    const Fit *fit = &reader->fit;
    if (fit->missed && !fit->fitted) {
        *error = fit->first_miss;
        return false;
    }
    if ((fit->selected || fit->excluded) && where_missing_column(reader).size > 0)
        return FAIL(error, "%s: no row has a column \"%.*s\" for --where", reader->path,
                    STR_BRIEF(where_missing_column(reader)));
    return true;
}

static void list_notes(const Reader *reader, Buffer *notes) {
    const char *path = reader->path;
    buffer_append(notes, buffer_str(&reader->notes));
    if (source_met_bad_bytes(reader->source))
        buffer_printf(notes,
                      "%s has bytes that are not UTF-8. Their rows are read as Windows-1252, or with U+FFFD "
                      "where that does not fit; --encoding names the right encoding\n",
                      path);
    if (reader->unanswered > 0)
        buffer_printf(notes, NOTE_REMARK "%s: %" PRId64 " task%s left out, for want of an accepted answer\n",
                      path, reader->unanswered, reader->unanswered == 1 ? " is" : "s are");
    if (reader->guessed_shape)
        buffer_printf(notes, NOTE_REMARK "%s: %.*s; FILE#NAME and --text-column choose otherwise\n", path,
                      STR_ARGS(buffer_str(&reader->shape)));
    if (where_missing_column(reader).size == 0)
        where_review(reader, notes);
}

bool reader_conclude(const Reader *reader, Buffer *notes, Error *error) {
    list_notes(reader, notes);
    if (!source_check(reader->source, error))
        return false;
    if (reader->failed)
        *error = reader->error;
    else if (check_fit(reader, error))
        return true;
    point_to_peek(reader, error);
    return false;
}

bool reader_check(const Reader *reader, Error *error) {
    Buffer notes = {0};
    NoteLog log = {0};
    const bool ok = reader_conclude(reader, &notes, error);
    notes_log(&log, buffer_str(&notes));
    notes_end(&log);
    VECTOR_FREE(notes);
    return ok;
}
