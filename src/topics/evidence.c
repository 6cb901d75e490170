#include "topics/evidence.h"

#include "base/pulse.h"
#include "base/random.h"

/* When nothing has changed, the chance of any alarm is at most ALARMS / SHUFFLES. */
enum { SHUFFLES = 1000, ALARMS = 10 };
enum { FEWEST_PASSAGES = 5, FEWEST_FOR_TRUST = 100, FULL_BONUS = 32 };

/* As ratios of shares: the least change that is news, and the drift that the evidence must rule out. */
static const double NEWS = 1.5, DRIFT = 1.25;

SteadyOdds steady_odds(double odds) {
    const double down = odds / DRIFT;
    const double up = odds * DRIFT;
    return (SteadyOdds){odds, {{log(down / (1 + down)), -log1p(down)}, {log(up / (1 + up)), -log1p(up)}}};
}

/* The binomial log likelihood ratio of the counts' own odds to the steady ones, and the bonus. */
static inline double score_counts(const ShareTest *test, int present, int all, const SteadyOdds *steady,
                                  double trust) {
    const int earlier = all - present;
    const double expected = earlier * steady->odds;
    const bool rises = present >= NEWS * expected;
    if (all < FEWEST_PASSAGES || (!rises && NEWS * present > expected))
        return 0;
    const double *logs = steady->logs[rises];
    const double own = test->n_log_n[present] + test->n_log_n[earlier] - test->n_log_n[all];
    return trust * (own - present * logs[PERIOD_PRESENT] - earlier * logs[PERIOD_EARLIER]) +
           test->bonuses[MIN(all, FULL_BONUS)];
}

double share_test_score(const ShareTest *test, int region, const SteadyOdds *steady) {
    return score_counts(test, test->present[region], test->all[region], steady, test->trust);
}

static double best_score(const ShareTest *test, const int *present, const SteadyOdds *steady, double trust) {
    double best = 0;
    for (int i = 0; i < test->regions->count; i++) {
        const double score = score_counts(test, present[i], test->all[i], steady, trust);
        best = MAX(best, score);
    }
    return best;
}

static void deal_periods(int *present, const TopicSample *sample, Random *random) {
    int wanted = sample->totals[PERIOD_PRESENT];
    int left = wanted + sample->totals[PERIOD_EARLIER];
    for (int i = 0; i < sample_size(sample); i++) {
        int drawn = 0;
        for (int copy = specimen_count(&sample->specimens.items[i]); copy > 0; copy--)
            drawn += random_below(random, left--) < wanted - drawn;
        present[i] = drawn;
        wanted -= drawn;
    }
}

/* Deals the periods out afresh, and notes the best score that any region then has. That allows exactly for
 * the number of regions and for their overlap. It stops once it is plain that no true score will pass. */
static double find_bar(const ShareTest *test, const TopicSample *sample) {
    const SteadyOdds steady = steady_odds(sample_odds(sample));
    const double observed = best_score(test, test->present, &steady, test->trust);
    int *dealt = NEW_ARRAY(int, test->regions->count);
    double best[SHUFFLES] = {0};
    Random random = {1};
    int alarms = 0;
    for (int shuffle = 0; shuffle < SHUFFLES && alarms < ALARMS; shuffle++) {
        deal_periods(dealt, sample, &random);
        regions_sum(test->regions, dealt);
        best[shuffle] = best_score(test, dealt, &steady, 1);
        alarms += best[shuffle] >= observed;
        pulse_beat();
    }
    free(dealt);
    doubles_sort(best, SHUFFLES);
    return alarms < ALARMS ? best[SHUFFLES - ALARMS] : (double)INFINITY;
}

/* Wordings that come in bursts, as from a dialler or a copied file, vary more than chance would have them.
 * This is the ratio of the variances, with the tenth that vary most, which may be the news, held to the rest.
 */
static double find_trust(const ShareTest *test, const TopicSample *sample) {
    const int count = sample_size(sample);
    if (count < FEWEST_FOR_TRUST)
        return 1;
    const double all = sample_total(sample);
    const double chance = sample->totals[PERIOD_PRESENT] / all;
    const double expected = all * chance * (1 - chance);
    double *squares = NEW_ARRAY(double, count);
    for (int i = 0; i < count; i++)
        squares[i] = pow(test->present[i] - chance * test->all[i], 2);
    doubles_sort(squares, (size_t)count);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += squares[MIN(i, count - count / 10)];
    free(squares);
    return expected / MAX(sum, expected);
}

void share_test_init(ShareTest *test, const Regions *regions, const TopicSample *sample) {
    const int all = sample_total(sample);
    *test = (ShareTest){.regions = regions,
                        .present = NEW_ARRAY(int, regions->count),
                        .all = NEW_ARRAY(int, regions->count),
                        .n_log_n = NEW_ARRAY(double, all + 1),
                        .bonuses = NEW_ARRAY(double, FULL_BONUS + 1)};
    for (int n = 1; n <= all; n++)
        test->n_log_n[n] = n * log(n);
    /* Small regions are many, and would otherwise set the bar for all. */
    for (int n = 1; n <= FULL_BONUS; n++)
        test->bonuses[n] = 2 * log(n);
    for (int i = 0; i < sample_size(sample); i++) {
        test->present[i] = sample->specimens.items[i].counts[PERIOD_PRESENT];
        test->all[i] = specimen_count(&sample->specimens.items[i]);
    }
    regions_sum(regions, test->present);
    regions_sum(regions, test->all);
    test->trust = find_trust(test, sample);
    test->bar = find_bar(test, sample);
}

void share_test_free(ShareTest *test) {
    free(test->present);
    free(test->all);
    free(test->n_log_n);
    free(test->bonuses);
}

void share_test_remove(ShareTest *test, const IntVector *specimens) {
    for (size_t i = 0; i < specimens->count; i++)
        test->present[specimens->items[i]] = test->all[specimens->items[i]] = 0;
    regions_sum(test->regions, test->present);
    regions_sum(test->regions, test->all);
}
