/* A place in an input file, from which reading can go on. */
#ifndef RETAG_READ_POSITION_H
#define RETAG_READ_POSITION_H

#include "base/str.h"

/* Between two rows. */
typedef struct {
    int64_t offset, line;
    int64_t row;                /* among the rows of the document that starts there */
    int64_t last_line, on_line; /* the line of the row before, and how many rows have begun on it */
} Position;

/* In one file. */
static inline int position_compare(Position a, Position b) {
    return a.offset != b.offset ? COMPARE(a.offset, b.offset)
           : a.line != b.line   ? COMPARE(a.line, b.line)
                                : COMPARE(a.row, b.row);
}

#endif
