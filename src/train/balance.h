/* How common each intent is in the logs. Examples are seldom a fair sample: a few of each intent teach that
 * all are equally common. */
#ifndef RETAG_TRAIN_BALANCE_H
#define RETAG_TRAIN_BALANCE_H

#include "kernel/kernel.h"

/* Something that answers rows, and has not learnt from the labelled ones. */
typedef struct {
    Matrix answers; /* the chance of each of its possible answers, for each labelled row */
    float *found;   /* their mean over the logs */
    bool exact;     /* answer k is intent k; otherwise nothing is assumed of an intent with no row */
} Testimony;

/* `shares` comes in as the shares of the `count` intents among the labelled rows, whose own are `intents`. It
 * leaves as the mixture of intents that best accounts for what the witnesses found. */
void balance_estimate(double *shares, int count, const int *intents, const Testimony *witnesses,
                      int witness_count);

#endif
