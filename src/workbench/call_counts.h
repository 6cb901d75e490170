/* How often each cue matches and each flag is raised, in input of any size, labelled or not. */
#ifndef RETAG_WORKBENCH_CALL_COUNTS_H
#define RETAG_WORKBENCH_CALL_COUNTS_H

#include "inspect/sheet.h"
#include "label/labeller.h"
#include "read/options.h"

typedef struct CallCounts CallCounts;

/* The options must outlive it. */
CallCounts *call_counts_create(const LabelOptions *options);
void call_counts_destroy(CallCounts *counts);

/* Fails as scan_calls does. */
bool call_counts_take(CallCounts *counts, const StrVector *inputs, ReadOptions read, Error *error);
bool call_counts_met_labels(const CallCounts *counts); /* intents or slots */

/* Of input without labels, it also counts the other rules. */
void call_counts_write(const CallCounts *counts, Sheet *sheet);

#endif
