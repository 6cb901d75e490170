/* The carried columns by which a page can be split, such as a queue or an agent. Each value is a group of
 * calls. The groups of all columns are numbered together, after the one of all calls. */
#ifndef RETAG_PAGE_SPLITS_H
#define RETAG_PAGE_SPLITS_H

#include "page/walk.h"

enum { SPLIT_LIMIT = 8, GROUP_OF_ALL = 0 };

typedef struct {
    Str column;
    Dict values;     /* the first is empty, for calls that have none */
    int first_group; /* then one for each further value, and one for all others */
} ColumnSplit;

/* All zeros is empty. */
typedef struct {
    ColumnSplit list[SPLIT_LIMIT];
    int count;
    int groups;
    Arena arena, scratch;
} ColumnSplits;

/* The columns that are `named`, or else those that sort calls into groups. `before` walks the night before,
 * so that a group is there even when it has no calls; it may be NULL. */
bool splits_choose(ColumnSplits *splits, const StrVector *named, NightWalk tonight, NightWalk *before,
                   Error *error);
void splits_free(ColumnSplits *splits);

/* Sets 1 + splits->count groups, those of the call at hand. */
void splits_place(ColumnSplits *splits, const NightWalk *walk, int *groups);

static inline Range split_groups(const ColumnSplit *split) {
    return (Range){split->first_group, split->first_group + dict_count(&split->values) + 1};
}

#endif
