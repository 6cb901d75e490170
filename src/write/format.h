/* What an export format implements. */
#ifndef RETAG_WRITE_FORMAT_H
#define RETAG_WRITE_FORMAT_H

#include "batch/shown.h"

typedef struct {
    bool without_mark; /* CSV starts with no byte-order mark */
    const Batch *gold; /* for CoNLL: their tags go before the predicted ones. May be NULL */
} WriteOptions;

typedef struct {
    const WriteOptions *options;
    ShownColumns shown;
    void *state; /* the format's own */
    Buffer out;  /* which it appends to */
    Arena arena; /* for one row */
} Writer;

/* `start` and `finish` may be NULL. `finish` also frees the state. */
typedef struct {
    const char *name;
    bool is_table;
    void (*start)(Writer *writer);
    void (*write)(Writer *writer, const Batch *batch, int row);
    bool (*finish)(Writer *writer, Error *error);
} WriteFormat;

extern const WriteFormat WRITE_JSONL, WRITE_CSV, WRITE_CONLL;

#endif
