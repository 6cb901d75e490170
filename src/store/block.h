/* Result rows, held as the columns of a result file. */
#ifndef RETAG_STORE_BLOCK_H
#define RETAG_STORE_BLOCK_H

#include "store/store.h"

typedef enum { ROW_LABELLED, ROW_EMPTY, ROW_REJECTED, ROW_STATUS_COUNT } RowStatus;

extern const char *const ROW_STATUS_NAMES[ROW_STATUS_COUNT];

enum { FLAG_REPAIRED = 1 }; /* bytes that were not UTF-8 became U+FFFD */

typedef enum {
    COLUMN_STATUS,
    COLUMN_FLAGS,
    COLUMN_FILE,
    COLUMN_LINE,
    COLUMN_INTENT,
    COLUMN_CONFIDENCE,
    COLUMN_TEXT_OFFSETS,
    COLUMN_TEXT,
    COLUMN_ID_OFFSETS,
    COLUMN_ID,
    COLUMN_REASON_OFFSETS,
    COLUMN_REASON,
    COLUMN_EXTRA_OFFSETS,
    COLUMN_EXTRA,
    COLUMN_SLOT_OFFSETS,
    COLUMN_SLOT_LABEL,
    COLUMN_SLOT_START,
    COLUMN_SLOT_END,
    COLUMN_VALUE_OFFSETS,
    COLUMN_VALUE,
    COLUMN_FIRED_OFFSETS,
    COLUMN_FIRED,
    COLUMN_GAVE_UP_OFFSETS,
    COLUMN_GAVE_UP,
    COLUMN_CONSTRAINT_OFFSETS,
    COLUMN_CONSTRAINT,
    COLUMN_COUNT,
} Column;

typedef enum {
    SHAPE_ROW,     /* one value a row */
    SHAPE_OFFSETS, /* where each row ends in the SHAPE_VALUES columns right after it; a file adds a leading 0
                    */
    SHAPE_VALUES,
} ColumnShape;

typedef struct {
    const char *name;
    StoreType type;
    ColumnShape shape;
} ColumnSpec;

extern const ColumnSpec COLUMNS[COLUMN_COUNT];

/* Numbers refer to the tables of a ResultHeader. */
typedef struct {
    uint8_t status, flags;
    int32_t file;
    int64_t line;
    int32_t intent; /* or NONE */
    float confidence;
    Str text, id, reason;
    Str extra;       /* the other input columns as a JSON object, or empty */
    Str slot_values; /* a line for each slot, up to the last that has a value */
    int slot_count, fired_count, gave_up_count, constraint_count;
    const int32_t *slot_labels, *slot_starts, *slot_ends;
    const int32_t *fired, *gave_up, *constraints;
} ResultRow;

/* Takes the next slot's value off a copy of ResultRow.slot_values. Empty if it has none. */
static inline Str slot_values_next(Str *rest) {
    const Str value = str_slice(*rest, 0, str_find(*rest, '\n'));
    *rest = str_after(*rest, MIN(value.size + 1, rest->size));
    return value;
}

/* All zeros is empty. */
typedef struct {
    Buffer columns[COLUMN_COUNT];
} Block;

static inline int64_t block_length(const Block *block, Column column) {
    return (int64_t)(block->columns[column].count / store_type_size(COLUMNS[column].type));
}

static inline int block_rows(const Block *block) {
    return (int)block->columns[COLUMN_STATUS].count;
}

/* A row goes in as two halves, since its labels come later: all inputs in order, and all labels in
 * the same order. The input half is file, line, flags, text, id, reason and extra. */
void block_add_input(Block *block, const ResultRow *row);
void block_add_labels(Block *block, const ResultRow *row);

ResultRow block_row(const Block *block, int index); /* points into the block */
Str block_text(const Block *block, int index);      /* the same; needs only the input half */
void block_clear(Block *block);
void block_free(Block *block);

#endif
