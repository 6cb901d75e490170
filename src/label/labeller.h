/* A batch in, the batch labelled: tokens, rules, the network, decoding, values and masking. It touches no
 * MPI, HDF5, file or global, and every command labels through it. */
#ifndef RETAG_LABEL_LABELLER_H
#define RETAG_LABEL_LABELLER_H

#include "batch/labels.h"
#include "label/options.h"
#include "label/predictor.h"

typedef struct Labeller Labeller;

/* What the options point to must outlive it. */
Labeller *labeller_create(const LabelOptions *options);
void labeller_destroy(Labeller *labeller);

/* Replaces the batch's predicted columns, and those of its calls. A turn that is context gets only its cues,
 * unless flags or masks need its labels. */
void labeller_run(Labeller *labeller, Batch *batch);

/* The same in steps of a few thousand rows. `*rows` starts as zeros, and each step sets it to the rows that
 * it labelled. Once none is left it masks the batch, if the options ask for that, sums up its calls and
 * returns false. */
bool labeller_step(Labeller *labeller, Batch *batch, Range *rows);
void labeller_limit_steps(Labeller *labeller, int rows); /* short ones are a little slower */

/* For a row of the last step, with `afresh`. NULL if it has no tokens, or the model has no intents. */
const float *labeller_probabilities(const Labeller *labeller, int row); /* by the model's intent */
const Opinions *labeller_opinions(const Labeller *labeller, int row);   /* that were blended into them */

/* Likewise. It has no tokens if the network did not see the row. */
const Sentence *labeller_sentence(const Labeller *labeller, int row);

/* With `afresh`. From now on `advice`, [rows of the batch, intents], is added to the blend's logits. NULL
 * ends that. */
void labeller_advise(Labeller *labeller, const float *advice);

struct RollCall *labeller_roll_call(Labeller *labeller); /* of all the rows so far */

/* With a labeller of its own. */
void label_batch(Batch *batch, const LabelOptions *options);

#endif
