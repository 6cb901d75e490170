/* A trainer's state on disk, from which it continues to the same bytes on any number of ranks. */
#ifndef RETAG_TRAIN_CHECKPOINT_H
#define RETAG_TRAIN_CHECKPOINT_H

#include "nn/optimiser.h"
#include "train/job.h"

/* What changes during training, besides the model and the optimiser. All zeros is the start. */
typedef struct {
    Epoch epoch;      /* the means so far of the one under way */
    FloatVector best; /* the weights of the best epoch so far */
    double best_score;
    int improved; /* the last epoch that raised it */
} Standing;

/* Borrows everything. */
typedef struct {
    const char *path;
    uint64_t fingerprint;
    Model *model;
    Optimiser *optimiser;
    Standing *standing;
} Checkpoint;

/* Of all that decides the course of training. `model` has its first weights. */
uint64_t checkpoint_fingerprint(const TrainJob *job, const Model *model);

/* Both are collective. Restoring changes nothing if the file is missing, damaged or of another job. */
bool checkpoint_save(const Checkpoint *checkpoint, const Par *par, Error *error);
void checkpoint_restore(const Checkpoint *checkpoint, const Par *par);

#endif
