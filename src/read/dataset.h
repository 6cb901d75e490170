/* Labelled data, held in memory. */
#ifndef RETAG_READ_DATASET_H
#define RETAG_READ_DATASET_H

#include "read/reader.h"

/* Fills an empty batch. Skips blank rows, and bad ones with a warning. Fails if too many are bad, or none is
 * left. */
bool dataset_load(Batch *examples, const StrVector *names, const ReadOptions *options, Error *error);

#endif
