/* Labels a batch that every rank holds. The ranks share the work, and each gets all the labels. */
#ifndef RETAG_TRAIN_GUESS_H
#define RETAG_TRAIN_GUESS_H

#include "label/labeller.h"
#include "par/par.h"

/* This rank's share of the batch's calls. Not collective. */
Range guess_share(const Batch *batch, const Par *par);

/* Collective. The predicted labels become the gold ones. */
void guess_labels(Batch *batch, const LabelOptions *options, const Par *par);

#endif
