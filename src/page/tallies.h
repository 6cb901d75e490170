/* How many calls had each reason, flag and topic, by night and by group, with a fair sample of tonight's. */
#ifndef RETAG_PAGE_TALLIES_H
#define RETAG_PAGE_TALLIES_H

#include "page/splits.h"

enum { DAY_HOURS = 24, PICKS_OF_ALL = 20, PICKS_OF_GROUP = 3 };

/* The first two have one measure each, with the same number. */
typedef enum {
    MEASURE_CALLS,
    MEASURE_FLAGGED,
    MEASURE_FLAG,
    MEASURE_TOPIC,
    MEASURE_REASON,
    MEASURE_KINDS
} MeasureKind;

typedef struct {
    MeasureKind kind;
    Str name;                 /* empty for the calls without a reason, or a topic */
    bool known[NIGHT_LIMIT];  /* that night's run could have given it */
    int64_t hours[DAY_HOURS]; /* tonight's calls by their start, in UTC */
} CallMeasure;

typedef struct {
    uint32_t count, undecided;
} MeasureCount;

typedef struct {
    uint64_t lot; /* the highest are picked; 0 for no call */
    int64_t index;
} CallPick;

typedef struct {
    MeasureCount *counts; /* [night, measure] */
    CallPick *picks;      /* [measure, depth], by falling lot */
    double seconds[NIGHT_LIMIT];
    int64_t timed[NIGHT_LIMIT]; /* the calls that have seconds */
} GroupTally;

/* In days from 1970; all NONE for a night without dates. */
typedef struct {
    int first, last, busiest;
} NightDates;

/* Nights are numbered as in their list. All zeros is empty. */
typedef struct {
    Nights nights;
    ColumnSplits splits;
    VECTOR(CallMeasure) measures;
    int omitted[MEASURE_KINDS]; /* names past the limits */
    GroupTally *groups;
    NightDates dates[NIGHT_LIMIT];
} NightTallies;

bool tallies_make(NightTallies *tallies, const Page *page, Error *error);
void tallies_free(NightTallies *tallies);

static inline MeasureCount *tallies_at(const NightTallies *tallies, int group, int night, int measure) {
    return &tallies->groups[group].counts[(size_t)night * tallies->measures.count + (size_t)measure];
}

static inline int tallies_depth(int group) {
    return group == GROUP_OF_ALL ? PICKS_OF_ALL : PICKS_OF_GROUP;
}

static inline CallPick *tallies_picks(const NightTallies *tallies, int group, int measure) {
    return &tallies->groups[group].picks[(size_t)measure * (size_t)tallies_depth(group)];
}

static inline NightWalk tallies_walk_tonight(const NightTallies *tallies, const Page *page) {
    return (NightWalk){page->results[NEW], &tallies->nights.list[0].fresh, .topics = page->topics};
}

#endif
