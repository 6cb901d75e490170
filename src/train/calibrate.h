/* Chooses a model's blend. Every rank does the same work, and gets the same. */
#ifndef RETAG_TRAIN_CALIBRATE_H
#define RETAG_TRAIN_CALIBRATE_H

#include "batch/labels.h"
#include "train/lesson.h"

/* Before any dev data: the fewer the labelled examples, the more the rules count. */
void calibrate_start(const Lesson *lesson);

/* Moves the blend to where it makes the dev intents most likely, which also calibrates confidence. */
void calibrate_on_dev(Model *model, const RuleSet *rules, const Batch *dev);

#endif
