/* Labels examples and scores the result. */
#ifndef RETAG_INFER_EVALUATE_H
#define RETAG_INFER_EVALUATE_H

#include "corpus/dataset.h"
#include "infer/labeller.h"
#include "metrics/metrics.h"

/* Adds to `metrics`. */
void evaluate(Metrics *metrics, const LabelOptions *options, const Example *examples, size_t count);

#endif
