#include "page/news.h"

#include <math.h>

/* The least change that matters, as a ratio of odds and in calls. */
static const double LEAST_RATIO = 1.2, LEAST_CALLS = 5;

/* The least drift of log odds that is assumed, and as how many nights' evidence the assumption counts. */
static const double LEAST_DRIFT = 0.1, ASSUMED_NIGHTS = 3;

/* To show a drift, so many rates must be sampled at least so finely. */
enum { FEWEST_RATES = 6 };
static const double COARSEST_SAMPLING = 0.05;

/* A night that stands so far from the others was news itself, and is no part of what is usual. */
static const double ODD_SCORE = 5;
enum { FEWEST_FOR_ODD = 5 };

static double rate(NightRate night) {
    return night.count / night.of;
}

static NightRate pool(const NightRate *nights, int count) {
    NightRate all = {0};
    for (int i = 0; i < count; i++)
        all = (NightRate){all.count + nights[i].count, all.of + nights[i].of};
    return all;
}

static double deviance(NightRate night, double chance) {
    const double own = rate(night);
    return 2 * ((own > 0 ? night.count * log(own / chance) : 0) +
                (own < 1 ? (night.of - night.count) * (log1p(-own) - log1p(-chance)) : 0));
}

/* Pearson's, times p (1 - p). */
static double squared_gap(NightRate night, double chance) {
    return night.of * (rate(night) - chance) * (rate(night) - chance);
}

/* The variance of tonight's log odds about the pooled ones, beyond that of sampling. DerSimonian and Laird's
 * estimate of a night's variance counts double, since it is uncertain itself, and is averaged with the
 * assumed one. */
static double find_drift(const NightRate *nights, int count, double assumed) {
    const NightRate all = pool(nights, count);
    const double variance = rate(all) * (1 - rate(all));
    const double freedom = count - 1;
    double gaps = 0;
    double concentration = 0;
    for (int i = 0; i < count; i++) {
        gaps += squared_gap(nights[i], rate(all));
        concentration += (nights[i].of / all.of) * (nights[i].of / all.of);
    }
    const double seen = count > 1 && variance > 0
                            ? MAX(gaps / variance - freedom, 0) / (variance * all.of * (1 - concentration))
                            : 0;
    return (1 + concentration) * (ASSUMED_NIGHTS * assumed + 2 * count * seen) / (ASSUMED_NIGHTS + freedom);
}

static double log_odds(NightRate night) {
    return log(MAX(night.count, 0.5) / MAX(night.of - night.count, 0.5));
}

/* The change in log odds, over its standard error. Sampling's part of that comes from the likelihood ratio,
 * which holds for small counts. */
static double score(const NightRate *nights, int count, NightRate tonight, double assumed) {
    const NightRate before = pool(nights, count);
    const double odds[] = {rate(before) * (1 - rate(tonight)), rate(tonight) * (1 - rate(before))};
    if (MAX(odds[0], odds[1]) <= LEAST_RATIO * MIN(odds[0], odds[1]) ||
        fabs(tonight.count - rate(before) * tonight.of) < LEAST_CALLS)
        return 0;
    const double chance = (before.count + tonight.count) / (before.of + tonight.of);
    const double change = log_odds(tonight) - log_odds(before);
    const double evidence = deviance(before, chance) + deviance(tonight, chance);
    return change / sqrt(change * change / evidence + find_drift(nights, count, assumed));
}

/* Moves the night that is furthest from the others to the end, and says whether it was news. */
static bool set_aside_odd(NightRate *nights, int count, double assumed) {
    const double chance = rate(pool(nights, count));
    int furthest = 0;
    for (int i = 1; i < count; i++)
        if (squared_gap(nights[i], chance) > squared_gap(nights[furthest], chance))
            furthest = i;
    const NightRate odd = nights[furthest];
    nights[furthest] = nights[count - 1];
    nights[count - 1] = odd;
    return fabs(score(nights, count - 1, odd, assumed)) > ODD_SCORE;
}

Departure news_weigh(const RateHistory *history, double assumed_drift) {
    const NightRate tonight = history->nights[0];
    NightRate nights[NIGHT_LIMIT];
    int kept = 0;
    for (int i = 1; i < NIGHT_LIMIT; i++)
        if (history->nights[i].of > 0)
            nights[kept++] = history->nights[i];
    if (kept == 0)
        return (Departure){NAN, 0};
    if (kept >= FEWEST_FOR_ODD && set_aside_odd(nights, kept, assumed_drift))
        kept--;
    return (Departure){rate(pool(nights, kept)),
                       tonight.of > 0 ? score(nights, kept, tonight, assumed_drift) : 0};
}

typedef struct {
    double change, sampling; /* of log odds between two nights, and its variance */
} RateStep;

static int compare_steps(const void *a, const void *b) {
    return COMPARE(((const RateStep *)a)->change, ((const RateStep *)b)->change);
}

static double sampling_of(NightRate night) {
    return 1 / MAX(night.count, 0.5) + 1 / MAX(night.of - night.count, 0.5);
}

/* Each step gives the drift at which it would be of median size. A flood moves all the other shares alike, so
 * steps are taken from their own median. */
double news_assume_drift(const RateHistory *rates, int count) {
    static const double MEDIAN_SQUARE = 0.455; /* of a standard normal */
    VECTOR(RateStep) steps = {0};
    VECTOR(double) drifts = {0};
    for (int night = 1; night < NIGHT_LIMIT; night++) {
        steps.count = 0;
        for (int i = 0; i < count; i++) {
            const NightRate *pair = &rates[i].nights[night - 1];
            const RateStep step = {log_odds(pair[0]) - log_odds(pair[1]),
                                   sampling_of(pair[0]) + sampling_of(pair[1])};
            if (step.sampling <= COARSEST_SAMPLING)
                VECTOR_PUSH(steps, step);
        }
        VECTOR_SORT(steps, compare_steps);
        for (size_t i = 0; steps.count >= FEWEST_RATES && i < steps.count; i++) {
            const double gap = steps.items[i].change - steps.items[steps.count / 2].change;
            if (i != steps.count / 2)
                VECTOR_PUSH(drifts, (gap * gap / MEDIAN_SQUARE - steps.items[i].sampling) / 2);
        }
    }
    doubles_sort(drifts.items, drifts.count);
    /* Half a standard error below the median, since a few noisy steps would else hide real news. */
    const double steps_below = (double)drifts.count / 2 - sqrt((double)drifts.count) / 4;
    const double drift = drifts.count > 0 ? drifts.items[(size_t)steps_below] : 0;
    VECTOR_FREE(steps);
    VECTOR_FREE(drifts);
    return MAX(drift, LEAST_DRIFT * LEAST_DRIFT);
}

double news_bar(int rates, double chance) {
    double bar = 0;
    for (int bit = 3; bit > -12; bit--)
        if (MAX(rates, 1) * erfc((bar + ldexp(1, bit)) / sqrt(2)) > chance)
            bar += ldexp(1, bit);
    return bar;
}
