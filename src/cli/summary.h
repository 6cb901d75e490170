/* The JSON account of a job, for monitoring. It is rewritten before each step, so after a crash it
 * still says "running", and where. */
#ifndef RETAG_CLI_SUMMARY_H
#define RETAG_CLI_SUMMARY_H

#include <time.h>

#include "base/json_writer.h"

typedef struct {
    const char *path; /* NULL for none, which makes every call do nothing */
    const char *job;
    time_t started;
    double step_started;
    const char *step;     /* under way, or the last */
    VECTOR(Buffer) steps; /* those that have ended, as JSON */
} Summary;

bool summary_start_step(Summary *summary, const char *name, Error *error);

/* For a command: opens the object that holds its figures, for the step that it may be running as. The command
 * puts in the members, and closes it. */
JsonWriter *summary_offer(void);

/* `failure` is NULL for a success. Finishing also frees the summary. Even if it fails, as on a full disk, it
 * leaves no earlier run's account behind. */
void summary_end_step(Summary *summary, const Error *failure);
bool summary_finish(Summary *summary, const Error *failure, Error *error);

#endif
