/* Whether a region's share has changed by more than chance would have it. A region is a branch of the tree,
 * or the start of a trail. docs/discover.md gives the test. */
#ifndef RETAG_TOPICS_EVIDENCE_H
#define RETAG_TOPICS_EVIDENCE_H

#include "topics/sample.h"
#include "topics/trails.h"
#include "topics/tree.h"

typedef struct {
    const WardTree *tree;
    TrailWeb web;
    int *present, *all;      /* by node: the passages that are not yet in a change */
    double first_odds, odds; /* of a present passage against an earlier one: in all, and in a steady region */
    double logs[2][PERIOD_COUNT]; /* of each period's chance, after the drift that is allowed down and up */
    double news;                  /* the least ratio of shares that counts */
    double *n_log_n, *bonuses;    /* by count */
    double trust;                 /* from 0 to 1: how much of an independent draw a passage is */
    double bar, bar_odds; /* what a score must pass, infinite if none does; and the odds that it is for */
} ShareTest;

typedef struct {
    double score; /* 0 unless the change is large enough to be news */
    bool rises;
    int node;         /* or NONE for a trail */
    int start, steps; /* of a trail */
} ShareRegion;

/* The sample has both periods, and the tree and the lists were made without regard to them. */
void share_test_init(ShareTest *test, const WardTree *tree, const NeighbourLists *lists,
                     const TopicSample *sample);
void share_test_free(ShareTest *test);

/* Collective, and fails only on a signal to stop. Renews the bar if the odds have moved, and gives the region
 * with the best score, which may not pass it. */
bool share_test_search(ShareTest *test, ShareRegion *strongest, const Par *par, Error *error);

ShareRegion share_test_branch(const ShareTest *test, int node);

/* Those that are not yet in a change. The caller frees them. */
IntVector share_test_members(const ShareTest *test, ShareRegion region);

/* A flood of one topic lowers every other share. So later regions are held against what is left, for as long
 * as that is enough to go by. */
void share_test_remove(ShareTest *test, const IntVector *specimens, const TopicSample *sample);

#endif
