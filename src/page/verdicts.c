#include "page/verdicts.h"

/* The chance that a steady night has any news of all its calls; and any of a group. */
static const double FALSE_ALARM = 0.005, FALSE_ALARM_OF_GROUPS = 0.005;

/* The share of the calls below which a group's own volume is no news: agents have days off. */
static const double LARGE_GROUP = 0.1;

enum { WEEK = 7 };

static double calls_of(const NightTallies *tallies, int group, int night) {
    return tallies_at(tallies, group, night, MEASURE_CALLS)->count;
}

static bool is_same_weekday(const NightTallies *tallies, int night) {
    const int today = tallies->dates[0].busiest;
    const int then = tallies->dates[night].busiest;
    return today != NONE && then != NONE && today != then && (today - then) % WEEK == 0;
}

static bool is_tested(const NightTallies *tallies, int group, int measure) {
    for (int night = 0; night < tallies->nights.count; night++)
        if (tallies_at(tallies, group, night, measure)->count > 0)
            return tallies->measures.items[measure].kind != MEASURE_TOPIC;
    return false;
}

static double assume_drift(const TallyJudge *judge) {
    const NightTallies *tallies = judge->tallies;
    RateHistory *reasons = NEW_ARRAY(RateHistory, tallies->measures.count);
    for (int measure = 0; (size_t)measure < tallies->measures.count; measure++)
        for (int night = 0;
             night < tallies->nights.count && tallies->measures.items[measure].kind == MEASURE_REASON;
             night++)
            reasons[measure].nights[night] = judge_rate(judge, NULL, GROUP_OF_ALL, night, measure);
    const double drift = news_assume_drift(reasons, (int)tallies->measures.count);
    free(reasons);
    return drift;
}

TallyJudge judge_make(const NightTallies *tallies) {
    int rates[2] = {0}; /* of groups, and of all calls */
    for (int group = 0; group < tallies->splits.groups; group++)
        for (int measure = 0; (size_t)measure < tallies->measures.count; measure++)
            rates[group == GROUP_OF_ALL] += is_tested(tallies, group, measure);
    TallyJudge judge = {tallies, news_bar(rates[1], FALSE_ALARM), news_bar(rates[0], FALSE_ALARM_OF_GROUPS),
                        0, false};
    judge.drift = assume_drift(&judge);
    for (int night = 1; night < tallies->nights.count; night++)
        judge.same_weekday |= is_same_weekday(tallies, night);
    return judge;
}

NightRate judge_rate(const TallyJudge *judge, const ColumnSplit *split, int group, int night, int measure) {
    const NightTallies *tallies = judge->tallies;
    const MeasureCount *own = tallies_at(tallies, group, night, measure);
    const double all = calls_of(tallies, GROUP_OF_ALL, night);
    const bool lacks_column =
        split != NULL && night > 0 && all > 0 && calls_of(tallies, split->first_group, night) == all;
    if (lacks_column || !tallies->measures.items[measure].known[night])
        return (NightRate){0};
    return (NightRate){own->count, measure == MEASURE_CALLS
                                       ? RATE_OF_VOLUME
                                       : MAX(calls_of(tallies, group, night) - own->undecided, own->count)};
}

static double past(double score, double bar) {
    return fabs(score) > bar ? score : 0;
}

/* With `as_volume`, of the measure's count and not its rate. */
static Departure weigh(const TallyJudge *judge, const ColumnSplit *split, int group, int measure,
                       bool as_volume) {
    RateHistory history = {0};
    NightRate *rates = history.nights;
    for (int night = 0; night < judge->tallies->nights.count; night++) {
        if (as_volume && night > 0 && judge->same_weekday && !is_same_weekday(judge->tallies, night))
            continue;
        rates[night] = judge_rate(judge, split, group, night, measure);
        rates[night].of = as_volume && rates[night].of > 0 ? RATE_OF_VOLUME : rates[night].of;
    }
    return news_weigh(&history, judge->drift);
}

/* A group's volume is news only if it does not just follow that of all calls. */
static double weigh_share_of_calls(const TallyJudge *judge, const ColumnSplit *split, int group) {
    const NightTallies *tallies = judge->tallies;
    RateHistory history = {0};
    NightRate *rates = history.nights;
    for (int night = 0; night < tallies->nights.count; night++)
        if (judge_rate(judge, split, group, night, MEASURE_CALLS).of > 0)
            rates[night] =
                (NightRate){calls_of(tallies, group, night), calls_of(tallies, GROUP_OF_ALL, night)};
    const Departure share = news_weigh(&history, judge->drift);
    return share.usual >= LARGE_GROUP || rates[0].count >= LARGE_GROUP * rates[0].of ? share.score : 0;
}

static double weigh_against_rest(const TallyJudge *judge, NightRate own, int measure) {
    const NightRate all = judge_rate(judge, NULL, GROUP_OF_ALL, 0, measure);
    return MAX(
        news_weigh(&(RateHistory){{own, {all.count - own.count, all.of - own.of}}}, judge->drift).score, 0);
}

TallyVerdict judge_measure(const TallyJudge *judge, const ColumnSplit *split, int group, int measure) {
    const MeasureKind kind = judge->tallies->measures.items[measure].kind;
    const double bar = split != NULL ? judge->bar_of_group : judge->bar_of_all;
    const Departure departure = weigh(judge, split, group, measure, kind == MEASURE_CALLS);
    TallyVerdict verdict = {judge_rate(judge, split, group, 0, measure),
                            departure.usual * (kind == MEASURE_CALLS ? RATE_OF_VOLUME : 1),
                            past(departure.score, bar), 0};
    if (kind == MEASURE_CALLS && split != NULL &&
        verdict.news * past(weigh_share_of_calls(judge, split, group), bar) <= 0)
        verdict.news = 0;

    /* A flood of one reason lowers every other share, so a fall must be one in calls too. */
    if (kind == MEASURE_REASON && verdict.news < 0 &&
        weigh(judge, split, group, measure, true).score > -bar / 2)
        verdict.news = 0;
    if (kind == MEASURE_FLAG && split != NULL)
        verdict.apart = past(weigh_against_rest(judge, verdict.tonight, measure), bar);
    return verdict;
}
