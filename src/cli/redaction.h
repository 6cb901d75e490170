/* The options that ask for masking. */
#ifndef RETAG_CLI_REDACTION_H
#define RETAG_CLI_REDACTION_H

#include "config/arguments.h"
#include "job/job.h"
#include "job/redaction.h"

extern const Option OPTION_REDACT, OPTION_REDACT_SLOT, OPTION_REDACT_RULES, OPTION_REDACT_KEEP;

#define REDACT_OPTIONS &OPTION_REDACT, &OPTION_REDACT_SLOT, &OPTION_REDACT_RULES, &OPTION_REDACT_KEEP

/* Naming something to mask asks for redaction. The job, which has its labels, then points to `redaction`.
 * Free that even after a failure. */
bool options_redaction(AnnotateJob *job, Redaction *redaction, const Arguments *arguments, Error *error);

#endif
