/* Random samples of unlabelled files of any size, in bounded memory. Ranks share the files. A sample
 * depends on the files and the random stream alone, and every rank gets all of it. */
#ifndef RETAG_TRAIN_POOL_H
#define RETAG_TRAIN_POOL_H

#include "base/random.h"
#include "batch/labels.h"
#include "par/par.h"
#include "read/options.h"

enum { SAMPLED_ROW_BYTES = 2048 }; /* longer rows are passed over */

/* As it was when it was counted. Lone rows that are added later are not read. */
typedef struct {
    int64_t rows, turns; /* those that --where selects; those of them that are in calls */
    int64_t checksum;
} PoolFile;

/* All zeros is empty. */
typedef struct {
    ReadOptions options;
    StrVector paths;
    VECTOR(PoolFile) files;
    int64_t total;
    uint64_t checksum; /* of every row, and of how it is read */
    Arena arena;
} Pool;

/* Both are collective. Opening reads every file once, to count its rows. */
bool pool_open(Pool *pool, const StrVector *names, const ReadOptions *options, const Par *par, Error *error);

/* Appends about `wanted` rows, or all if there are fewer, in the files' order and with no labels. Calls come
 * whole. Rejected, blank and long rows are left out, or are context. */
bool pool_sample(const Pool *pool, int64_t wanted, Random random, Batch *sample, const Par *par,
                 Error *error);

void pool_free(Pool *pool);

#endif
