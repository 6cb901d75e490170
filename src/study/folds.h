/* Cross-validation: every example is labelled by a model that was trained without it. */
#ifndef RETAG_STUDY_FOLDS_H
#define RETAG_STUDY_FOLDS_H

#include "inspect/sheet.h"
#include "inspect/trial.h"
#include "train/train.h"

/* All zeros is empty. */
typedef VECTOR(IntVector) Folds; /* each holds the numbers of its examples */

/* Spreads each intent evenly over the folds, and keeps together each call, and rows of one wording. */
bool folds_deal(Folds *folds, const Batch *examples, int count, Random random, Error *error);
void folds_free(Folds *folds);

/* `job` gives the recipe, and `options` all but the model. */
bool folds_label(const Folds *folds, Trial *trial, TrainJob job, LabelOptions options, Error *error);
void folds_write(Sheet *sheet, const Folds *folds, const Trial *trial);

#endif
