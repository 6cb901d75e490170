/* What stands out among a page's tallies. */
#ifndef RETAG_PAGE_VERDICTS_H
#define RETAG_PAGE_VERDICTS_H

#include "page/news.h"
#include "page/tallies.h"

/* Borrows the tallies. */
typedef struct {
    const NightTallies *tallies;
    double bar_of_all, bar_of_group;
    double drift;      /* that is assumed of a rate */
    bool same_weekday; /* volumes are held against those nights alone */
} TallyJudge;

typedef struct {
    NightRate tonight;
    double usual; /* a rate, or for the calls their number; NaN if no earlier night says */
    double news;  /* the score, if it is news; else 0 */
    double apart; /* likewise, for a flag that is commoner in this group than in the rest tonight */
} TallyVerdict;

TallyJudge judge_make(const NightTallies *tallies);

/* `split` is the group's, and NULL for that of all calls. */
NightRate judge_rate(const TallyJudge *judge, const ColumnSplit *split, int group, int night, int measure);
TallyVerdict judge_measure(const TallyJudge *judge, const ColumnSplit *split, int group, int measure);

#endif
