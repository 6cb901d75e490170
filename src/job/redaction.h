/* Sets up a run's masking from what the user asked for. */
#ifndef RETAG_JOB_REDACTION_H
#define RETAG_JOB_REDACTION_H

#include "label/options.h"

/* Loads the rules, if `rules_path` is not NULL, and checks that the labeller can give the slots. */
bool redaction_prepare(Redaction *redaction, const char *rules_path, const LabelOptions *label, Error *error);
void redaction_free(Redaction *redaction);

/* Appends `key = value` lines. Equal text means equal masks. */
void redaction_describe(const Redaction *redaction, Buffer *text);

#endif
