/* Counts how often each rule's answer is right, and sets a model's trust from that. */
#ifndef RETAG_TRAIN_RELIABILITY_H
#define RETAG_TRAIN_RELIABILITY_H

#include "batch/labels.h"
#include "model/blend.h"

/* A rule's trust is the share of its answers that the examples bear out, counting one more that is right.
 * A right answer of the default intent counts as `default_worth` of them. */
void reliability_estimate(Trust *trust, const RuleSet *rules, const Batch *examples, int default_worth);

#endif
