/* Joins points into a tree by Ward's method: always the two groups whose union adds least to the sum of
 * squares. */
#ifndef RETAG_TOPICS_TREE_H
#define RETAG_TOPICS_TREE_H

#include "base/dict.h"
#include "topics/vectors.h"

typedef struct {
    int children[2]; /* NONE for a leaf */
    int parent;      /* NONE for the root */
    float cost;      /* what the join added; no less than a child's */
} WardNode;

/* The leaves come first, and the others by rising cost. So the last k - 1 are those to undo for k groups. All
 * zeros is empty. */
typedef struct {
    int leaves, count;
    WardNode *nodes;
} WardTree;

/* Collective, and fails only on a signal to stop. There is at least one point, and no weight is under 1. */
bool ward_build(WardTree *tree, Matrix points, const float *weights, const Par *par, Error *error);
void ward_free(WardTree *tree);

/* Cuts the tree into so many groups, or as many as it has leaves, and numbers each leaf's from 0. */
void ward_cut(const WardTree *tree, int count, int *groups);

void ward_sum(const WardTree *tree, int *values);                  /* by node, given those of the leaves */
void ward_list(const WardTree *tree, int node, IntVector *leaves); /* appends */

#endif
