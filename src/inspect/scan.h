/* One pass over the rows of input files of any size. */
#ifndef RETAG_INSPECT_SCAN_H
#define RETAG_INSPECT_SCAN_H

#include "read/reader.h"

/* The batch has one row, and lasts only for the call. */
typedef void RowVisitor(void *context, Batch *batch);

/* Rejected rows are passed over, with one warning. So is what cannot be read of a file: the others are
 * still read, and it then fails with STATUS_PARTIAL. */
bool scan_rows(const StrVector *names, const ReadOptions *options, RowVisitor *visit, void *context,
               Error *error);

#endif
