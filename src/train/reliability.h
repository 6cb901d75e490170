/* Counts how often each rule's answer is right, and sets a model's trust from that. */
#ifndef RETAG_TRAIN_RELIABILITY_H
#define RETAG_TRAIN_RELIABILITY_H

#include "batch/labels.h"
#include "model/blend.h"

/* Sets `trust` from labelled examples, and from `judged`: unlabelled texts with the labels that a model
 * gave them without seeing the rules, which count for less. */
void reliability_estimate(Trust *trust, const RuleSet *rules, const Batch *gold, const Batch *judged);

#endif
