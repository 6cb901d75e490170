/* A random sample of whole calls, of a bounded size. A lone row is a call. */
#ifndef RETAG_INSPECT_CALL_SAMPLE_H
#define RETAG_INSPECT_CALL_SAMPLE_H

#include "base/random.h"
#include "batch/batch.h"

/* Set the first three; the rest start as zeros. */
typedef struct {
    Random random;
    int64_t limit;    /* in turns, of which a long one counts as several */
    size_t row_bytes; /* a longer row is only context */
    Batch calls;
    VECTOR(double) lots; /* by call; the highest stay */
    double least_lot;
    int64_t weight;
    int64_t seen, too_long; /* rows that are not context */
} CallSample;

void call_sample_offer(void *context, Batch *batch); /* a BatchVisitor, whose context is the sample */
void call_sample_finish(CallSample *sample);
void call_sample_free(CallSample *sample);

#endif
