/* Learns why calls were made, from those of the examples that have a reason. Every rank does the same work.
 */
#ifndef RETAG_TRAIN_REASONS_H
#define RETAG_TRAIN_REASONS_H

#include "train/job.h"

/* Leaves `reasons` empty if no call has one. It fails only if the examples have no other label to learn. */
bool reasons_train(Reasons *reasons, const TrainJob *job, Error *error);

/* Appends the calls that have more than a reason: those with an intent or slots in some turn. */
void examples_with_turn_labels(Batch *to, const Batch *examples);

#endif
