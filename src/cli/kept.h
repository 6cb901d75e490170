/* Models and rule files that several steps of a job name are read once, so that what one step scored is what
 * the next one uses, whatever happens to the files meanwhile. */
#ifndef RETAG_CLI_KEPT_H
#define RETAG_CLI_KEPT_H

#include "config/jobfile.h"
#include "model/model.h"
#include "rules/rules.h"

/* For `run`, on every rank. Reads what this step and a later one name; a fault is left for the step to find.
 */
void kept_prepare(const JobSteps *steps, size_t step);
/* Forgets what no later step names, and what this one wrote. Past the last step, that is everything. */
void kept_prune(const JobSteps *steps, size_t step);

/* As model_load and ruleset_load, with their destroy. */
Model *kept_load_model(const char *path, Error *error);
RuleSet *kept_load_rules(const char *path, Error *error);
void kept_release_model(Model *model);
void kept_release_rules(RuleSet *rules);

#endif
