/* Labelled examples beside what was predicted for them. */
#ifndef RETAG_INSPECT_TRIAL_H
#define RETAG_INSPECT_TRIAL_H

#include "label/evaluate.h"

typedef struct {
    Labels labels;
    Str best; /* the intent that it would have with no threshold */
    float confidence;
} Guess;

/* It borrows the examples, and outlives the models that labelled them. */
typedef struct {
    const Examples *examples;
    Guess *guesses;   /* by example */
    RowScore *scores; /* by example */
    Metrics metrics;
    Dict intents, slots; /* the labels that could be given */
    bool has_model, has_confidence;
    double threshold;
    Arena arena;
} Trial;

void trial_init(Trial *trial, const Examples *examples);
void trial_free(Trial *trial); /* all zeros is fine too */

/* Labels and scores the examples numbered in `rows`, or all if that is NULL. Each is labelled only once. */
void trial_label(Trial *trial, const LabelOptions *options, const IntVector *rows);

void trial_warn_of_unknown_labels(const Trial *trial);

#endif
