/* Reads a Parquet file a row group at a time. */
#include "base/dict.h"
#include "base/pulse.h"
#include "parquet/decoder.h"

struct ParquetReader {
    GArrowFileInputStream *input;
    GParquetArrowFileReader *file;
    VECTOR(int64_t) starts; /* each group's first row, and one more */

    int group; /* that is in memory, or NONE */
    struct ArrowSchema schema;
    VECTOR(struct ArrowArray) pieces; /* of that group; more than one only if a column passes 2 GiB */
    CellDecoder *decoder;
    Buffer undecoded;
};

bool parquet_is_available(Error *error) {
    (void)error;
    return true;
}

static bool check_reading(GError *failure, Error *error) {
    return library_check(failure, error) ||
           FAIL_WITHIN(
               error,
               "this Parquet is cut short, damaged, compressed as a whole, or too new for this build's Arrow "
               "%d; copy it again, or see docs/install.md. ",
               GARROW_VERSION_MAJOR);
}

static bool list_groups(ParquetReader *reader, Error *error) {
    GParquetFileMetadata *metadata = gparquet_arrow_file_reader_get_metadata(reader->file);
    GError *failure = NULL;
    int64_t rows = 0;
    bool possible = true;
    for (int i = 0; failure == NULL && i < gparquet_file_metadata_get_n_row_groups(metadata); i++) {
        GParquetRowGroupMetadata *group = gparquet_file_metadata_get_row_group(metadata, i, &failure);
        const int64_t count = group != NULL ? gparquet_row_group_metadata_get_n_rows(group) : 0;
        VECTOR_PUSH(reader->starts, rows);
        possible = possible && count >= 0 && !__builtin_add_overflow(rows, count, &rows);
        library_release(group);
    }
    VECTOR_PUSH(reader->starts, rows);
    library_release(metadata);
    return library_check(failure, error) && (possible || FAIL(error, "its counts of rows are impossible"));
}

ParquetReader *parquet_reader_open(int descriptor, Error *error) {
    ParquetReader *reader = NEW(ParquetReader);
    GError *failure = NULL;
    reader->group = NONE;
    reader->input = garrow_file_input_stream_new_file_descriptor(descriptor, &failure);
    if (failure == NULL)
        reader->file =
            gparquet_arrow_file_reader_new_arrow(GARROW_SEEKABLE_INPUT_STREAM(reader->input), &failure);
    if (check_reading(failure, error) && list_groups(reader, error))
        return reader;
    parquet_reader_close(reader);
    return NULL;
}

static void forget_group(ParquetReader *reader) {
    cell_decoder_destroy(reader->decoder);
    for (size_t i = 0; i < reader->pieces.count; i++)
        reader->pieces.items[i].release(&reader->pieces.items[i]);
    if (reader->schema.release != NULL)
        reader->schema.release(&reader->schema);
    reader->decoder = NULL;
    reader->pieces.count = reader->undecoded.count = 0;
    reader->group = NONE;
}

void parquet_reader_close(ParquetReader *reader) {
    if (reader == NULL)
        return;
    forget_group(reader);
    library_release(reader->file);
    library_release(reader->input);
    VECTOR_FREE(reader->pieces);
    VECTOR_FREE(reader->starts);
    VECTOR_FREE(reader->undecoded);
    free(reader);
}

int64_t parquet_row_count(const ParquetReader *reader) {
    return VECTOR_LAST(reader->starts);
}

/* The last group that starts at or before the row, so never an empty one. */
static int group_of(const ParquetReader *reader, int64_t row) {
    size_t next = 1;
    BISECT(next, reader->starts.count, reader->starts.items[next] <= row);
    return (int)next - 1;
}

bool parquet_starts_group(const ParquetReader *reader, int64_t row) {
    return reader->starts.items[group_of(reader, row)] == row;
}

static bool take_pieces(ParquetReader *reader, struct ArrowArrayStream *stream, Error *error) {
    struct ArrowArray piece = {0};
    int code = stream->get_schema(stream, &reader->schema);
    while (code == 0 && (code = stream->get_next(stream, &piece)) == 0 && piece.release != NULL)
        VECTOR_PUSH(reader->pieces, piece);
    if (code != 0)
        error_set(error, STATUS_FAILED, "Arrow says \"%.*s\"",
                  STR_BRIEF(str_from(stream->get_last_error(stream))));
    stream->release(stream);
    return code == 0;
}

/* Lists the leaves that are not booleans, and names those that are. Gives the next leaf's number. */
static int sort_leaves(const struct ArrowSchema *field, int leaf, IntVector *others, Buffer *booleans) {
    for (int64_t i = 0; i < field->n_children; i++)
        leaf = sort_leaves(field->children[i], leaf, others, booleans);
    if (field->n_children > 0)
        return leaf;
    if (strcmp(field->format, "b") == 0)
        buffer_printf(booleans, "%s\"%.*s\"", booleans->count > 0 ? ", " : "",
                      STR_BRIEF(str_from(field->name)));
    else
        VECTOR_PUSH(*others, leaf);
    return leaf + 1;
}

/* Arrow 9 cannot decode booleans that are written in runs, as they now mostly are. No role is a boolean's, so
 * the rows are worth having without them. */
static GArrowTable *read_group(ParquetReader *reader, int group, GError **failure) {
    GArrowTable *table = gparquet_arrow_file_reader_read_row_group(reader->file, group, NULL, 0, failure);
    if (*failure == NULL || strstr((*failure)->message, "Unknown encoding") == NULL)
        return table;
    GArrowSchema *schema = gparquet_arrow_file_reader_get_schema(reader->file, NULL);
    struct ArrowSchema *fields = schema != NULL ? garrow_schema_export(schema, NULL) : NULL;
    IntVector others = {0};
    if (fields != NULL) {
        sort_leaves(fields, 0, &others, &reader->undecoded);
        fields->release(fields);
    }
    if (others.count > 0) {
        g_clear_error(failure);
        table = gparquet_arrow_file_reader_read_row_group(reader->file, group, others.items, others.count,
                                                          failure);
    }
    VECTOR_FREE(others);
    g_free(fields);
    library_release(schema);
    return table;
}

static bool load_group(ParquetReader *reader, int group, Error *error) {
    GError *failure = NULL;
    forget_group(reader);
    GArrowTable *table = read_group(reader, group, &failure);
    GArrowTableBatchReader *batches = table != NULL ? garrow_table_batch_reader_new(table) : NULL;
    struct ArrowArrayStream *stream =
        batches != NULL ? garrow_record_batch_reader_export(GARROW_RECORD_BATCH_READER(batches), &failure)
                        : NULL;
    const bool ok = check_reading(failure, error) && stream != NULL && take_pieces(reader, stream, error) &&
                    (reader->decoder = cell_decoder_create(&reader->schema, error)) != NULL;
    g_free(stream);
    library_release(batches);
    library_release(table);
    pulse_beat();
    reader->group = ok ? group : NONE;
    return ok;
}

Json *parquet_read_row(ParquetReader *reader, int64_t row, Arena *arena, Error *error) {
    const int group = group_of(reader, row);
    if (group != reader->group && !load_group(reader, group, error))
        return NULL;
    row -= reader->starts.items[group];
    for (size_t i = 0; i < reader->pieces.count; row -= reader->pieces.items[i++].length)
        if (row < reader->pieces.items[i].length)
            return cell_decode(reader->decoder, &reader->pieces.items[i], row, arena);
    error_set(error, STATUS_FAILED, "a row group has fewer rows than the file says");
    return NULL;
}

Str parquet_undecoded_columns(const ParquetReader *reader) {
    return buffer_str(&reader->undecoded);
}
