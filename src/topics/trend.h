/* Which branches of a tree over present and earlier passages have changed. docs/discover.md gives the test.
 */
#ifndef RETAG_TOPICS_TREND_H
#define RETAG_TOPICS_TREND_H

#include "topics/sample.h"
#include "topics/tree.h"

typedef enum { TREND_NEW, TREND_RISING, TREND_FALLING, TREND_STEADY } Trend; /* the most notable first */

const char *trend_name(Trend trend);

typedef struct {
    int node;
    Trend trend;
    double evidence; /* a log likelihood ratio */
    double odds;     /* of a present passage against an earlier one, in what did not change */
} BranchChange;

typedef VECTOR(BranchChange) BranchChanges;

/* Appends them in the order found, the strongest first. A branch does not include those found before it. The
 * tree's leaves are the specimens, and it was built without regard to their periods. */
void trend_find(BranchChanges *changes, const WardTree *tree, const TopicSample *sample);

/* The trend of a part of a changed branch, given its counts by period. */
Trend trend_of_part(const BranchChange *change, const int *counts);

#endif
