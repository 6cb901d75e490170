/* Which examples train the model, and which choose its epoch. */
#ifndef RETAG_TRAIN_SPLIT_H
#define RETAG_TRAIN_SPLIT_H

#include "train/job.h"

/* From this size on, a training set can spare a share for dev, and needs no strong guidance. */
enum { LARGE_TRAINING_SET = 1000 };

/* Fills both, in the order of the job's examples; the caller frees them. */
void split_examples(const TrainJob *job, Batch *train, Batch *dev);

/* Into how many folds the examples are dealt, to fit the blend. It is 1 where dev serves, or they are too few
 * or too many. */
int split_count_folds(const TrainJob *job, const Batch *train, const Batch *dev);

/* Each row's fold, which the caller frees. Calls stay whole, and each intent is spread evenly. */
int *split_into_folds(const TrainJob *job, const Batch *train, int folds);

/* Whether half of the examples' intents have about as many rows as the commonest. */
bool split_looks_like_quota(const Batch *train);

/* Whether the rules have a default whose intent the examples probably make look rare: half of their intents
 * have about as many rows as the commonest, as under a quota, and that intent is one of these. */
bool split_default_is_underrated(const TrainJob *job, const Batch *train);

/* Whether the examples are a few of each intent, in calls that have no second speaker to ask the questions.
 */
bool split_calls_may_mislead(const Batch *train);

#endif
