/* Labels unlabelled examples for training. Ranks share the work, and each gets all the labels. */
#ifndef RETAG_TRAIN_GUESS_H
#define RETAG_TRAIN_GUESS_H

#include "label/labeller.h"
#include "par/par.h"
#include "read/dataset.h"

/* Collective. Replaces the labels of the dataset's examples. */
void guess_labels(Dataset *dataset, const LabelOptions *options, const Par *par);

#endif
