#include "base/random.h"
#include "test.h"
#include "topics/evidence.h"

enum { WIDTH = 8 };

static Matrix random_points(int count, Random *random) {
    const Matrix points = matrix_create(count, WIDTH);
    for (int i = 0; i < count; i++) {
        for (int d = 0; d < WIDTH; d++)
            matrix_row(points, i)[d] = random_uniform(random) - 0.5F;
        vector_normalise(matrix_row(points, i), WIDTH);
    }
    return points;
}

/* Ward's method as it is defined: joins the cheapest of all pairs, and gives the cost. */
static double join_cheapest(Matrix centres, float *weights) {
    double least = INFINITY;
    int kept = 0;
    int gone = 0;
    for (int a = 0; a < centres.rows; a++)
        for (int b = 0; b < a && weights[a] > 0; b++) {
            double cost = 0;
            for (int d = 0; d < WIDTH; d++)
                cost += pow((double)(matrix_row(centres, a)[d] - matrix_row(centres, b)[d]), 2);
            cost *= (double)(weights[a] * weights[b] / (weights[a] + weights[b]));
            if (weights[b] > 0 && cost < least) {
                least = cost;
                kept = a;
                gone = b;
            }
        }
    const float share = weights[gone] / (weights[kept] + weights[gone]);
    for (int d = 0; d < WIDTH; d++)
        matrix_row(centres, kept)[d] += share * (matrix_row(centres, gone)[d] - matrix_row(centres, kept)[d]);
    weights[kept] += weights[gone];
    weights[gone] = 0;
    return least;
}

TEST(topics, the_tree_is_wards) {
    enum { COUNT = 90 };
    Random random = {1};
    const Matrix points = random_points(COUNT, &random);
    float weights[COUNT];
    for (int i = 0; i < COUNT; i++) {
        weights[i] = (float)(1 + random_below(&random, 3));
        if (i % 10 > 7) /* ties */
            matrix_copy_row(points, i, points, i - 1);
    }
    WardTree tree;
    CHECK(ward_build(&tree, points, weights, NULL, &(Error){0}));
    CHECK_EQUAL(tree.count, 2 * COUNT - 1);
    for (int node = COUNT; node < tree.count; node++)
        CHECK_NEAR((double)tree.nodes[node].cost, join_cheapest(points, weights), 1e-3);
    ward_free(&tree);
    free(points.data);
}

enum { SPECIMENS = 120 };

typedef struct {
    Matrix points;
    WardTree tree;
    NeighbourLists lists;
} RandomRegions;

static void make_regions(RandomRegions *made, Random *random) {
    float weights[SPECIMENS];
    for (int i = 0; i < SPECIMENS; i++)
        weights[i] = 1;
    made->points = random_points(SPECIMENS, random);
    CHECK(ward_build(&made->tree, made->points, weights, NULL, &(Error){0}));
    CHECK(neighbours_find(&made->lists, made->points, TRAIL_NEIGHBOURS, NULL, &(Error){0}));
}

static void free_regions(RandomRegions *made) {
    free(made->lists.nearest);
    ward_free(&made->tree);
    free(made->points.data);
}

TEST(topics, a_branchs_sum_is_that_of_its_specimens) {
    Random random = {2};
    RandomRegions made;
    make_regions(&made, &random);
    int *values = NEW_ARRAY(int, made.tree.count);
    for (int i = 0; i < SPECIMENS; i++)
        values[i] = random_below(&random, 1000);
    ward_sum(&made.tree, values);
    for (int region = 0; region < made.tree.count; region++) {
        IntVector specimens = {0};
        int sum = 0;
        ward_list(&made.tree, region, &specimens);
        for (size_t i = ints_sort_unique(specimens.items, specimens.count); i > 0; i--)
            sum += values[specimens.items[i - 1]];
        CHECK_EQUAL(values[region], sum);
        VECTOR_FREE(specimens);
    }
    free(values);
    free_regions(&made);
}

/* The present is an arc of a circle, with a gap that is already in a change. */
TEST(topics, a_trail_follows_the_present) {
    enum { ARC = 30, GAP = 20 };
    const Matrix points = matrix_create(SPECIMENS, 2);
    int present[SPECIMENS];
    int all[SPECIMENS];
    for (int i = 0; i < SPECIMENS; i++) {
        matrix_row(points, i)[0] = cosf(6.2832F * (float)i / SPECIMENS);
        matrix_row(points, i)[1] = sinf(6.2832F * (float)i / SPECIMENS);
        all[i] = i != GAP;
        present[i] = all[i] && i < ARC;
    }
    NeighbourLists lists;
    TrailWeb web;
    CHECK(neighbours_find(&lists, points, 4, NULL, &(Error){0}));
    trail_web_init(&web, &lists);
    for (int start = 0; start < SPECIMENS; start++) {
        int steps[TRAIL_STEPS];
        const int count = trail_walk(&web, &(TrailGround){present, all, 0.25F}, start, steps);
        int found = 0;
        for (int i = 0; i < count; i++)
            found += present[steps[i]];
        CHECK_EQUAL((int)ints_sort_unique(steps, (size_t)count), count);
        CHECK(count < TRAIL_STEPS && (present[start] || count == 0));
        CHECK(start < 2 || start > ARC - 3 || start == GAP || found == ARC - 1);
    }
    trail_web_free(&web);
    free(lists.nearest);
    free(points.data);
}

/* Each specimen comes `bursts` times, as `copies` passages of one period. Those near the first come `lift`
 * times as often in the present. */
static bool raises_alarm(const RandomRegions *made, int bursts, int copies, float lift, Random *random) {
    TopicSample sample = {0};
    VECTOR_ZERO(sample.specimens, SPECIMENS);
    for (int i = 0; i < SPECIMENS; i++)
        for (int burst = 0; burst < bursts; burst++) {
            const bool is_near = vector_dot(matrix_row(made->points, i), made->points.data, WIDTH) > 0.5F;
            const float odds = (is_near ? lift : 1) / 3;
            const Period period =
                random_uniform(random) < odds / (1 + odds) ? PERIOD_PRESENT : PERIOD_EARLIER;
            sample.specimens.items[i].counts[period] += copies;
            sample.totals[period] += copies;
        }
    ShareTest test;
    ShareRegion strongest;
    share_test_init(&test, &made->tree, &made->lists, &sample);
    CHECK(share_test_search(&test, &strongest, NULL, &(Error){0}));
    const bool alarm = strongest.score > test.bar;
    share_test_free(&test);
    sample_free(&sample);
    return alarm;
}

TEST(topics, alarms_are_rare_unless_something_changed) {
    static const struct {
        int nights, bursts, copies;
        float lift;
        int fewest, most;
    } CASES[] = {{300, 1, 1, 1, 0, 6}, {200, 3, 5, 1, 0, 4}, {20, 20, 1, 5, 19, 20}};
    Random random = {3};
    RandomRegions made;
    make_regions(&made, &random);
    for (size_t c = 0; c < COUNT_OF(CASES); c++) {
        int alarms = 0;
        for (int night = 0; night < CASES[c].nights; night++)
            alarms += raises_alarm(&made, CASES[c].bursts, CASES[c].copies, CASES[c].lift, &random);
        CHECK_THAT(alarms >= CASES[c].fewest && alarms <= CASES[c].most, "case %zu: %d alarms", c, alarms);
    }
    free_regions(&made);
}
