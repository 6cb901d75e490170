/* Gives a row's slots their values. */
#ifndef RETAG_LABEL_VALUER_H
#define RETAG_LABEL_VALUER_H

#include "batch/labels.h"
#include "rules/values.h"

/* Set `values` and `calendar`, and leave the rest as zeros. */
typedef struct {
    const Values *values;
    ValueContext calendar; /* its reference time serves the turns that have no date */
    ValueFinder finder;
    Buffer texts, currencies;
    Text text, piece; /* the row's, and a part of it */
    Phrases numbers, piece_phrases;
    Buffer digits;
} Valuer;

/* Sets COLUMN_SLOT_VALUES and COLUMN_SLOT_CURRENCIES from the predicted spans and the turn's date. A rule's
 * span is exact, so it `may_cut` a number; it then gets no value that the rest of the number would change. */
void valuer_run(Valuer *valuer, Batch *batch, int row, bool may_cut);
void valuer_free(Valuer *valuer);

#endif
