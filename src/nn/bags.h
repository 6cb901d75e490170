#ifndef RETAG_NN_BAGS_H
#define RETAG_NN_BAGS_H

#include "base/dict.h"

/* A short list of ids for each row. */
typedef struct {
    const int *starts; /* by row, and one more */
    const int *ids;
} Bags;

static inline int bags_size(Bags bags, int row) {
    return bags.starts[row + 1] - bags.starts[row];
}

static inline const int *bags_ids(Bags bags, int row) {
    return bags.ids + bags.starts[row];
}

/* `sets` hold bags for the same `*rows` rows. Of rows that are equal in every set, this keeps the
 * first, and updates the sets and the count. Returns each old row's new number. */
const int *bags_merge_equal_rows(Bags *sets, size_t set_count, int *rows, Arena *arena);

#endif
