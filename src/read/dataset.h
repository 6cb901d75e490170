/* Labelled data, held in memory. */
#ifndef RETAG_READ_DATASET_H
#define RETAG_READ_DATASET_H

#include "read/reader.h"

/* Fills an empty batch. Skips blank rows, and bad ones with a warning. Fails if too many are bad, or none is
 * left. With `whole_calls` the rows are grouped into calls, in which a blank turn or one without an intent is
 * context. Only in a call that has a reason and no other label do turns stay chosen without gold. */
bool dataset_load(Batch *examples, const StrVector *names, const ReadOptions *options, Error *error);

#endif
