/* Fits the slots' part of a blend, for the best F1 on the cases. */
#ifndef RETAG_TRAIN_SLOT_WEIGHTS_H
#define RETAG_TRAIN_SLOT_WEIGHTS_H

#include "train/cases.h"

/* Both leave the intents' part alone. */
void slot_weights_fit(Blend *blend, const Cases *cases, const Settings *settings);
void slot_weights_copy(Blend *to, const Blend *from);

#endif
