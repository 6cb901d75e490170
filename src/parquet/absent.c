/* Stands in for the module in a build without Apache Arrow. Nothing can be opened, so the rest is never
 * called. */
#include <unistd.h>

#include "parquet/parquet.h"

bool parquet_is_available(Error *error) {
    return FAIL(error,
                "this retag was built without Parquet; use JSON Lines or CSV, or install Apache Arrow's "
                "GLib library (conda-forge's arrow-c-glib) and build again, as docs/install.md shows");
}

ParquetReader *parquet_reader_open(int descriptor, Error *error) {
    close(descriptor);
    parquet_is_available(error);
    return NULL;
}

void parquet_reader_close(ParquetReader *reader) {
    (void)reader;
}

int64_t parquet_row_count(const ParquetReader *reader) {
    (void)reader;
    return 0;
}

bool parquet_starts_group(const ParquetReader *reader, int64_t row) {
    (void)reader, (void)row;
    return false;
}

Json *parquet_read_row(ParquetReader *reader, int64_t row, Arena *arena, Error *error) {
    (void)reader, (void)row, (void)arena;
    parquet_is_available(error);
    return NULL;
}

Str parquet_undecoded_columns(const ParquetReader *reader) {
    (void)reader;
    return STR("");
}

ParquetWriter *parquet_writer_open(int descriptor, const TableField *table, Error *error) {
    (void)descriptor, (void)table;
    parquet_is_available(error);
    return NULL;
}

bool parquet_write_row(ParquetWriter *writer, const Json *row, Error *error) {
    (void)writer, (void)row;
    return parquet_is_available(error);
}

bool parquet_writer_close(ParquetWriter *writer, bool whole, Error *error) {
    (void)writer, (void)whole;
    return parquet_is_available(error);
}
