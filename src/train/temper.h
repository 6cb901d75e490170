/* A model that has learnt from guessed labels is surer than its stand-ins, which learnt from fewer, and so
 * their weights would leave it too sure. What carries over is how much doubt the logs deserve. */
#ifndef RETAG_TRAIN_TEMPER_H
#define RETAG_TRAIN_TEMPER_H

#include "train/cases.h"

/* The mean chance of a wrong intent, where no rule matches and where one does. */
typedef struct {
    double by_match[2];
} Doubts;

/* Both go by the logged cases, which their models must not have learnt from. */
Doubts temper_measure(const Blend *blend, const Cases *cases);

/* Scales the blend down until it has those doubts. No row's best intent changes. */
void temper_blend(Blend *blend, const Cases *cases, Doubts wanted);

#endif
