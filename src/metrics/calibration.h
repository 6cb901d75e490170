/* Whether confidence can be trusted, and what a threshold on it buys. */
#ifndef RETAG_METRICS_CALIBRATION_H
#define RETAG_METRICS_CALIBRATION_H

#include "metrics/metrics.h"

/* A row's best intent, before any threshold. */
typedef struct {
    float confidence;
    bool right;
    bool in_scope; /* the row deserves an answer */
    bool declines; /* the intent itself says "out of scope", or there is none */
} Answer;

/* Expected calibration error, in points: the gap between accuracy and mean confidence in each of 15 bins
 * of equal width, weighted by the bins' rows. NaN for no rows. */
double calibration_error(const Answer *answers, size_t count, bool in_scope_only);

/* The chance that a right row is more confident than a wrong one, with a tie as half. NaN without both. */
double confidence_separation(const Answer *answers, size_t count);

/* Percentages, NaN where they are of nothing. A row is answered if its confidence reaches the threshold. */
typedef struct {
    double threshold;
    double coverage;            /* rows answered */
    double accuracy;            /* answered rows that are right */
    double in_scope_accuracy;   /* rows in scope that are answered, and right */
    double out_of_scope_recall; /* the other rows that are not answered, or declined */
} Operating;

Operating operating_point(const Answer *answers, size_t count, double threshold);

/* The lowest multiple of 0.0001 at which the answered rows' accuracy is `wanted` percent or more; or NaN. */
double threshold_for_accuracy(const Answer *answers, size_t count, double wanted);

#endif
