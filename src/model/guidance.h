/* The targets of the attention loss. Each matrix has no data if the settings leave that side
 * unguided. Targets are scaled by beta. */
#ifndef RETAG_MODEL_GUIDANCE_H
#define RETAG_MODEL_GUIDANCE_H

#include "model/features.h"

/* [T, intents]. An intent's positive targets are the clue words of its rules; its negative ones are
 * those of rules against it, and of other intents' rules. */
Matrix guidance_for_intents(Tape *tape, const Model *model, const Sample *samples, int side, double beta);

/* [T, steps]. A tagged word's positive targets are the other words of the matches that tagged it;
 * its negative ones are the words of other slot matches. */
Matrix guidance_for_slots(Tape *tape, const Model *model, const Sample *samples, int side, double beta);

#endif
