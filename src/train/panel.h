/* Models that are each judged on labelled rows that they never saw.
 *
 * A panel of one learns from all the examples and logs, on all ranks, and is judged on dev. In a larger one
 * the calls of both are dealt into folds. A member speaks for its own fold, and learns from the other folds
 * of the examples and from one other of the logs. Members train briefly, each on one rank. */
#ifndef RETAG_TRAIN_PANEL_H
#define RETAG_TRAIN_PANEL_H

#include "train/calibrate.h"
#include "train/job.h"

/* What all the panels of a training run share. */
typedef struct {
    const TrainJob *job;
    const Par *par;
    Batch gold, dev, logs;
    int rounds;        /* of learning from the logs */
    int folds;         /* of the stand-ins; 1 if there are none */
    WordVectors usage; /* may be empty */
    TeacherViews views;
    Adviser adviser; /* from all of `gold` */
    Calibration calibration;
} Course;

typedef struct Panel Panel;

Panel *panel_create(Course *course, int members);
void panel_destroy(Panel *panel);

/* The rest are collective. */

/* Gives each member a fresh model. After round 0 it also learns from the logs, as its last model labels them,
 * or else the rules. A `last` model leaves no checkpoint. */
bool panel_train(Panel *panel, int round, bool last, Error *error);

/* Fits the course's calibration, and applies it to the members. `whole` is the panel of one, once trained. */
void panel_calibrate(Panel *panel, const Panel *whole);

/* The members' mistakes on the examples that they speak for: wrong intents, and half of each span that is
 * missed or made up. */
double panel_count_mistakes(Panel *panel);

/* For a panel of one, whose stand-ins were calibrated: gives it their doubts. */
void panel_temper(Panel *panel);

/* These two are not collective. */
void panel_apply_calibration(Panel *panel); /* once for each round's models */
Model *panel_take_model(Panel *panel);      /* of a panel of one */

#endif
