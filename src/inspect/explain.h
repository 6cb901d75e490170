/* Why one text gets its labels. */
#ifndef RETAG_INSPECT_EXPLAIN_H
#define RETAG_INSPECT_EXPLAIN_H

#include "inspect/sheet.h"
#include "label/labeller.h"

typedef struct Explainer Explainer;

/* `rules` is the set that the options name, in which rules are muted for a while. It and the model must
 * outlive the explainer. */
Explainer *explainer_create(const LabelOptions *options, RuleSet *rules);
void explainer_destroy(Explainer *explainer);

void explainer_write(Explainer *explainer, Sheet *sheet, Str text); /* of valid UTF-8 */

#endif
