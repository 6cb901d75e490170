/* What labelled turns say of their call. Each function is for one call, and calls come in the order of their
 * rows. */
#ifndef RETAG_LABEL_CALLS_H
#define RETAG_LABEL_CALLS_H

#include "batch/batch.h"
#include "rules/rules.h"

void call_raise_flags(Batch *batch, Range call, const RuleSet *rules, Text *text, Arena *scratch);

/* The first intent that is no filler. */
void call_take_first_reason(Batch *batch, Range call, const RuleSet *rules);

#endif
