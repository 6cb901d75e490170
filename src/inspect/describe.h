/* Accounts of files and scores, as text. Each appends to `out`. */
#ifndef RETAG_INSPECT_DESCRIBE_H
#define RETAG_INSPECT_DESCRIBE_H

#include "base/json_writer.h"
#include "metrics/metrics.h"
#include "model/model.h"
#include "store/result.h"

void describe_model(Buffer *out, const Model *model);
void describe_result(Buffer *out, const ResultHeader *header);

/* "5 rows: 3 labelled, 1 empty, 1 rejected", with no line end. */
void describe_row_counts(Buffer *out, const ResultHeader *header);

/* A line for each thing in a result that needs attention. Returns the number of unread inputs. */
int describe_problems(Buffer *out, const ResultHeader *header);
int warn_of_problems(const ResultHeader *header); /* the same, to the log */

void describe_scores(Buffer *out, const Metrics *metrics);
void describe_scores_json(JsonWriter *json, const Metrics *metrics); /* as members of the open object */

#endif
