/* Which examples train the model, and which choose its epoch. */
#ifndef RETAG_TRAIN_SPLIT_H
#define RETAG_TRAIN_SPLIT_H

#include "train/job.h"

/* From this size on, a training set can spare a share for dev, and needs no strong guidance. */
enum { LARGE_TRAINING_SET = 1000 };

/* Fills both, in the order of the job's examples; the caller frees them. */
void split_examples(const TrainJob *job, Batch *train, Batch *dev);

#endif
