/* The data-parallel trainer. The model is a function of the data, the rules, the settings and the
 * seed, and never of the number of ranks. */
#ifndef RETAG_TRAIN_TRAIN_H
#define RETAG_TRAIN_TRAIN_H

#include "model/model.h"
#include "par/par.h"
#include "read/vectors.h"
#include "train/pool.h"

typedef struct {
    Settings settings;
    const Examples *train;
    const Examples *dev;    /* may be empty */
    const Pool *unlabelled; /* or NULL; with it, `train` may be empty */
    size_t guessed; /* the trainer's own: how many examples at the end of `train` have a model's labels */
    const RuleSet *rules;
    int shots; /* examples to keep an intent, or 0 for all */
    int64_t seed;
    WordVectors *vector_cache; /* or NULL; starts as zeros, and spares later jobs reading the same file */
    const char *checkpoint;    /* a file to continue from and to save to, or NULL */
} TrainJob;

/* Collective: every rank gives the same job, and gets the same model, or NULL on failure. A signal
 * to stop is a failure. */
Model *train_model(const TrainJob *job, const Par *par, Error *error);
bool train_diverged(const Error *error); /* whether that is why train_model failed */

/* Separate random streams under the seed. */
typedef enum {
    RANDOM_SHOTS = 1,
    RANDOM_HOLDOUT,
    RANDOM_WEIGHTS,
    RANDOM_ORDER,
    RANDOM_EXAMPLE,
    RANDOM_DROPOUT,
    RANDOM_NGRAMS,
    RANDOM_SAMPLE,
} RandomUse;

static inline Random train_random(const TrainJob *job, RandomUse use) {
    return random_fork((Random){(uint64_t)job->seed}, use);
}

#endif
