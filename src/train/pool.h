/* Random samples of unlabelled files of any size, in bounded memory. Ranks share the files. A sample
 * depends on the files and the random stream alone, and every rank gets all of it. */
#ifndef RETAG_TRAIN_POOL_H
#define RETAG_TRAIN_POOL_H

#include "base/random.h"
#include "batch/labels.h"
#include "par/par.h"
#include "read/options.h"

enum { SAMPLED_ROW_BYTES = 2048 }; /* longer rows are passed over */

/* All zeros is empty. */
typedef struct {
    ReadOptions options;
    StrVector paths;
    VECTOR(int64_t) rows; /* by file, when it was counted; rows added later are not read */
    int64_t total;
    Arena arena;
} Pool;

/* Both are collective. Opening reads every file once, to count its rows. */
bool pool_open(Pool *pool, const StrVector *names, const ReadOptions *options, const Par *par, Error *error);

/* Appends about `wanted` rows, or all if there are fewer, in the files' order and with no labels. Rejected
 * and blank rows are left out. */
bool pool_sample(const Pool *pool, int64_t wanted, Random random, Batch *sample, const Par *par,
                 Error *error);

void pool_free(Pool *pool);

#endif
