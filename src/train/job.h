/* What a training run is to do. */
#ifndef RETAG_TRAIN_JOB_H
#define RETAG_TRAIN_JOB_H

#include "model/model.h"
#include "read/vectors.h"
#include "teacher/share.h"
#include "train/pool.h"

typedef struct {
    Settings settings;
    const Batch *train;
    const Batch *dev;       /* may be empty */
    const Pool *unlabelled; /* or NULL; with it, `train` may be empty */
    Encoder *teacher;       /* or NULL */
    const RuleSet *rules;
    int shots; /* examples to keep an intent, or 0 for all */
    int64_t seed;
    WordVectors *vector_cache;   /* or NULL; starts as zeros, and spares later jobs reading the same file */
    TeacherCache *teacher_cache; /* likewise, encoding the same texts */
    const char *checkpoint;      /* a file to continue from and to save to, or NULL */
    bool *diverged;              /* or NULL: is set if that is why training fails */

    /* The trainer's own. */
    int guessed;              /* how many rows at the end of `train` have a model's labels */
    const Batch *labels;      /* or NULL: more examples, whose labels the model has but does not learn */
    bool brief;               /* the model only serves to fit the blend, and trains for less time */
    const WordVectors *usage; /* or NULL: from the logs, for the words' vectors to start from */
    bool scouts; /* the model only serves to label the logs, so it keeps all of `usage` as it is */
    bool default_underrated; /* its intent is taken to be as common as all the others together */
} TrainJob;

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
    RANDOM_FOLDS,
    RANDOM_REASONS = 16,
} RandomUse;

static inline Random train_random(const TrainJob *job, RandomUse use) {
    return random_fork((Random){(uint64_t)job->seed}, use);
}

#endif
