/* How far scores would move on another sample of rows like these. */
#ifndef RETAG_METRICS_RESAMPLE_H
#define RETAG_METRICS_RESAMPLE_H

#include "base/random.h"
#include "metrics/metrics.h"

typedef struct {
    double low, high;
} Interval;

/* 95% percentile bootstrap intervals over at least one row. With a `baseline` for the same rows, they are
 * of the gain over it, both sides drawing the same rows. */
void resample_intervals(Interval intervals[HEADLINE_COUNT], const RowScore *rows, const RowScore *baseline,
                        size_t count, Random random);

/* Two-sided p-values of those gains: how often swapping each row's sides at random gives one as large. */
void resample_p_values(double p_values[HEADLINE_COUNT], const RowScore *rows, const RowScore *baseline,
                       size_t count, Random random);

#endif
