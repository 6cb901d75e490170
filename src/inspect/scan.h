/* One pass over the calls and lone rows of input files of any size. */
#ifndef RETAG_INSPECT_SCAN_H
#define RETAG_INSPECT_SCAN_H

#include "read/calls.h"

/* The batch is as for a CallVisitor, without the carried columns. COLUMN_PLACE rises over all the files. */
typedef void BatchVisitor(void *context, Batch *batch);

/* A pipe is read only once, so its calls are whole only if their turns lie near one another. Rejected rows
 * get one warning. So does what cannot be read of a file: the others are still read, and it then fails with
 * STATUS_PARTIAL. */
bool scan_calls(const StrVector *names, const ReadOptions *options, BatchVisitor *visit, void *context,
                Error *error);

#endif
