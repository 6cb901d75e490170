/* A fresh model, and the training examples encoded for it. */
#ifndef RETAG_TRAIN_LESSON_H
#define RETAG_TRAIN_LESSON_H

#include "model/features.h"
#include "train/job.h"

enum { ITEM_TOKEN_LIMIT = 4096 };

typedef struct {
    Features features;
    const int *word_counts; /* by token: how often training has that word */
    int intent;             /* or NONE */
    const int *tags;        /* or NULL */
    bool guessed;           /* its labels are a model's */
    int repeats;            /* in an epoch */
} Item;

/* All zeros is empty. */
typedef struct {
    Model *model; /* NULL once a caller has taken it */
    VECTOR(Item) items;
    IntVector intent_counts, slot_counts; /* by the model's label; 0 for one that only rules name */
    size_t gold;                          /* the first items, which are not guessed */
    Range frozen;                         /* rows of the word table that training leaves alone */
    Arena arena;
} Lesson;

bool lesson_prepare(Lesson *lesson, const TrainJob *job, const Batch *train, Error *error);
void lesson_free(Lesson *lesson);

/* Training can only teach that a label with no example is never right. This gives the last word on
 * such labels back to their rules. It changes only dense weights. */
void lesson_trust_untaught_labels(Lesson *lesson);

#endif
