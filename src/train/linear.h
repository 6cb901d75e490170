/* Trains a model's n-grams and its tagger, apart from its network. */
#ifndef RETAG_TRAIN_LINEAR_H
#define RETAG_TRAIN_LINEAR_H

#include "train/lesson.h"

/* Collective. Each is trained on one rank, and all get both. If `brief`, they take half the passes. */
void linear_train(const Lesson *lesson, Random random, bool brief, const Par *par);

#endif
