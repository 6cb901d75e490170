/* Draws calls straight from a result's columns, which is far quicker than reading it as input. */
#ifndef RETAG_TOPICS_STORED_H
#define RETAG_TOPICS_STORED_H

#include "base/random.h"
#include "store/fresh.h"

/* Fills `calls` with the calls in `rows` whose lots are lowest, a few more than a sample takes, and as much
 * of each as a passage does. A call's lot is that of its COLUMN_PLACE. */
bool stored_draw_calls(Batch *calls, const char *path, const RowRanges *rows, Random lots, Error *error);

#endif
