/* Labels examples and scores the result. */
#ifndef RETAG_LABEL_EVALUATE_H
#define RETAG_LABEL_EVALUATE_H

#include "label/labeller.h"
#include "metrics/metrics.h"
#include "read/dataset.h"

/* The prediction lasts only for the call. */
typedef void PredictionVisitor(void *context, size_t row, const Prediction *prediction);

/* Visits `count` examples in order: those numbered in `rows`, or the first ones if that is NULL. */
void predict_examples(Labeller *labeller, const Example *examples, const int *rows, size_t count,
                      PredictionVisitor *visit, void *context);

/* Adds to `metrics`. */
void evaluate(Metrics *metrics, const LabelOptions *options, const Example *examples, size_t count);

#endif
