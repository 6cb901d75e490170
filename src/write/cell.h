/* Cells that stay text in a spreadsheet. */
#ifndef RETAG_WRITE_CELL_H
#define RETAG_WRITE_CELL_H

#include "base/str.h"

/* Appends it quoted and guarded, and then `end`: a separator, or \n for the end of the line. */
void cell_write(Buffer *out, Str text, char end);

#endif
