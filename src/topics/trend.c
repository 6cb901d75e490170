#include "topics/trend.h"

#include "base/pulse.h"
#include "topics/evidence.h"

static const float UNRELATED = 0.1F, AKIN = 0.5F; /* cosines of smoothed vectors */

typedef struct {
    const SampleMap *map;
    ShareTest test;
} ChangeSearch;

const char *trend_name(Trend trend) {
    static const char *const NAMES[] = {"new", "rising", "falling", "steady"};
    return NAMES[trend];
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

/* A branch whose halves would each pass, and are unlike, holds two changes. */
static ShareRegion narrow(const ChangeSearch *search, ShareRegion region) {
    const ShareTest *test = &search->test;
    for (bool unlike = true; unlike && region.node >= test->tree->leaves;) {
        const int *children = test->tree->nodes[region.node].children;
        const ShareRegion halves[] = {share_test_branch(test, children[0]),
                                      share_test_branch(test, children[1])};
        if (MIN(halves[0].score, halves[1].score) <= test->bar)
            break;
        IntVector members[] = {share_test_members(test, halves[0]), share_test_members(test, halves[1])};
        unlike = likeness(search->map, &members[0], &members[1]) < UNRELATED;
        region = unlike ? halves[halves[1].score > halves[0].score] : region;
        VECTOR_FREE(members[0]);
        VECTOR_FREE(members[1]);
    }
    return region;
}

/* A trail that has used its topic up goes on to any present rows nearby. */
static void drop_hangers_on(const SampleMap *map, IntVector *members) {
    IntVector kept = {0};
    for (size_t m = 0; m < members->count; m++)
        if (likeness(map, members, &(IntVector){.items = &members->items[m], .count = 1}) >= AKIN)
            VECTOR_PUSH(kept, members->items[m]);
    if (2 * kept.count > members->count) {
        members->count = 0;
        VECTOR_APPEND(*members, kept.items, kept.count);
    }
    VECTOR_FREE(kept);
}

/* A region that is akin to a change in the same direction is more of it. */
static void take_region(ChangeSearch *search, ShareRegion region, TopicChanges *changes) {
    const Trend trend = region.rises ? TREND_RISING : TREND_FALLING;
    IntVector members = share_test_members(&search->test, region);
    if (region.node == NONE)
        drop_hangers_on(search->map, &members);
    size_t c = 0;
    while (c < changes->count && (changes->items[c].trend != trend ||
                                  likeness(search->map, &changes->items[c].members, &members) < AKIN))
        c++;
    if (c == changes->count)
        VECTOR_PUSH(*changes, (TopicChange){.trend = trend, .evidence = region.score});
    VECTOR_APPEND(changes->items[c].members, members.items, members.count);
    share_test_remove(&search->test, &members, search->map->sample);
    VECTOR_FREE(members);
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
    return core[PERIOD_EARLIER] <= 0.4 * sqrt(core[PERIOD_PRESENT] / search->test.odds);
}

bool trend_find(TopicChanges *changes, const SampleMap *map, int limit, const Par *par, Error *error) {
    if (map->sample->totals[PERIOD_EARLIER] == 0 || map->sample->totals[PERIOD_PRESENT] == 0)
        return true;
    ChangeSearch search = {.map = map};
    share_test_init(&search.test, map->tree, map->neighbours, map->sample);
    bool ok = true;
    for (ShareRegion region;
         (int)changes->count < limit && (ok = share_test_search(&search.test, &region, par, error)) &&
         region.score > search.test.bar;
         pulse_beat())
        take_region(&search, narrow(&search, region), changes);
    for (size_t c = 0; c < changes->count; c++)
        if (changes->items[c].trend == TREND_RISING && is_new(&search, &changes->items[c].members))
            changes->items[c].trend = TREND_NEW;
    share_test_free(&search.test);
    return ok;
}

void changes_free(TopicChanges *changes) {
    for (size_t c = 0; c < changes->count; c++)
        VECTOR_FREE(changes->items[c].members);
    VECTOR_FREE(*changes);
}
