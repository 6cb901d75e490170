/* Parquet. A row is read as the same line of JSON Lines would be, its number standing for the line. */
#include "base/file.h"
#include "parquet/parquet.h"
#include "read/fields.h"
#include "read/inputs.h"
#include "read/nested.h"

enum { SAMPLE_RECORDS = 1000 };

typedef struct {
    ParquetReader *file;
    int64_t rows_read;
    bool noted_undecoded;
} ParquetInput;

/* The mark, and the first byte of a page's header or of the footer. Its name counts for nothing, since an
 * export was once JSON Lines under any name. */
static bool recognise(Str start, const ReadOptions *options) {
    (void)options;
    return str_starts_with(start, "PAR1\x15");
}

static bool open_parquet(Reader *reader, Error *error) {
    ParquetInput *input = reader->state = NEW(ParquetInput);
    const int descriptor = input_open(reader->path);
    if (descriptor < 0)
        file_describe_failure(error, "read", reader->path);
    else if ((input->file = parquet_reader_open(descriptor, error)) == NULL)
        error_prefix(error, "cannot read %s: ", reader->path);
    return input->file != NULL || (error->status = STATUS_PARTIAL, false);
}

/* Makes its strings UTF-8, and gives about the bytes that it would take as JSON. */
static size_t repair(Reader *reader, Json *value) {
    value->key = reader_repair_document(reader, value->key);
    value->text = reader_repair_document(reader, value->text);
    size_t bytes = value->key.size + value->text.size + 1;
    for (Json *child = value->child; child != NULL; child = child->next)
        bytes += repair(reader, child);
    return bytes;
}

/* If none of the first rows has a text, the options are wrong, and the rest need not be read. */
static bool is_misfit(const Reader *reader, const ParquetInput *input) {
    return input->rows_read == SAMPLE_RECORDS && reader->line == SAMPLE_RECORDS + 1 && reader->fit.missed &&
           !reader->fit.fitted;
}

static void note_undecoded(Reader *reader, ParquetInput *input) {
    const Str names = parquet_undecoded_columns(input->file);
    if (names.size == 0 || input->noted_undecoded)
        return;
    buffer_printf(
        &reader->notes,
        "%s: these columns are left out, since this build's Arrow is too old for their encoding: %.*s. "
        "Write Parquet with version 1 of its data pages, or build with a newer Arrow\n",
        reader->path, STR_ARGS(reader->options.confidential ? STR("not shown with --redact") : names));
    input->noted_undecoded = true;
}

/* Nothing can lie inside a flat row, so the search for its records is spared. */
static void add_records(Reader *reader, const Json *row) {
    const Origin origin = {.reader = reader, .document = row, .line = reader->line};
    if (origin_is_flat(row) && input_part(reader->path).size == 0)
        origin_add(&origin, row, (Record){.value = row, .text_path = reader->options.text_column});
    else
        nested_add_records(&origin);
}

static bool load_row(Reader *reader) {
    ParquetInput *input = reader->state;
    const int64_t index = reader->line - 1;
    Error error;
    if (index >= parquet_row_count(input->file) || is_misfit(reader, input))
        return false;
    Json *row = parquet_read_row(input->file, index, &reader->document, &error);
    if (row == NULL)
        return reader_fail(reader, reader->line, "%s", error.message);
    note_undecoded(reader, input);
    reader->starts_group = parquet_starts_group(input->file, index);
    if (repair(reader, row) <= RECORD_LIMIT)
        add_records(reader, row);
    else
        reader_add_rejected(reader, reader->line, json_text(role_find(&reader->options, row, ROLE_TEXT)),
                            "the row holds over 8 MiB; split it, or drop its largest columns");
    input->rows_read++;
    reader->line++;
    return true;
}

static void close_parquet(void *state) {
    parquet_reader_close(((ParquetInput *)state)->file);
    free(state);
}

const Format FORMAT_PARQUET = {.name = "parquet",
                               .recognise = recognise,
                               .open = open_parquet,
                               .load = load_row,
                               .close = close_parquet,
                               .has_columns = true,
                               .is_binary = true};
