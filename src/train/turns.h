/* What a fresh model keeps of its examples' calls: whose turns it learns from, and the words of its context.
 */
#ifndef RETAG_TRAIN_TURNS_H
#define RETAG_TRAIN_TURNS_H

#include "batch/batch.h"
#include "model/model.h"

/* Fills in the model's speakers and context words. The last `guessed` rows have a model's labels. Returns
 * whether each row is learnt from, and not only context; the caller frees that. */
bool *turns_survey(Model *model, const RuleSet *rules, const Batch *examples, int guessed);

#endif
