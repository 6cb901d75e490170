/* The data-parallel trainer. The model is a function of the data, the rules, the settings and the
 * seed, and never of the number of ranks. */
#ifndef RETAG_TRAIN_TRAIN_H
#define RETAG_TRAIN_TRAIN_H

#include "train/job.h"

/* Collective: every rank gives the same job, and gets the same model, or NULL on failure. A signal
 * to stop is a failure. */
Model *train_model(const TrainJob *job, const Par *par, Error *error);

#endif
