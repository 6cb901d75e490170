/* Models that are each judged on labelled rows that they never saw, and that label the logs.
 *
 * A panel of one learns from all the examples and logs, on all ranks, and is judged on dev. In a larger one
 * the calls of both are dealt into folds. Each member learns from all folds but its own, in this round and
 * through its labels in every earlier one, and then speaks for its own. Members train briefly, each on one
 * rank. */
#ifndef RETAG_TRAIN_PANEL_H
#define RETAG_TRAIN_PANEL_H

#include "train/calibrate.h"
#include "train/job.h"

/* What all the panels of a training run share. */
typedef struct {
    const TrainJob *job;
    const Par *par;
    Batch gold, dev, logs;
    TeacherViews views;
    Adviser adviser; /* from all of `gold` */
    Calibration calibration;
} Course;

typedef struct Panel Panel;

Panel *panel_create(Course *course, int members);
void panel_destroy(Panel *panel);

/* The rest are collective. */

/* Gives each member a fresh model. After round 0 it also learns from the logs, as its last model labels them,
 * or else the rules. */
bool panel_train(Panel *panel, int round, Error *error);

/* For a panel of one. It learns from the examples and from `guessed`. A `last` model leaves no checkpoint. */
bool panel_train_on(Panel *panel, int round, const Batch *guessed, bool last, Error *error);

/* Fits the course's calibration, and applies it to the members. */
void panel_calibrate(Panel *panel);

/* Appends the logs, each fold as its own member labels it. */
void panel_label(const Panel *panel, Batch *guessed);

Model *panel_take_model(Panel *panel); /* of a panel of one; not collective */

#endif
