/* How each rule does on labelled data. docs/workbench.md defines the figures. */
#ifndef RETAG_WORKBENCH_RULE_STATS_H
#define RETAG_WORKBENCH_RULE_STATS_H

#include "inspect/sheet.h"
#include "label/labeller.h"

/* `rules` is the set that the options name, in which each rule is muted for a while. */
void rule_stats_write(Sheet *sheet, const LabelOptions *options, RuleSet *rules, const Batch *examples);

#endif
