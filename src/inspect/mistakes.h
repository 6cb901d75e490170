/* Where the errors are: by label, by pair of labels, and the worst rows. */
#ifndef RETAG_INSPECT_MISTAKES_H
#define RETAG_INSPECT_MISTAKES_H

#include "inspect/sheet.h"
#include "inspect/trial.h"

void mistakes_write(Sheet *sheet, const Trial *trial);

/* The worst of the rows that `baseline` has right and `trial` has not. */
void mistakes_write_regressions(Sheet *sheet, const Trial *trial, const Trial *baseline);

#endif
