#include "metrics/calibration.h"

#include <math.h>

enum { BINS = 15, THRESHOLD_STEPS = 10000 };

double calibration_error(const Answer *answers, size_t count, bool in_scope_only) {
    double gaps[BINS] = {0};
    int64_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        if (in_scope_only && !answers[i].in_scope)
            continue;
        const double confidence = answers[i].confidence;
        gaps[MAX(0, MIN((int)(confidence * BINS), BINS - 1))] += answers[i].right - confidence;
        rows++;
    }
    double sum = 0;
    for (int bin = 0; bin < BINS; bin++)
        sum += fabs(gaps[bin]);
    return rows > 0 ? 100 * sum / (double)rows : NAN;
}

static int compare_confidences(const void *a, const void *b) {
    return COMPARE(((const Answer *)a)->confidence, ((const Answer *)b)->confidence);
}

double confidence_separation(const Answer *answers, size_t count) {
    VECTOR(Answer) sorted = {0};
    VECTOR_APPEND(sorted, answers, count);
    VECTOR_SORT(sorted, compare_confidences);
    double right = 0;
    double wrong = 0;
    double wins = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double tied[2] = {0};
        for (; end < count && compare_confidences(&sorted.items[first], &sorted.items[end]) == 0; end++)
            tied[sorted.items[end].right]++;
        wins += tied[true] * (wrong + tied[false] / 2);
        right += tied[true];
        wrong += tied[false];
    }
    VECTOR_FREE(sorted);
    return right > 0 && wrong > 0 ? wins / (right * wrong) : (double)NAN;
}

Operating operating_point(const Answer *answers, size_t count, double threshold) {
    int64_t answered = 0;
    int64_t right = 0;
    Tally inside = {0};
    Tally outside = {0};
    for (size_t i = 0; i < count; i++) {
        const Answer *answer = &answers[i];
        const bool given = (double)answer->confidence >= threshold;
        answered += given;
        right += given && answer->right;
        Tally *side = answer->in_scope ? &inside : &outside;
        side->gold++;
        side->correct += answer->in_scope ? given && answer->right : !given || answer->declines;
    }
    return (Operating){threshold, percent_of(answered, (int64_t)count), percent_of(right, answered),
                       percent_of(inside.correct, inside.gold), percent_of(outside.correct, outside.gold)};
}

/* The highest step that a confidence reaches, compared as the labeller compares it. */
static int step_of(double confidence) {
    const int step = MAX(0, MIN((int)(confidence * THRESHOLD_STEPS), THRESHOLD_STEPS));
    return step - (step > 0 && confidence < (double)step / THRESHOLD_STEPS);
}

double threshold_for_accuracy(const Answer *answers, size_t count, double wanted) {
    Tally *steps = NEW_ARRAY(Tally, THRESHOLD_STEPS + 1);
    for (size_t i = 0; i < count; i++) {
        Tally *step = &steps[step_of(answers[i].confidence)];
        step->predicted++;
        step->correct += answers[i].right;
    }
    double lowest = NAN;
    Tally above = {0};
    for (int step = THRESHOLD_STEPS; step >= 0; step--) {
        above.predicted += steps[step].predicted;
        above.correct += steps[step].correct;
        if (percent_of(above.correct, above.predicted) >= wanted)
            lowest = (double)step / THRESHOLD_STEPS;
    }
    free(steps);
    return lowest;
}
