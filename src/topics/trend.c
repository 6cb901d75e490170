#include "topics/trend.h"

#include "base/pulse.h"
#include "topics/evidence.h"

static const float UNRELATED = 0.1F; /* a cosine of smoothed vectors */

typedef struct {
    const SampleMap *map;
    ShareTest test;
    SteadyOdds steady; /* of what has not been found to change */
} ChangeSearch;

const char *trend_name(Trend trend) {
    static const char *const NAMES[] = {"new", "rising", "falling", "steady"};
    return NAMES[trend];
}

/* Its specimens that are not yet in a change. The caller frees them. */
static IntVector members_of(const ChangeSearch *search, int region) {
    IntVector members = {0};
    size_t kept = 0;
    regions_list(search->test.regions, region, &members);
    for (size_t i = 0; i < members.count; i++)
        if (search->test.all[members.items[i]] > 0)
            members.items[kept++] = members.items[i];
    members.count = kept;
    return members;
}

static float likeness(const SampleMap *map, const IntVector *first, const IntVector *second) {
    const IntVector *const groups[] = {first, second};
    const Matrix centres = matrix_create(2, map->smooth.columns);
    for (int g = 0; g < (int)COUNT_OF(groups); g++) {
        for (size_t i = 0; i < groups[g]->count; i++)
            kernels()->add_scaled(matrix_row(centres, g), matrix_row(map->smooth, groups[g]->items[i]),
                                  sample_weight(map->sample, groups[g]->items[i]), centres.columns);
        vector_normalise(matrix_row(centres, g), centres.columns);
    }
    const float cosine = vector_dot(matrix_row(centres, 0), matrix_row(centres, 1), centres.columns);
    free(centres.data);
    return cosine;
}

/* A trend must not go against the region's share of everything. */
static double score_of(const ChangeSearch *search, int region) {
    const bool agrees = share_test_rises(&search->test, region, search->steady.odds) ==
                        share_test_rises(&search->test, region, sample_odds(search->map->sample));
    return agrees ? share_test_score(&search->test, region, &search->steady) : 0;
}

/* Whether the region is a branch whose halves would each pass, and are unlike. */
static bool holds_two_changes(const ChangeSearch *search, int region) {
    const WardTree *tree = search->map->tree;
    if (region < tree->leaves || region >= tree->count)
        return false;
    const int *children = tree->nodes[region].children;
    if (MIN(score_of(search, children[0]), score_of(search, children[1])) <= search->test.bar)
        return false;
    IntVector halves[] = {members_of(search, children[0]), members_of(search, children[1])};
    const bool unlike = likeness(search->map, &halves[0], &halves[1]) < UNRELATED;
    VECTOR_FREE(halves[0]);
    VECTOR_FREE(halves[1]);
    return unlike;
}

static int find_strongest(const ChangeSearch *search) {
    int best = NONE;
    double best_score = search->test.bar;
    for (int i = 0; i < search->test.regions->count; i++)
        if (score_of(search, i) > best_score) {
            best = i;
            best_score = score_of(search, i);
        }
    while (holds_two_changes(search, best)) {
        const int *children = search->map->tree->nodes[best].children;
        best = children[score_of(search, children[1]) > score_of(search, children[0])];
    }
    return best;
}

/* A region that is akin to a change in the same direction is more of it. */
static void take_region(ChangeSearch *search, int region, TopicChanges *changes) {
    const Trend trend =
        share_test_rises(&search->test, region, search->steady.odds) ? TREND_RISING : TREND_FALLING;
    IntVector members = members_of(search, region);
    size_t c = 0;
    while (c < changes->count && (changes->items[c].trend != trend ||
                                  likeness(search->map, &changes->items[c].members, &members) < AKIN))
        c++;
    if (c == changes->count)
        VECTOR_PUSH(*changes, (TopicChange){.trend = trend, .evidence = score_of(search, region)});
    VECTOR_APPEND(changes->items[c].members, members.items, members.count);
    share_test_remove(&search->test, &members);
    VECTOR_FREE(members);
}

/* A flood of one topic lowers every other share. So each later region is held against what is left, for as
 * long as that is enough to go by. */
static void renew_odds(ChangeSearch *search) {
    const int *totals = search->map->sample->totals;
    const int root = search->map->tree->count - 1;
    const int present = search->test.present[root];
    const int earlier = search->test.all[root] - present;
    if (20 * present >= totals[PERIOD_PRESENT] && 2 * earlier >= totals[PERIOD_EARLIER])
        search->steady = steady_odds((double)present / earlier);
}

typedef struct {
    float fit; /* its mean cosine with the other present members */
    const int *counts;
} TypicalMember;

static int compare_members(const void *a, const void *b) {
    return COMPARE(((const TypicalMember *)b)->fit, ((const TypicalMember *)a)->fit);
}

/* The most typical first. The caller frees them. */
static TypicalMember *rank_members(const SampleMap *map, const IntVector *members) {
    const Specimen *specimens = map->sample->specimens.items;
    const int width = map->vectors.columns;
    TypicalMember *ranked = NEW_ARRAY(TypicalMember, members->count);
    float *sum = NEW_ARRAY(float, width);
    int count = 0;
    for (size_t m = 0; m < members->count; m++)
        if (specimens[members->items[m]].counts[PERIOD_PRESENT] > 0) {
            kernels()->add_scaled(sum, matrix_row(map->vectors, members->items[m]), 1, width);
            count++;
        }
    for (size_t m = 0; m < members->count; m++) {
        const int *counts = specimens[members->items[m]].counts;
        const int own = counts[PERIOD_PRESENT] > 0;
        const float product = vector_dot(sum, matrix_row(map->vectors, members->items[m]), width);
        ranked[m] = (TypicalMember){count > own ? (product - (float)own) / (float)(count - own) : 1, counts};
    }
    memory_sort(ranked, members->count, sizeof *ranked, compare_members);
    free(sum);
    return ranked;
}

/* A region is never quite pure. But the earlier passages of a new topic lie at its edge, where those of a
 * rising one are as typical as any. So this counts them among the more typical half of the present ones, and
 * allows a part of the root of what a steady topic would have there. */
static bool is_new(const ChangeSearch *search, const IntVector *members) {
    TypicalMember *ranked = rank_members(search->map, members);
    int core[PERIOD_COUNT] = {0};
    int present = 0;
    for (size_t m = 0; m < members->count; m++)
        present += ranked[m].counts[PERIOD_PRESENT];
    for (size_t m = 0; 2 * core[PERIOD_PRESENT] < present; m++)
        for (Period period = 0; period < PERIOD_COUNT; period++)
            core[period] += ranked[m].counts[period];
    free(ranked);
    return core[PERIOD_EARLIER] <= 0.4 * sqrt(core[PERIOD_PRESENT] / search->steady.odds);
}

static void search_regions(TopicChanges *changes, const SampleMap *map, const Regions *regions, int limit) {
    ChangeSearch search = {.map = map, .steady = steady_odds(sample_odds(map->sample))};
    share_test_init(&search.test, regions, map->sample);
    for (int region; (int)changes->count < limit && (region = find_strongest(&search)) != NONE;
         pulse_beat()) {
        take_region(&search, region, changes);
        renew_odds(&search);
    }
    for (size_t c = 0; c < changes->count; c++)
        if (changes->items[c].trend == TREND_RISING && is_new(&search, &changes->items[c].members))
            changes->items[c].trend = TREND_NEW;
    share_test_free(&search.test);
}

bool trend_find(TopicChanges *changes, const SampleMap *map, int limit, const Par *par, Error *error) {
    if (map->sample->totals[PERIOD_EARLIER] == 0)
        return true;
    Regions regions = {0};
    const bool ok = regions_find(&regions, map->tree, map->smooth, par, error);
    if (ok)
        search_regions(changes, map, &regions, limit);
    regions_free(&regions);
    return ok;
}

void changes_free(TopicChanges *changes) {
    for (size_t c = 0; c < changes->count; c++)
        VECTOR_FREE(changes->items[c].members);
    VECTOR_FREE(*changes);
}
