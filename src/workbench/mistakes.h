/* Where the errors are: by label, by pair of labels, and the worst rows. */
#ifndef RETAG_WORKBENCH_MISTAKES_H
#define RETAG_WORKBENCH_MISTAKES_H

#include "workbench/sheet.h"
#include "workbench/trial.h"

void mistakes_write(Sheet *sheet, const Trial *trial);

/* The worst of the rows that `baseline` has right and `trial` has not. */
void mistakes_write_regressions(Sheet *sheet, const Trial *trial, const Trial *baseline);

#endif
