/* Why one text, or one turn of a call, gets its labels. */
#ifndef RETAG_INSPECT_EXPLAIN_H
#define RETAG_INSPECT_EXPLAIN_H

#include "inspect/sheet.h"
#include "label/labeller.h"

typedef struct Explainer Explainer;

/* `rules` is the set that the options name, in which rules are muted for a while. It and the model must
 * outlive the explainer. */
Explainer *explainer_create(const LabelOptions *options, RuleSet *rules);
void explainer_destroy(Explainer *explainer);

/* `turns` is one call, which is shown whole, or one lone row. `turn` is the one to explain, or NONE. */
void explainer_write(Explainer *explainer, Sheet *sheet, const Batch *turns, int turn);

#endif
