/* From texts to labels: tokens, rules and the network. What a model has no head for, or everything
 * if there is no model, is left to the rules alone. */
#ifndef RETAG_LABEL_LABELLER_H
#define RETAG_LABEL_LABELLER_H

#include "model/model.h"

typedef struct {
    const Model *model; /* or NULL */
    const RuleSet *rules;
    Precision precision;
    double threshold; /* below this confidence a row gets no intent */
    bool afresh;      /* no row is taken from an earlier one, and predictions have their probabilities */
} LabelOptions;

typedef struct {
    bool empty; /* the text has no tokens */
    Labels labels;
    float confidence; /* of the best intent: 1 from a hard rule or the rules alone, and 0 if there is none */
    const float *probabilities; /* by the model's intent; NULL without `afresh` or without such a model */
    const Opinions *opinions;   /* that were blended into them; likewise */
    const int *fired, *gave_up; /* rules */
    const int *constraints;     /* the hard rules, vetoes and shapes that changed the answer */
    int fired_count, gave_up_count, constraint_count;
} Prediction;

typedef struct Labeller Labeller;

/* The model and the rules must outlive it. */
Labeller *labeller_create(const LabelOptions *options);
void labeller_destroy(Labeller *labeller);

/* Add texts until it is full or they run out, then run. Texts need not outlive the call. */
void labeller_add(Labeller *labeller, Str text);
bool labeller_is_full(const Labeller *labeller);

/* One prediction for each text added since the last run. They last until the next add or run. */
const Prediction *labeller_run(Labeller *labeller, int *count);

static inline bool label_options_predict_intents(const LabelOptions *options) {
    return options->model != NULL && dict_count(&options->model->intents) > 0;
}

static inline bool label_options_predict_slots(const LabelOptions *options) {
    return options->model != NULL && dict_count(&options->model->slots) > 0;
}

/* Adds every label that such a labeller can give. */
void label_options_list_labels(const LabelOptions *options, Dict *intents, Dict *slots);
void label_options_warn(const LabelOptions *options); /* of rules whose labels the model lacks */

#endif
