/* Pretrained vectors in a model. Their words end the vocabulary, so prediction needs to know nothing
 * of them. */
#ifndef RETAG_TRAIN_PRETRAINED_H
#define RETAG_TRAIN_PRETRAINED_H

#include "train/job.h"

/* Loads the file that the job's settings name, unless `vectors` already has what `words`, those of
 * the chosen examples, need. */
bool pretrained_load(WordVectors *vectors, const TrainJob *job, const Dict *words, Error *error);

/* Before the weights are declared: sets the embedding size, and appends the `leading` first words of
 * `vectors` and those of `words` that it has. Returns their rows of the word table. */
Range pretrained_add_words(Model *model, const WordVectors *vectors, const Dict *words, int leading);
void pretrained_set_rows(Model *model, const WordVectors *vectors, Range rows);

/* Takes some rows of the word table out of a grain's gradients, so that they are never updated. */
void pretrained_freeze(Gradients *gradients, const Model *model, Range rows);

#endif
