/* New rules for the rows and spans that no rule covers. */
#ifndef RETAG_WORKBENCH_SUGGEST_H
#define RETAG_WORKBENCH_SUGGEST_H

#include "inspect/sheet.h"
#include "rules/rules.h"
#include "workbench/proposals.h"

/* As text, it is a piece of a rule file. Of very many examples it uses an evenly spaced share. */
bool suggest_write(Sheet *sheet, const RuleSet *rules, const Batch *examples, Standards standards,
                   Error *error);

#endif
