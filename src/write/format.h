/* What an export format implements. */
#ifndef RETAG_WRITE_FORMAT_H
#define RETAG_WRITE_FORMAT_H

#include "write/layout.h"
#include "write/sink.h"

typedef struct {
    bool flat;
    bool without_mark; /* CSV and TSV start with no byte-order mark */
    const Batch *gold; /* for CoNLL: their tags go before the predicted ones. May be NULL */
} WriteOptions;

typedef struct WriteFormat WriteFormat;

typedef struct {
    const WriteFormat *format;
    const WriteOptions *options;
    TableLayout layout;
    Sink *sink;
    void *state; /* the format's own */
    Buffer out;  /* which it appends to, unless it uses the sink itself */
    Arena arena; /* for one row */
} Writer;

/* Only `write` is required. `finish` follows any `start`, and frees the state; `whole` says that all went
 * well.
 */
struct WriteFormat {
    const char *name;
    const char *suffixes; /* of its files' names, separated by spaces */
    bool is_table;        /* it has the columns of CSV, and not those of JSON */
    bool is_typed;        /* as TableLayout.typed */
    bool compresses_itself;
    bool (*is_available)(Error *error);
    bool (*start)(Writer *writer, Error *error);
    bool (*write)(Writer *writer, const Batch *batch, int row, Error *error);
    bool (*finish)(Writer *writer, bool whole, Error *error);
};

extern const WriteFormat WRITE_JSONL, WRITE_CSV, WRITE_TSV, WRITE_CONLL, WRITE_PARQUET;

#endif
