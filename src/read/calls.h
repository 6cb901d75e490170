/* Reads a file as batches of whole calls, in bounded memory, wherever their turns stand in it. */
#ifndef RETAG_READ_CALLS_H
#define RETAG_READ_CALLS_H

#include "read/reader.h"

/* Each call is a run of rows in the order of its turns, and may hold context and rejected rows. COLUMN_PLACE
 * rises in input order, over all `paths` that are read as one. The batch lasts only for the call. Returning
 * false, with `error` set, ends the reading. */
typedef bool CallVisitor(void *context, Batch *batch, Error *error);

/* Grouped calls come in input order. Others are sorted through TMPDIR, and come in an order that depends only
 * on the input. With calls_span_files the `paths` are read as one. What cannot be read of a file is passed
 * over with a warning, and this then fails with STATUS_PARTIAL once the rest is done. */
bool calls_read(const StrVector *paths, const ReadOptions *options, CallVisitor *visit, void *context,
                Error *error);

#endif
