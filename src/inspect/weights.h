/* A model's blend in plain words. */
#ifndef RETAG_INSPECT_WEIGHTS_H
#define RETAG_INSPECT_WEIGHTS_H

#include "inspect/sheet.h"
#include "model/model.h"

void weights_describe(Buffer *out, const Model *model);

/* How far each part moved one text towards its likeliest intent, and away from the next. */
void weights_explain(Sheet *sheet, const Model *model, const Opinions *opinions, const float *probabilities);

#endif
