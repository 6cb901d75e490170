/* What a run masks, besides what values/sensitive.h finds. docs/redaction.md describes it. */
#ifndef RETAG_LABEL_REDACTION_H
#define RETAG_LABEL_REDACTION_H

#include "label/labeller.h"

typedef struct {
    const StrVector *slots; /* labels, which may be short */
    const StrVector *kept;  /* columns that are left alone; "id" is the row's id */
    RuleSet *rules;         /* its own, or NULL: whatever their groups match is masked */
    uint64_t rules_stamp;   /* of their files, whose content must not reach the result */
} Redaction;

/* Loads the rules, if `rules_path` is not NULL, and checks that the labeller can give the slots. */
bool redaction_prepare(Redaction *redaction, const char *rules_path, const LabelOptions *label, Error *error);
void redaction_free(Redaction *redaction);

/* Appends `key = value` lines. Equal text means equal masks. */
void redaction_describe(const Redaction *redaction, Buffer *text);

#endif
