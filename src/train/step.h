/* One step of training. A batch is dealt into grains of at most GRAIN examples; a grain is the unit
 * that a rank computes, and the unit that is rounded before summing. */
#ifndef RETAG_TRAIN_STEP_H
#define RETAG_TRAIN_STEP_H

#include "nn/optimiser.h"
#include "train/lesson.h"
#include "train/memoriser.h"

enum { GRAIN = 16 };

/* An example, or one window of a long one. */
typedef struct {
    Sample sample;
    int place; /* rises through the batch */
} Portion;

typedef struct {
    const TrainJob *job;
    const Par *par;
    const Lesson *lesson;
    double beta;
    Optimiser optimiser;
    Memoriser memoriser;
    Tape tape;
    IntVector lengths, by_length; /* of the batch */
    VECTOR(Portion) portions;     /* of a grain */
    Arena arena;                  /* likewise */
} Stepper;

void stepper_init(Stepper *stepper, const TrainJob *job, const Lesson *lesson, const Par *par);
void stepper_free(Stepper *stepper);

/* Collective. `batch` holds indices of the lesson's items. */
StepResult stepper_run(Stepper *stepper, const int *batch, int count, double rate);

#endif
