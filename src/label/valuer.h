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
} Valuer;

/* Sets COLUMN_SLOT_VALUES and COLUMN_SLOT_CURRENCIES from the predicted spans and the turn's date. */
void valuer_run(Valuer *valuer, Batch *batch, int row);
void valuer_free(Valuer *valuer);

#endif
