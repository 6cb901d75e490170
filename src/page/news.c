#include "page/news.h"

#include <math.h>
#include <stdbool.h>

#include "base/memory.h"

/* The least change that matters, as a ratio of odds and in calls. */
static const double LEAST_RATIO = 1.2, LEAST_CALLS = 5;

/* The drift of log odds from night to night that is assumed, and as how many nights' evidence. */
static const double ASSUMED_DRIFT = 0.1, ASSUMED_NIGHTS = 3;

/* A night that stands so far from the others was news itself, and is no part of what is usual. */
static const double ODD_SCORE = 3.5;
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
 * estimate of a night's variance is widened as Student's t is near the bar, t² / z² = 1 + 6 / freedom, and
 * averaged with the assumed one. */
static double find_drift(const NightRate *nights, int count) {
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
    return (1 + concentration) * (ASSUMED_NIGHTS * ASSUMED_DRIFT * ASSUMED_DRIFT + (freedom + 6) * seen) /
           (ASSUMED_NIGHTS + freedom);
}

/* The signed root of the likelihood ratio, which holds for small counts, shrunk to allow for drift. */
static double score(const NightRate *nights, int count, NightRate tonight) {
    const NightRate before = pool(nights, count);
    const double odds[] = {rate(before) * (1 - rate(tonight)), rate(tonight) * (1 - rate(before))};
    if (MAX(odds[0], odds[1]) <= LEAST_RATIO * MIN(odds[0], odds[1]) ||
        fabs(tonight.count - rate(before) * tonight.of) < LEAST_CALLS)
        return 0;
    const double chance = (before.count + tonight.count) / (before.of + tonight.of);
    const double sampling = (1 / before.of + 1 / tonight.of) / (chance * (1 - chance));
    const double evidence = MAX(deviance(before, chance) + deviance(tonight, chance), 0);
    return copysign(sqrt(evidence / (1 + find_drift(nights, count) / sampling)), odds[1] - odds[0]);
}

/* Moves the night that is furthest from the others to the end, and says whether it was news. */
static bool set_aside_odd(NightRate *nights, int count) {
    const double chance = rate(pool(nights, count));
    int furthest = 0;
    for (int i = 1; i < count; i++)
        if (squared_gap(nights[i], chance) > squared_gap(nights[furthest], chance))
            furthest = i;
    const NightRate odd = nights[furthest];
    nights[furthest] = nights[count - 1];
    nights[count - 1] = odd;
    return fabs(score(nights, count - 1, odd)) > ODD_SCORE;
}

Departure news_weigh(const NightRate *earlier, int count, NightRate tonight) {
    NightRate nights[NIGHT_LIMIT];
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (earlier[i].of > 0)
            nights[kept++] = earlier[i];
    if (kept == 0)
        return (Departure){NAN, 0};
    if (kept >= FEWEST_FOR_ODD && set_aside_odd(nights, kept))
        kept--;
    return (Departure){rate(pool(nights, kept)), tonight.of > 0 ? score(nights, kept, tonight) : 0};
}

double news_bar(int rates, double chance) {
    double bar = 0;
    for (int bit = 3; bit > -12; bit--)
        if (MAX(rates, 1) * erfc((bar + ldexp(1, bit)) / sqrt(2)) > chance)
            bar += ldexp(1, bit);
    return bar;
}
