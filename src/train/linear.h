/* Trains a model's n-grams and its tagger, apart from its network. Every rank does the same work, and gets
 * the same. */
#ifndef RETAG_TRAIN_LINEAR_H
#define RETAG_TRAIN_LINEAR_H

#include "train/lesson.h"

void linear_train(const Lesson *lesson, Random random);

#endif
