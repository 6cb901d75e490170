/* The column table, which the journal, the HDF5 layout, the schema, `verify` and the exports all go by. */
#ifndef RETAG_BATCH_COLUMNS_H
#define RETAG_BATCH_COLUMNS_H

#include "batch/legend.h"

typedef enum { TYPE_UINT8, TYPE_INT32, TYPE_INT64, TYPE_FLOAT32, TYPE_FLOAT64, TYPE_POINTER } ItemType;

static inline size_t item_size(ItemType type) {
    static const size_t SIZES[] = {1, 4, 8, 4, 8, sizeof(void *)};
    return SIZES[type];
}

typedef enum {
    SHAPE_ONE,    /* one item a row */
    SHAPE_TEXT,   /* UTF-8 */
    SHAPE_JSON,   /* likewise: an object, or empty */
    SHAPE_LIST,   /* of TYPE_INT32 */
    SHAPE_BESIDE, /* an item for each of those in the list above it, whose offsets it shares in a file */
} ColumnShape;

/* The columns of SET_CALL are predicted too, and speak of a whole call. */
typedef enum { SET_INPUT, SET_PREDICTED, SET_GOLD, SET_CALL } ColumnSet;

/* A result file has two tables. */
typedef enum { TABLE_ROWS, TABLE_CALLS } ResultTable;

enum { LAST_PLACE = 40 };

typedef struct {
    const char *path; /* of its dataset, or NULL if it is not stored. `offsets` lies in the same group */
    int since;        /* the first format version that stores it */
    ColumnSet set;
    ColumnShape shape;
    ItemType type;
    NameTable names;           /* that its numbers stand for */
    bool may_be_none;          /* it is NONE, or NaN, until it is set; other columns are 0 or empty */
    const char *counts;        /* the dataset that says how often each name occurs, or NULL */
    const char *key;           /* in exports */
    int json_place, csv_place; /* there, from 1 to LAST_PLACE; 0 leaves it out */
    bool sparse;               /* JSON leaves it out of a row in which it is empty */
    bool of_turns;             /* a result has it only if some row has a call, a speaker or a time */
    const char *about;
} ColumnSpec;

typedef enum {
#define COLUMN(name, ...) COLUMN_##name,
#include "batch/columns.def"
#undef COLUMN
    COLUMN_COUNT,
} Column;

/* Defined here, so that what it says of a named column is a constant to the compiler. */
static const ColumnSpec COLUMNS[COLUMN_COUNT] = {
#define COLUMN(name, ...) {__VA_ARGS__},
#include "batch/columns.def"
#undef COLUMN
};

static inline bool column_is_stored(Column column) {
    return COLUMNS[column].path != NULL;
}

static inline ResultTable column_table(Column column) {
    return COLUMNS[column].set == SET_CALL ? TABLE_CALLS : TABLE_ROWS;
}

static inline bool column_stores_offsets(Column column) {
    return COLUMNS[column].shape != SHAPE_ONE && COLUMNS[column].shape != SHAPE_BESIDE;
}

static inline Str column_offsets_path(Column column, Arena *arena) {
    const char *path = COLUMNS[column].path;
    return arena_printf(arena, "%.*s/offsets", (int)(strrchr(path, '/') - path), path);
}

#endif
