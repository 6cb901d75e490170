/* Word vectors from how the logs use each word. Words that stand in the same places lie close together, so a
 * few examples of a slot also speak for the values that they lack.
 *
 * A word's profile is the root of the share that each of its traits has: the words up to two places away,
 * with rare ones as their shapes; its own ending; and the labels that slot rules give it. Its vector is that
 * profile along the main directions of all the profiles, then how common the word is, and then a hash of its
 * shape. */
#ifndef RETAG_TRAIN_USAGE_H
#define RETAG_TRAIN_USAGE_H

#include "batch/labels.h"
#include "read/vectors.h"
#include "rules/rules.h"

enum { USAGE_NARROWEST = 24 }; /* values a vector */

/* Fills empty `vectors` for the `limit` commonest words of the batches. It reads no labels, and passes over
 * rows that are only context and texts that it has met. */
void usage_learn(WordVectors *vectors, const Batch *const *batches, int count, const RuleSet *rules,
                 int width, int limit);

#endif
