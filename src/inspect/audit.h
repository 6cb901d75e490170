/* Faults of the data that bend a score: one text labelled two ways, and test rows that training saw. */
#ifndef RETAG_INSPECT_AUDIT_H
#define RETAG_INSPECT_AUDIT_H

#include "inspect/sheet.h"
#include "inspect/trial.h"

/* Warns of both and writes their counts, and with `details` the conflicts. `train` may be empty. */
void audit_write(Sheet *sheet, const Trial *trial, const Batch *train, bool details);

#endif
