/* Gathers rows into Arrow's arrays, and writes those as row groups. */
#include <math.h>

#include "base/json_writer.h"
#include "parquet/library.h"

/* Small enough that several ranks or threads share a day's rows, and that 32-bit offsets do. */
enum { GROUP_ROWS = 1 << 17, GROUP_BYTES = 64 << 20 };

/* The rows so far of one field, and how Arrow is told of them. */
typedef struct FieldBuilder {
    const TableField *field;
    struct FieldBuilder *children;
    int64_t length, nulls;
    Buffer valid, values;
    VECTOR(int32_t) offsets;
    struct ArrowSchema schema, **child_schemas;
    struct ArrowArray array, **child_arrays;
    const void *buffers[3];
} FieldBuilder;

struct ParquetWriter {
    FieldBuilder table;
    size_t bytes; /* about what the builders hold */
    GArrowSchema *schema;
    GArrowFileOutputStream *output;
    GParquetArrowFileWriter *file;
};

static const struct {
    const char *format; /* in the C data interface */
    int buffer_count;
} KINDS[] = {
    [FIELD_TEXT] = {"u", 3},    [FIELD_BOOLEAN] = {"b", 2},      [FIELD_INTEGER] = {"l", 2},
    [FIELD_REAL] = {"g", 2},    [FIELD_MOMENT] = {"tsm:UTC", 2}, [FIELD_LIST] = {"+l", 2},
    [FIELD_STRUCT] = {"+s", 1},
};

/* The builders own all the memory, and Arrow has let go of it before they change. */
static void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    array->release = NULL;
}

static void builder_init(FieldBuilder *builder, const TableField *field) {
    builder->field = field;
    builder->children = NEW_ARRAY(FieldBuilder, field->child_count);
    builder->child_schemas = NEW_ARRAY(struct ArrowSchema *, field->child_count);
    builder->child_arrays = NEW_ARRAY(struct ArrowArray *, field->child_count);
    for (int i = 0; i < field->child_count; i++) {
        builder_init(&builder->children[i], &field->children[i]);
        builder->child_schemas[i] = &builder->children[i].schema;
        builder->child_arrays[i] = &builder->children[i].array;
    }
    builder->schema = (struct ArrowSchema){.format = KINDS[field->kind].format,
                                           .name = field->name,
                                           .flags = ARROW_FLAG_NULLABLE,
                                           .n_children = field->child_count,
                                           .children = builder->child_schemas,
                                           .release = release_schema};
    VECTOR_PUSH(builder->offsets, 0);
}

static void builder_free(FieldBuilder *builder) {
    for (int i = 0; i < builder->field->child_count; i++)
        builder_free(&builder->children[i]);
    free(builder->children);
    free(builder->child_schemas);
    free(builder->child_arrays);
    VECTOR_FREE(builder->valid);
    VECTOR_FREE(builder->values);
    VECTOR_FREE(builder->offsets);
}

static void append_bit(Buffer *bits, int64_t index, bool bit) {
    if (index % 8 == 0)
        buffer_push(bits, 0);
    VECTOR_LAST(*bits) = (char)(VECTOR_LAST(*bits) | bit << index % 8);
}

static void append_number(FieldBuilder *builder, Str text) {
    int64_t integer = 0;
    double real = 0;
    if (builder->field->kind == FIELD_INTEGER)
        str_to_integer(text, &integer);
    else if (str_to_number(text, &real) && builder->field->kind == FIELD_MOMENT)
        integer = llround(1000 * real);
    buffer_append(&builder->values, builder->field->kind == FIELD_REAL ? STR_OF(real) : STR_OF(integer));
}

static size_t builder_append(FieldBuilder *builder, const Json *value);

/* Members mostly come in the order of the fields. */
static size_t append_members(FieldBuilder *builder, const Json *object) {
    const Json *next = object != NULL ? object->child : NULL;
    size_t bytes = 0;
    for (int i = 0; i < builder->field->child_count; i++) {
        const char *name = builder->field->children[i].name;
        const Json *member = next != NULL && str_is(next->key, name) ? next : json_member(object, name);
        next = member != NULL ? member->next : next;
        bytes += builder_append(&builder->children[i], member);
    }
    return bytes;
}

/* Gives about the bytes that it took. */
static size_t builder_append(FieldBuilder *builder, const Json *value) {
    const bool valid = value != NULL && value->kind != JSON_NULL;
    const size_t before = builder->values.count;
    size_t bytes = sizeof(int32_t);
    switch (builder->field->kind) {
    case FIELD_TEXT:
        if (valid && (value->kind == JSON_ARRAY || value->kind == JSON_OBJECT))
            json_write(&builder->values, value);
        else
            buffer_append(&builder->values, json_text(value));
        VECTOR_PUSH(builder->offsets, (int32_t)builder->values.count);
        break;
    case FIELD_BOOLEAN:
        append_bit(&builder->values, builder->length, str_is(json_text(value), "true"));
        break;
    case FIELD_LIST:
        JSON_EACH(item, value)
            bytes += builder_append(&builder->children[0], item);
        VECTOR_PUSH(builder->offsets, (int32_t)builder->children[0].length);
        break;
    case FIELD_STRUCT:
        bytes += append_members(builder, value);
        break;
    default:
        append_number(builder, json_text(value));
    }
    append_bit(&builder->valid, builder->length++, valid);
    builder->nulls += !valid;
    return bytes + builder->values.count - before;
}

/* Describes the rows so far in `array`, and starts afresh. They last until the next is appended. */
static void builder_finish(FieldBuilder *builder) {
    const FieldKind kind = builder->field->kind;
    VECTOR_RESERVE(builder->values, 1);
    builder->buffers[0] = builder->nulls > 0 ? builder->valid.items : NULL;
    builder->buffers[1] = kind == FIELD_TEXT || kind == FIELD_LIST ? (const void *)builder->offsets.items
                                                                   : builder->values.items;
    builder->buffers[2] = builder->values.items;
    builder->array = (struct ArrowArray){.length = builder->length,
                                         .null_count = builder->nulls,
                                         .n_buffers = KINDS[kind].buffer_count,
                                         .n_children = builder->field->child_count,
                                         .buffers = builder->buffers,
                                         .children = builder->child_arrays,
                                         .release = release_array};
    for (int i = 0; i < builder->field->child_count; i++)
        builder_finish(&builder->children[i]);
    builder->length = builder->nulls = 0;
    builder->valid.count = builder->values.count = 0;
    builder->offsets.count = 1;
}

static bool write_group(ParquetWriter *writer, Error *error) {
    GError *failure = NULL;
    builder_finish(&writer->table);
    writer->bytes = 0;
    GArrowRecordBatch *batch = garrow_record_batch_import(&writer->table.array, writer->schema, &failure);
    GArrowTable *table =
        batch != NULL ? garrow_table_new_record_batches(writer->schema, &batch, 1, &failure) : NULL;
    if (table != NULL)
        gparquet_arrow_file_writer_write_table(writer->file, table, GROUP_ROWS, &failure);
    library_release(table);
    library_release(batch);
    return library_check(failure, error);
}

ParquetWriter *parquet_writer_open(int descriptor, const TableField *table, Error *error) {
    ParquetWriter *writer = NEW(ParquetWriter);
    GParquetWriterProperties *properties = gparquet_writer_properties_new();
    char *path = str_format("/proc/self/fd/%d", descriptor); /* the library takes only a name */
    GError *failure = NULL;
    builder_init(&writer->table, table);
    gparquet_writer_properties_set_compression(properties, GARROW_COMPRESSION_TYPE_SNAPPY, NULL);
    writer->schema = garrow_schema_import(&writer->table.schema, &failure);
    if (failure == NULL)
        writer->output = garrow_file_output_stream_new(path, FALSE, &failure);
    if (failure == NULL)
        writer->file = gparquet_arrow_file_writer_new_arrow(
            writer->schema, GARROW_OUTPUT_STREAM(writer->output), properties, &failure);
    library_release(properties);
    free(path);
    if (library_check(failure, error))
        return writer;
    parquet_writer_close(writer, false, error);
    return NULL;
}

bool parquet_write_row(ParquetWriter *writer, const Json *row, Error *error) {
    writer->bytes += builder_append(&writer->table, row);
    return (writer->table.length < GROUP_ROWS && writer->bytes < GROUP_BYTES) || write_group(writer, error);
}

bool parquet_writer_close(ParquetWriter *writer, bool whole, Error *error) {
    GError *failure = NULL;
    bool ok = whole && (writer->table.length == 0 || write_group(writer, error));
    if (ok) {
        gparquet_arrow_file_writer_close(writer->file, &failure);
        ok = library_check(failure, error);
    }
    library_release(writer->file);
    library_release(writer->output);
    library_release(writer->schema);
    builder_free(&writer->table);
    free(writer);
    return ok;
}
