/* A sweep's results as text and pictures. Each function appends to `out`. */
#ifndef RETAG_STUDY_TABLES_H
#define RETAG_STUDY_TABLES_H

#include "base/json_writer.h"
#include "store/sweep.h"

/* The mean and spread over seeds. */
void sweep_write_markdown(Buffer *out, const Sweep *sweep);
void sweep_write_csv(Buffer *out, const Sweep *sweep);
void sweep_write_svg(Buffer *out, const Sweep *sweep);
void sweep_write_json_tables(JsonWriter *json, const Sweep *sweep); /* as a member, `tables` */

void sweep_describe(Buffer *out, const Sweep *sweep); /* its data, its size and its tables */

/* Two halves of a line, with no line end: "feat, intent head, 5 shots, seed 1" and its scores. */
void sweep_describe_cell(Buffer *out, const SweepCell *cell);
void sweep_describe_outcome(Buffer *out, const SweepOutcome *outcome);

int64_t sweep_count_diverged(const Sweep *sweep);

#endif
