/* Says how input files are understood. */
#ifndef RETAG_INSPECT_PEEK_H
#define RETAG_INSPECT_PEEK_H

#include "inspect/sheet.h"
#include "read/options.h"

/* Writes of every file. Fails with STATUS_PARTIAL if some are not understood, and with STATUS_FAILED if none
 * is. */
bool peek_write(Sheet *sheet, const StrVector *paths, const ReadOptions *options, Error *error);

#endif
