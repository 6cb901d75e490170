/* Labelled examples beside what was predicted for them. */
#ifndef RETAG_INSPECT_TRIAL_H
#define RETAG_INSPECT_TRIAL_H

#include "label/labeller.h"
#include "metrics/metrics.h"

/* It borrows the examples, and outlives the models that labelled them. */
typedef struct {
    const Batch *examples;
    Batch rows;       /* the examples with their predicted labels, once all are labelled */
    IntVector order;  /* until then, the example that each of those rows is */
    RowScore *scores; /* by example; zeros for a turn without gold */
    Metrics metrics;
    Legend known; /* the labels that could be given */
    bool has_model, has_confidence;
    double threshold;
} Trial;

void trial_init(Trial *trial, const Batch *examples);
void trial_free(Trial *trial); /* all zeros is fine too */

/* Labels and scores the examples numbered in `rows`, which are whole calls, or all if that is NULL. Each is
 * labelled only once. */
void trial_label(Trial *trial, const LabelOptions *options, const IntVector *rows);

void trial_warn_of_unknown_labels(const Trial *trial);

#endif
