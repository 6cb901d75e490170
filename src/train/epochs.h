/* Trains one fresh model: the order of examples, the learning rate, and the choice of the best epoch. */
#ifndef RETAG_TRAIN_EPOCHS_H
#define RETAG_TRAIN_EPOCHS_H

#include "train/job.h"

/* Collective. The job's examples are already split. NULL on failure. Unless the model is the `last`, its
 * finished state stays in the checkpoint. */
Model *epochs_run(const TrainJob *job, bool last, const Par *par, Error *error);

#endif
