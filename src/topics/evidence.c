#include "topics/evidence.h"

#include "base/pulse.h"
#include "base/random.h"
#include "base/stop.h"

/* When nothing has changed, the chance of any alarm is at most ALARMS / SHUFFLES. */
enum { SHUFFLES = 1000, ALARMS = 10, SHUFFLES_A_STEP = 10 };
enum { FEWEST_PASSAGES = 5, FEWEST_FOR_TRUST = 100, FULL_BONUS = 32 };
enum { MOST_TRAILS = 1500 }; /* those from one topic are much alike */

/* As ratios of shares: the least change that is news, and the drift that the evidence must rule out. */
static const double NEWS = 1.5, DRIFT = 1.25;

/* `slack` is how much of NEWS and DRIFT is asked for, as a power. */
static void set_odds(ShareTest *test, double odds, double slack) {
    test->odds = odds;
    test->news = pow(NEWS, slack);
    for (int rises = 0; rises < 2; rises++) {
        const double drifted = odds * pow(DRIFT, rises ? slack : -slack);
        test->logs[rises][PERIOD_PRESENT] = log(drifted / (1 + drifted));
        test->logs[rises][PERIOD_EARLIER] = -log1p(drifted);
    }
}

/* The binomial log likelihood ratio of the counts' own odds to the steady ones, and the bonus. A trend must
 * not go against the region's share of everything. */
static inline ShareRegion score_counts(const ShareTest *test, int present, int all) {
    const int earlier = all - present;
    const double expected = earlier * test->odds;
    const bool rises = present >= test->news * expected;
    if (all < FEWEST_PASSAGES || (!rises && test->news * present > expected) ||
        rises != (present > earlier * test->first_odds))
        return (ShareRegion){0};
    const double *logs = test->logs[rises];
    const double own = test->n_log_n[present] + test->n_log_n[earlier] - test->n_log_n[all];
    const double ratio = own - present * logs[PERIOD_PRESENT] - earlier * logs[PERIOD_EARLIER];
    return (ShareRegion){.score = test->trust * ratio + test->bonuses[MIN(all, FULL_BONUS)], .rises = rises};
}

ShareRegion share_test_branch(const ShareTest *test, int node) {
    ShareRegion region = score_counts(test, test->present[node], test->all[node]);
    region.node = node;
    return region;
}

static TrailGround ground_of(const ShareTest *test, const int *present) {
    return (TrailGround){present, test->all, (float)(test->odds / (1 + test->odds))};
}

static void try_trail(const ShareTest *test, const TrailGround *ground, int start, ShareRegion *best) {
    int steps[TRAIL_STEPS];
    const int count = trail_walk(&test->web, ground, start, steps);
    for (int i = 0, present = 0, all = 0; i < count; i++) {
        present += ground->present[steps[i]];
        all += ground->all[steps[i]];
        const ShareRegion region = score_counts(test, present, all);
        if (region.score > best->score)
            *best = (ShareRegion){region.score, region.rises, NONE, start, i + 1};
    }
}

/* The specimens are in random order, so the trails start from the first of them. */
static ShareRegion find_best(const ShareTest *test, const int *present) {
    const TrailGround ground = ground_of(test, present);
    ShareRegion best = {0};
    for (int node = 0; node < test->tree->count; node++) {
        const ShareRegion region = score_counts(test, present[node], test->all[node]);
        if (region.score > best.score)
            best = (ShareRegion){.score = region.score, .rises = region.rises, .node = node};
    }
    for (int start = 0, trails = 0; start < test->tree->leaves && trails < MOST_TRAILS; start++)
        if (present[start] > 0) {
            try_trail(test, &ground, start, &best);
            trails++;
        }
    return best;
}

static void deal_periods(int *present, const ShareTest *test, Random random) {
    int wanted = test->present[test->tree->count - 1];
    int left = test->all[test->tree->count - 1];
    for (int i = 0; i < test->tree->leaves; i++) {
        int drawn = 0;
        for (int copy = test->all[i]; copy > 0; copy--)
            drawn += random_below(&random, left--) < wanted - drawn;
        present[i] = drawn;
        wanted -= drawn;
    }
    ward_sum(test->tree, present);
}

/* Deals the periods out afresh, and notes the best score that the same search then finds. That allows exactly
 * for the number of regions, their overlap, and the trails' peeking. It stops once it is plain that the
 * `observed` score will not pass. */
static bool find_bar(ShareTest *test, double observed, const Par *par, Error *error) {
    ShareTest fair = *test; /* has no bursts, so its shares wobble less, and it is allowed less */
    fair.trust = 1;
    set_odds(&fair, test->odds, sqrt(test->trust));
    int *dealt = NEW_ARRAY(int, test->tree->count);
    double best[SHUFFLES] = {0};
    Buffer gathered = {0};
    int done = 0;
    int alarms = 0;
    while (done < SHUFFLES && alarms < ALARMS && par_agree(par, stop_check(error), error)) {
        const int first = MIN(done + SHUFFLES_A_STEP * par_rank(par), SHUFFLES);
        const int end = MIN(first + SHUFFLES_A_STEP, SHUFFLES);
        for (int shuffle = first; shuffle < end; shuffle++) {
            deal_periods(dealt, &fair, random_fork((Random){1}, (uint64_t)shuffle));
            best[shuffle] = find_best(&fair, dealt).score;
        }
        par_gather(par, (Str){(const char *)(best + first), (size_t)(end - first) * sizeof *best}, &gathered);
        memory_copy(best + done, gathered.items, gathered.count);
        for (size_t i = 0; i < gathered.count / sizeof *best; i++)
            alarms += best[done++] >= observed;
        pulse_beat();
    }
    VECTOR_FREE(gathered);
    free(dealt);
    doubles_sort(best, SHUFFLES);
    test->bar = alarms < ALARMS ? best[SHUFFLES - ALARMS] : (double)INFINITY;
    test->bar_odds = test->odds;
    return done == SHUFFLES || alarms >= ALARMS;
}

bool share_test_search(ShareTest *test, ShareRegion *strongest, const Par *par, Error *error) {
    *strongest = find_best(test, test->present);
    return (test->odds < test->bar_odds * DRIFT && test->bar_odds < test->odds * DRIFT) ||
           find_bar(test, strongest->score, par, error);
}

/* How much the specimens' shares vary, with the tenth that vary most, which may be the news, held to the
 * rest. */
static double measure_spread(const ShareTest *test, const int *present) {
    const int count = test->tree->leaves;
    const double chance = test->odds / (1 + test->odds);
    double *squares = NEW_ARRAY(double, count);
    for (int i = 0; i < count; i++)
        squares[i] = pow(present[i] - chance * test->all[i], 2);
    doubles_sort(squares, (size_t)count);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += squares[MIN(i, count - count / 10)];
    free(squares);
    return sum;
}

/* Wordings that come in bursts, as from a dialler or a copied file, vary more than they do when dealt out. */
static double find_trust(const ShareTest *test) {
    if (test->tree->leaves < FEWEST_FOR_TRUST)
        return 1;
    int *dealt = NEW_ARRAY(int, test->tree->count);
    double expected = 0;
    for (uint64_t shuffle = 0; shuffle < SHUFFLES_A_STEP; shuffle++) {
        deal_periods(dealt, test, random_fork((Random){2}, shuffle));
        expected += measure_spread(test, dealt) / SHUFFLES_A_STEP;
    }
    free(dealt);
    const double observed = measure_spread(test, test->present);
    return observed > expected ? expected / observed : 1;
}

void share_test_init(ShareTest *test, const WardTree *tree, const NeighbourLists *lists,
                     const TopicSample *sample) {
    const int all = sample_total(sample);
    *test = (ShareTest){.tree = tree,
                        .present = NEW_ARRAY(int, tree->count),
                        .all = NEW_ARRAY(int, tree->count),
                        .first_odds = sample_odds(sample),
                        .n_log_n = NEW_ARRAY(double, all + 1),
                        .bonuses = NEW_ARRAY(double, FULL_BONUS + 1)};
    trail_web_init(&test->web, lists);
    set_odds(test, test->first_odds, 1);
    for (int n = 1; n <= all; n++)
        test->n_log_n[n] = n * log(n);
    /* Small regions are many, and would otherwise set the bar for all. */
    for (int n = 1; n <= FULL_BONUS; n++)
        test->bonuses[n] = 2 * log(n);
    for (int i = 0; i < sample_size(sample); i++) {
        test->present[i] = sample->specimens.items[i].counts[PERIOD_PRESENT];
        test->all[i] = specimen_count(&sample->specimens.items[i]);
    }
    ward_sum(tree, test->present);
    ward_sum(tree, test->all);
    test->trust = find_trust(test);
}

void share_test_free(ShareTest *test) {
    trail_web_free(&test->web);
    free(test->present);
    free(test->all);
    free(test->n_log_n);
    free(test->bonuses);
}

IntVector share_test_members(const ShareTest *test, ShareRegion region) {
    IntVector members = {0};
    if (region.node == NONE) {
        const TrailGround ground = ground_of(test, test->present);
        VECTOR_RESERVE(members, TRAIL_STEPS);
        trail_walk(&test->web, &ground, region.start, members.items);
        members.count = (size_t)region.steps;
        return members;
    }
    size_t kept = 0;
    ward_list(test->tree, region.node, &members);
    for (size_t i = 0; i < members.count; i++)
        if (test->all[members.items[i]] > 0)
            members.items[kept++] = members.items[i];
    members.count = kept;
    return members;
}

void share_test_remove(ShareTest *test, const IntVector *specimens, const TopicSample *sample) {
    for (size_t i = 0; i < specimens->count; i++)
        test->present[specimens->items[i]] = test->all[specimens->items[i]] = 0;
    ward_sum(test->tree, test->present);
    ward_sum(test->tree, test->all);
    const int present = test->present[test->tree->count - 1];
    const int earlier = test->all[test->tree->count - 1] - present;
    if (20 * present >= sample->totals[PERIOD_PRESENT] && 2 * earlier >= sample->totals[PERIOD_EARLIER])
        set_odds(test, (double)present / earlier, 1);
}
