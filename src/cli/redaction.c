#include "cli/redaction.h"

const Option OPTION_REDACT = {"redact", 0, NULL, 0,
                              "mask secret numbers, dates of birth and e-mail addresses"};
const Option OPTION_REDACT_SLOT = {"redact-slot", 0, "LABEL", OPTION_REPEATS,
                                   "also mask these slots; may be repeated"};
const Option OPTION_REDACT_RULES = {"redact-rules", 0, "FILE", OPTION_PATH,
                                    "also mask what the slot rules of this file match"};
const Option OPTION_REDACT_KEEP = {"redact-keep", 0, "COLUMN", OPTION_REPEATS,
                                   "leave this column, or the id, unmasked; may be repeated"};

bool options_redaction(AnnotateJob *job, Redaction *redaction, const Arguments *arguments, Error *error) {
    const char *rules = arguments_text(arguments, &OPTION_REDACT_RULES);
    redaction->slots = arguments_list(arguments, &OPTION_REDACT_SLOT);
    redaction->kept = arguments_list(arguments, &OPTION_REDACT_KEEP);
    if (!arguments_have(arguments, &OPTION_REDACT) && rules == NULL && redaction->slots->count == 0)
        return redaction->kept->count == 0 ||
               FAIL_USAGE(error, "--redact-keep masks nothing by itself; add --redact");
    job->label.redaction = redaction;
    job->read.confidential = true;
    return redaction_prepare(redaction, rules, &job->label, error);
}
