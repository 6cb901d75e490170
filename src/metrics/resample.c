#include "metrics/resample.h"

#include <math.h>

enum { FEWEST_ROUNDS = 200, MOST_ROUNDS = 2000, DRAWS = 20000000 };

/* Large sets have narrow intervals, which fewer rounds place well enough. */
static size_t rounds_for(size_t count) {
    return MAX(FEWEST_ROUNDS, MIN(MOST_ROUNDS, DRAWS / MAX(count, 1)));
}

static double gain(const RowScore *ours, const RowScore *theirs, int headline) {
    return row_score_percent(ours, (Headline)headline) - row_score_percent(theirs, (Headline)headline);
}

void resample_intervals(Interval intervals[HEADLINE_COUNT], const RowScore *rows, const RowScore *baseline,
                        size_t count, Random random) {
    const size_t rounds = rounds_for(count);
    double values[HEADLINE_COUNT][MOST_ROUNDS];
    for (size_t round = 0; round < rounds; round++) {
        RowScore ours = {0};
        RowScore theirs = {0};
        for (size_t i = 0; i < count; i++) {
            const int row = random_below(&random, (int)count);
            row_score_add(&ours, &rows[row], 1);
            if (baseline != NULL)
                row_score_add(&theirs, &baseline[row], 1);
        }
        for (int h = 0; h < HEADLINE_COUNT; h++)
            values[h][round] = gain(&ours, &theirs, h);
    }
    const size_t tail = rounds / 40;
    for (int h = 0; h < HEADLINE_COUNT; h++) {
        doubles_sort(values[h], rounds);
        intervals[h] = (Interval){values[h][tail], values[h][rounds - 1 - tail]};
    }
}

void resample_p_values(double p_values[HEADLINE_COUNT], const RowScore *rows, const RowScore *baseline,
                       size_t count, Random random) {
    const size_t rounds = rounds_for(count);
    const RowScore ours = row_score_sum(rows, count);
    const RowScore theirs = row_score_sum(baseline, count);
    int as_large[HEADLINE_COUNT] = {0};
    for (size_t round = 0; round < rounds; round++) {
        RowScore sides[2] = {0};
        for (size_t i = 0; i < count; i++) {
            const int side = random_below(&random, 2);
            row_score_add(&sides[side], &rows[i], 1);
            row_score_add(&sides[1 - side], &baseline[i], 1);
        }
        for (int h = 0; h < HEADLINE_COUNT; h++)
            as_large[h] += fabs(gain(&sides[0], &sides[1], h)) >= fabs(gain(&ours, &theirs, h)) - 1e-9;
    }
    for (int h = 0; h < HEADLINE_COUNT; h++)
        p_values[h] = (as_large[h] + 1.0) / ((double)rounds + 1);
}
