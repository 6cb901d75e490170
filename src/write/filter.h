/* Which rows an export has. */
#ifndef RETAG_WRITE_FILTER_H
#define RETAG_WRITE_FILTER_H

#include "batch/batch.h"

/* A row passes if it passes every part. */
typedef struct {
    const StrVector *names[COLUMN_COUNT]; /* any of which the column must have; NULL or empty passes all */
    Column confidence;
    double least_confidence, most_confidence;
    IntVector wanted[COLUMN_COUNT]; /* by the column's number, once it is bound */
} ExportFilter;

/* Fails on a name that the legend lacks, which would otherwise look like a day without such rows. */
bool filter_bind(ExportFilter *filter, const Legend *legend, Error *error);
bool filter_passes(const ExportFilter *filter, const Batch *batch, int row);
void filter_free(ExportFilter *filter);

#endif
