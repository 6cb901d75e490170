/* Counts how often each rule's answer is right, and sets a model's trust from that. */
#ifndef RETAG_TRAIN_RELIABILITY_H
#define RETAG_TRAIN_RELIABILITY_H

#include "batch/labels.h"
#include "model/blend.h"

/* A rule's trust is the share of its answers that the examples bear out, counting one more that is right. */
void reliability_estimate(Trust *trust, const RuleSet *rules, const Batch *examples);

#endif
