/* Whether a region's share has changed by more than chance would have it. docs/discover.md gives the test. */
#ifndef RETAG_TOPICS_EVIDENCE_H
#define RETAG_TOPICS_EVIDENCE_H

#include "topics/regions.h"
#include "topics/sample.h"

/* What a steady region would show. */
typedef struct {
    double odds;                  /* of a present passage against an earlier one */
    double logs[2][PERIOD_COUNT]; /* of each period's chance, after the drift that is allowed downwards and
                                     upwards */
} SteadyOdds;

SteadyOdds steady_odds(double odds);

typedef struct {
    const Regions *regions;
    int *present, *all;        /* by region: passages */
    double *n_log_n, *bonuses; /* by count */
    double trust;              /* from 0 to 1: how much of an independent draw a passage is */
    double bar;                /* that a score must pass; infinite if none does */
} ShareTest;

/* The sample has both periods, and the regions were found without regard to them. */
void share_test_init(ShareTest *test, const Regions *regions, const TopicSample *sample);
void share_test_free(ShareTest *test);

/* 0 unless the change is large enough to be news. */
double share_test_score(const ShareTest *test, int region, const SteadyOdds *steady);

static inline bool share_test_rises(const ShareTest *test, int region, double odds) {
    return test->present[region] > odds * (test->all[region] - test->present[region]);
}

void share_test_remove(ShareTest *test, const IntVector *specimens); /* from every region */

#endif
