/* Knowing when not to answer: calibration, accuracy against coverage, and rows that are out of scope. */
#ifndef RETAG_INSPECT_ABSTENTION_H
#define RETAG_INSPECT_ABSTENTION_H

#include "inspect/sheet.h"
#include "inspect/trial.h"

/* A row is out of scope if its intent is one of those named, or cannot be given. */
typedef struct {
    const StrVector *out_of_scope;
    double wanted_precision; /* percent */
} Abstention;

bool abstention_check(const Abstention *abstention, const Batch *examples, Error *error);
void abstention_write(Sheet *sheet, const Trial *trial, const Abstention *abstention);
void abstention_write_curve(Sheet *sheet, const Trial *trial, const Abstention *abstention);

#endif
