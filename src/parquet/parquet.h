/* Parquet files, as rows of JSON values. This is the only user of Apache Arrow, which is optional: a build
 * without it has absent.c in place of the other sources, and both ways of opening a file then fail. */
#ifndef RETAG_PARQUET_PARQUET_H
#define RETAG_PARQUET_PARQUET_H

#include "base/json.h"

bool parquet_is_available(Error *error); /* else it says how to get it */

typedef struct ParquetReader ParquetReader;

/* Takes over the descriptor. NULL on failure. No message of this module names the file. */
ParquetReader *parquet_reader_open(int descriptor, Error *error);
void parquet_reader_close(ParquetReader *reader);

int64_t parquet_row_count(const ParquetReader *reader);
bool parquet_starts_group(const ParquetReader *reader, int64_t row);

/* An object with a member for each column, or NULL on failure. Its strings may not be UTF-8. It borrows from
 * `arena` and from its row group, which is kept in memory until a row of another is asked for. */
Json *parquet_read_row(ParquetReader *reader, int64_t row, Arena *arena, Error *error);

/* The names of the columns that the last row's group lacks, since this release of Arrow cannot decode them.
 */
Str parquet_undecoded_columns(const ParquetReader *reader);

typedef enum {
    FIELD_TEXT, /* takes any value: a list or an object as JSON */
    FIELD_BOOLEAN,
    FIELD_INTEGER,
    FIELD_REAL,
    FIELD_MOMENT, /* takes seconds from 1970 in UTC */
    FIELD_LIST,   /* of one child */
    FIELD_STRUCT, /* of one or more */
} FieldKind;

/* A column, or a part of one. Any may be null. */
typedef struct TableField {
    const char *name;
    FieldKind kind;
    int child_count;
    const struct TableField *children;
} TableField;

typedef struct ParquetWriter ParquetWriter;

/* `table` is a struct of the columns, and must outlive the writer. The descriptor is that of an empty regular
 * file, and stays the caller's. NULL on failure. */
ParquetWriter *parquet_writer_open(int descriptor, const TableField *table, Error *error);

/* Every value must fit its field. Members are found by name, and a missing one is null. */
bool parquet_write_row(ParquetWriter *writer, const Json *row, Error *error);

/* Completes the file if `whole`, and frees the writer in any case. */
bool parquet_writer_close(ParquetWriter *writer, bool whole, Error *error);

#endif
