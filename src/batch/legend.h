/* The names that a batch's numbers stand for. */
#ifndef RETAG_BATCH_LEGEND_H
#define RETAG_BATCH_LEGEND_H

#include "base/dict.h"

typedef enum { ROW_LABELLED, ROW_EMPTY, ROW_REJECTED, ROW_STATUS_COUNT } RowStatus;

typedef enum {
    NAMES_NONE,
    NAMES_STATUSES,
    NAMES_INTENTS,
    NAMES_SLOTS,
    NAMES_RULES,
    NAMES_FILES,
    NAMES_REASONS,
    NAMES_FLAGS,
    NAME_TABLE_COUNT,
} NameTable;

typedef struct {
    const char *path; /* of its dataset */
    const char *noun;
    bool by_name; /* rows that move to another legend are renumbered; else the numbers hold in any */
    int since;    /* the first format version that stores it */
} NameTableSpec;

extern const NameTableSpec NAME_TABLES[NAME_TABLE_COUNT];

/* Names are only ever added, so batches can share one. All zeros is empty. */
typedef struct {
    Dict tables[NAME_TABLE_COUNT];
} Legend;

const StrVector *legend_names(const Legend *legend, NameTable table);
void legend_free(Legend *legend);

const char *row_status_name(RowStatus status);

/* Empty for NONE. */
static inline Str legend_name(const Legend *legend, NameTable table, int number) {
    return number != NONE ? legend_names(legend, table)->items[number] : STR("");
}

static inline size_t legend_count(const Legend *legend, NameTable table) {
    return legend_names(legend, table)->count;
}

#endif
