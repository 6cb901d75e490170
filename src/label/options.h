/* What labels a batch. What a model has no head for, or everything if there is no model, is left to the rules
 * alone. */
#ifndef RETAG_LABEL_OPTIONS_H
#define RETAG_LABEL_OPTIONS_H

#include "batch/legend.h"
#include "label/masker.h"
#include "model/model.h"
#include "values/type.h"

typedef struct {
    const Model *model; /* or NULL */
    const RuleSet *rules;
    Precision precision;
    double threshold;           /* below this confidence a row gets no intent */
    ValueContext calendar;      /* --day-first, and --now for the turns that have no date */
    bool afresh;                /* no row is taken from an earlier one, so each has its opinions */
    bool lone_rows_are_calls;   /* they are summed up too, as they always are for flags or fillers */
    bool keep_tag_logits;       /* as in Sentence */
    const Redaction *redaction; /* or NULL */
    Dict *notices;              /* or NULL: the warnings about rows that were given so far */
} LabelOptions;

static inline bool label_options_predict_intents(const LabelOptions *options) {
    return options->model != NULL && dict_count(&options->model->intents) > 0;
}

static inline bool label_options_predict_slots(const LabelOptions *options) {
    return options->model != NULL && dict_count(&options->model->slots) > 0;
}

static inline bool label_options_predict_reasons(const LabelOptions *options) {
    return options->model != NULL && dict_count(&options->model->reasons.names) > 0;
}

/* Adds every label that they can give, and names the rules unless the legend has names for them. */
void label_options_fill_legend(const LabelOptions *options, Legend *legend);
void label_options_warn(const LabelOptions *options); /* of rules and types whose labels cannot occur */
void label_options_notice(const LabelOptions *options, Str warning); /* gives it once, if they keep notices */

/* Fails on a flag that names a label which can never occur. */
bool label_options_check(const LabelOptions *options, Error *error);

#endif
