/* Fits a model's blend to cases. Every rank does the same work, and gets the same. */
#ifndef RETAG_TRAIN_CALIBRATE_H
#define RETAG_TRAIN_CALIBRATE_H

#include "train/temper.h"

/* Examples that were picked by a quota say nothing of how common each intent is. All zeros assumes nothing.
 */
typedef struct {
    bool default_leads;  /* the default's intent is taken to be as common as all the others together */
    const Dict *intents; /* if given, a joined intent starts as rare as its parts would be by chance */
} BalanceGuess;

/* All zeros is empty. */
typedef struct {
    Blend own;                    /* for a model alone */
    Blend advised;                /* for one that a teacher helps */
    double advice[TEACHER_VIEWS]; /* the weights of its views, there */
    FloatVector shares;           /* the log of each intent's share in the logs; empty without logs */
    Doubts doubts;                /* that `own` has of the logs */
} Calibration;

/* With no cases, each weight has its usual value. It adds `shares` to the cases' balance. */
void calibrate(Calibration *calibration, Cases *cases, const Settings *settings, BalanceGuess guess);
void calibration_free(Calibration *calibration);

/* Gives a new model the usual weights. Its balance starts as minus the log of each intent's share among the
 * rows that it learns from, which `counts` has. */
void calibrate_start(Model *model, const IntVector *counts);

/* Once for a model, after that. */
void calibration_apply(const Calibration *calibration, Model *model);

#endif
