#include "topics/trend.h"

#include "base/pulse.h"
#include "base/random.h"

/* Of so many shuffles, so many may beat the bar: the chance of any alarm when nothing has changed. */
enum { SHUFFLES = 2000, ALARMS = 10 };
enum { FEWEST_PASSAGES = 5, FEWEST_FOR_SPREAD = 100 };

/* As ratios of shares: the least change that is news, and the drift that the evidence must rule out. */
static const double NEWS = 1.5, DRIFT = 1.25;

typedef struct {
    int of[PERIOD_COUNT];
} PeriodCounts;

typedef struct {
    const WardTree *tree;
    PeriodCounts *counts; /* by node */
    double *n_log_n;
    double bar;
} TrendTest;

const char *trend_name(Trend trend) {
    static const char *const NAMES[] = {"new", "rising", "falling", "steady"};
    return NAMES[trend];
}

static void sum_branches(const WardTree *tree, PeriodCounts *counts) {
    for (int i = tree->leaves; i < tree->count; i++)
        for (Period period = 0; period < PERIOD_COUNT; period++)
            counts[i].of[period] =
                counts[tree->nodes[i].children[0]].of[period] + counts[tree->nodes[i].children[1]].of[period];
}

static double odds_of(PeriodCounts counts) {
    return (double)counts.of[PERIOD_PRESENT] / (double)counts.of[PERIOD_EARLIER];
}

typedef struct {
    double of[PERIOD_COUNT];
} LogChances;

static LogChances log_chances(double odds) {
    return (LogChances){{log(odds / (1 + odds)), log(1 / (1 + odds))}};
}

/* The binomial log likelihood ratio of the counts' own odds to those given. */
static double evidence_against(const TrendTest *test, PeriodCounts counts, LogChances chances) {
    const int all = counts.of[0] + counts.of[1];
    return all < FEWEST_PASSAGES
               ? 0
               : test->n_log_n[counts.of[0]] + test->n_log_n[counts.of[1]] - test->n_log_n[all] -
                     counts.of[0] * chances.of[0] - counts.of[1] * chances.of[1];
}

static int compare_reals(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* Deals the periods out afresh, and notes the best evidence that any node then has. That allows exactly for
 * the number of nodes and for their nesting. */
static double find_bar(const TrendTest *test, const TopicSample *sample) {
    const WardTree *tree = test->tree;
    const PeriodCounts totals = test->counts[tree->count - 1];
    const LogChances chances = log_chances(odds_of(totals));
    PeriodCounts *dealt = NEW_ARRAY(PeriodCounts, tree->count);
    double best[SHUFFLES] = {0};
    Random random = {1};
    for (int shuffle = 0; shuffle < SHUFFLES; shuffle++) {
        int present = totals.of[PERIOD_PRESENT];
        int left = present + totals.of[PERIOD_EARLIER];
        for (int i = 0; i < tree->leaves; i++) {
            const int count = specimen_count(&sample->specimens.items[i]);
            int drawn = 0;
            for (int copy = 0; copy < count; copy++)
                drawn += random_below(&random, left--) < present - drawn;
            present -= drawn;
            dealt[i] = (PeriodCounts){{drawn, count - drawn}};
        }
        sum_branches(tree, dealt);
        for (int i = 0; i < tree->count; i++)
            best[shuffle] = MAX(best[shuffle], evidence_against(test, dealt[i], chances));
        pulse_beat();
    }
    free(dealt);
    memory_sort(best, SHUFFLES, sizeof *best, compare_reals);
    return best[SHUFFLES - ALARMS] * (1 + 1e-9);
}

/* Wordings that come in bursts, as from a dialler or a copied file, vary more than chance would have them.
 * This is the ratio of the variances, with the tenth that vary most, which may be the news, held to the rest.
 */
static double find_spread(const TrendTest *test) {
    const int leaves = test->tree->leaves;
    if (leaves < FEWEST_FOR_SPREAD)
        return 1;
    const PeriodCounts totals = test->counts[test->tree->count - 1];
    const double all = totals.of[0] + totals.of[1];
    const double chance = totals.of[0] / all;
    double *squares = NEW_ARRAY(double, leaves);
    for (int i = 0; i < leaves; i++) {
        const double gap = test->counts[i].of[0] - chance * (test->counts[i].of[0] + test->counts[i].of[1]);
        squares[i] = gap * gap;
    }
    memory_sort(squares, (size_t)leaves, sizeof *squares, compare_reals);
    double sum = 0;
    for (int i = 0; i < leaves; i++)
        sum += squares[MIN(i, leaves - leaves / 10)];
    free(squares);
    return MAX(sum / (all * chance * (1 - chance)), 1);
}

/* A branch is never quite pure. So it counts as new if its earlier passages are at most the root of the
 * number that a steady branch would have. */
static bool is_unheard_of(PeriodCounts counts, double odds, double strictness) {
    return strictness * counts.of[PERIOD_EARLIER] <= sqrt(counts.of[PERIOD_PRESENT] / odds);
}

static Trend direction_of(PeriodCounts counts, double odds) {
    const double present = counts.of[PERIOD_PRESENT];
    const double expected = counts.of[PERIOD_EARLIER] * odds;
    return present > 0 && present >= NEWS * expected
               ? is_unheard_of(counts, odds, 1) ? TREND_NEW : TREND_RISING
           : NEWS * present < expected ? TREND_FALLING
                                       : TREND_STEADY;
}

Trend trend_of_part(const BranchChange *change, const int *counts) {
    const Trend own = direction_of((PeriodCounts){{counts[0], counts[1]}}, change->odds);
    if (own == TREND_STEADY || (own == TREND_FALLING) != (change->trend == TREND_FALLING))
        return TREND_STEADY;
    return own == TREND_NEW && counts[PERIOD_PRESENT] < FEWEST_PASSAGES ? change->trend : own;
}

/* Whether some part with most of the branch's present passages is plainly new. */
static bool has_new_core(const TrendTest *test, int top, double odds) {
    const WardTree *tree = test->tree;
    for (int node = top; 2 * test->counts[node].of[PERIOD_PRESENT] >= test->counts[top].of[PERIOD_PRESENT];) {
        if (is_unheard_of(test->counts[node], odds, 2))
            return true;
        if (node < tree->leaves)
            break;
        const int *children = tree->nodes[node].children;
        node = children[test->counts[children[1]].of[PERIOD_PRESENT] >
                        test->counts[children[0]].of[PERIOD_PRESENT]];
    }
    return false;
}

/* `odds` are those of what is left, and `first_odds` of everything. A trend must not go against the latter.
 */
static BranchChange find_strongest(const TrendTest *test, double odds, double first_odds) {
    const LogChances chances[] = {[TREND_NEW] = log_chances(odds),
                                  [TREND_RISING] = log_chances(odds * DRIFT),
                                  [TREND_FALLING] = log_chances(odds / DRIFT)};
    BranchChange best = {NONE, TREND_STEADY, test->bar, odds};
    for (int i = 0; i < test->tree->count; i++) {
        const PeriodCounts counts = test->counts[i];
        const Trend trend = direction_of(counts, odds);
        if (trend == TREND_STEADY ||
            (trend == TREND_FALLING) != (counts.of[PERIOD_PRESENT] < counts.of[PERIOD_EARLIER] * first_odds))
            continue;
        const double evidence = evidence_against(test, counts, chances[trend]);
        if (evidence > best.evidence)
            best = (BranchChange){i, trend, evidence, odds};
    }
    if (best.trend == TREND_RISING && has_new_core(test, best.node, odds))
        best.trend = TREND_NEW;
    return best;
}

static void remove_branch(const TrendTest *test, int node) {
    const WardTree *tree = test->tree;
    bool *within = NEW_ARRAY(bool, tree->count);
    for (int i = node; i >= 0; i--)
        if ((within[i] = i == node || within[tree->nodes[i].parent]))
            test->counts[i] = (PeriodCounts){0};
    sum_branches(tree, test->counts);
    free(within);
}

void trend_find(BranchChanges *changes, const WardTree *tree, const TopicSample *sample) {
    const PeriodCounts totals = {{sample->totals[0], sample->totals[1]}};
    if (totals.of[0] == 0 || totals.of[1] == 0)
        return;
    TrendTest test = {tree, NEW_ARRAY(PeriodCounts, tree->count),
                      .n_log_n = NEW_ARRAY(double, totals.of[0] + totals.of[1] + 1)};
    for (int n = 1; n <= totals.of[0] + totals.of[1]; n++)
        test.n_log_n[n] = n * log(n);
    for (int i = 0; i < tree->leaves; i++)
        memcpy(test.counts[i].of, sample->specimens.items[i].counts, sizeof test.counts[i].of);
    sum_branches(tree, test.counts);
    test.bar = find_bar(&test, sample) * find_spread(&test);

    /* A flood of one topic lowers every other share. So each later branch is held against what is left, for
     * as long as that is enough to go by. */
    double odds = odds_of(totals);
    for (BranchChange change; (change = find_strongest(&test, odds, odds_of(totals))).node != NONE;) {
        VECTOR_PUSH(*changes, change);
        remove_branch(&test, change.node);
        const PeriodCounts left = test.counts[tree->count - 1];
        if (20 * left.of[0] >= totals.of[0] && 2 * left.of[1] >= totals.of[1])
            odds = odds_of(left);
        pulse_beat();
    }
    free(test.n_log_n);
    free(test.counts);
}
