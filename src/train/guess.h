/* Labelling the logs, for a model to learn from. One rank writes the labels as bytes, and any can read them.
 */
#ifndef RETAG_TRAIN_GUESS_H
#define RETAG_TRAIN_GUESS_H

#include "label/labeller.h"
#include "train/adviser.h"

/* This rank's share of the batch's calls. Not collective. */
Range guess_share(const Batch *batch, const Par *par);

typedef struct {
    const LabelOptions *options;
    const Adviser *adviser;
    const double *advice; /* the weight of each of its views */
} Guesser;

/* Appends the labels of those rows, which are whole calls. */
void guess_write(Buffer *bytes, const Guesser *guesser, const Batch *logs, Range rows);

/* `bytes` has the labels of all the logs' rows. Appends the calls to `guessed`, with them as gold. Rows with
 * no label are left out, or stay as context. */
void guess_read(Batch *guessed, const Batch *logs, Str bytes);

#endif
