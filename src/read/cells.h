/* Splits the records of CSV and TSV into cells.
 *
 * A cell is quoted only if its closing quote is followed by a separator or the end of the line. Any
 * other quote is plain text, so a stray one cannot swallow the rows after it. */
#ifndef RETAG_READ_CELLS_H
#define RETAG_READ_CELLS_H

#include "base/arena.h"

typedef struct {
    Str raw; /* without its outer quotes */
    bool quoted;
} TableCell;

typedef struct {
    char separator;          /* \n for a table of one column */
    bool padded;             /* spaces around the separators are no part of the cells */
    VECTOR(TableCell) cells; /* of the last record */
} Splitter;

/* Splits off one record and gives its size, line end included; false if more text is needed, which
 * cannot be if the text is `complete`. Quoted cells may hold line ends if `multiline`. */
bool cells_split(Splitter *splitter, Str text, bool complete, bool multiline, size_t *size);

size_t cells_used(const Splitter *splitter);  /* up to the last that is not blank */
Str cell_value(TableCell cell, Arena *arena); /* with doubled quotes made single */

/* A spreadsheet would run a cell that starts with = + - or @ as a formula. A leading apostrophe keeps it
 * text; one is also needed where the text already looks guarded, so that the guard can be undone. */
bool cell_needs_guard(Str text);

#endif
