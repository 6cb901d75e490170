/* The sets of like specimens in which a change is sought: the branches of their tree, and rings of neighbours
 * around many of them, since a tree often cuts a small topic in two. */
#ifndef RETAG_TOPICS_REGIONS_H
#define RETAG_TOPICS_REGIONS_H

#include "topics/neighbours.h"
#include "topics/tree.h"

#define AKIN 0.5F /* the least cosine of smoothed vectors that belong together */

/* The tree's nodes come first, and so the first regions are the specimens. All zeros is empty. */
typedef struct {
    const WardTree *tree;
    NeighbourLists rings;
    int count;
} Regions;

/* Collective, and fails only on a signal to stop. `smooth` holds the tree's points. */
bool regions_find(Regions *regions, const WardTree *tree, Matrix smooth, const Par *par, Error *error);
void regions_free(Regions *regions);

void regions_sum(const Regions *regions, int *values); /* by region, given those of the specimens */
void regions_list(const Regions *regions, int region, IntVector *specimens); /* appends */

#endif
