/* How sure the scores are: their intervals, and a paired comparison with a baseline. */
#ifndef RETAG_INSPECT_CERTAINTY_H
#define RETAG_INSPECT_CERTAINTY_H

#include "base/random.h"
#include "inspect/sheet.h"
#include "inspect/trial.h"

void certainty_write_intervals(Sheet *sheet, const Trial *trial, Random random);

/* Both trials are of the same examples. */
void certainty_write_comparison(Sheet *sheet, const Trial *trial, const Trial *baseline, Random random);

#endif
