/* Job files: each INI section is a step, and its keys are that command's long options. */
#ifndef RETAG_CONFIG_JOBFILE_H
#define RETAG_CONFIG_JOBFILE_H

#include "config/arguments.h"

typedef struct {
    Arguments arguments;
    int line;
} JobStep;

typedef VECTOR(JobStep) JobSteps;

/* The signature of the step with that name; NULL on failure. */
typedef const Signature *StepFinder(Str name, Error *error);

/* `variables` are NAME=VALUE. They, and then the environment and the built-ins, give ${NAME}.
 * `now`, in Unix time, gives the built-ins `date` and `time`. */
bool jobfile_load(JobSteps *steps, const char *path, const StrVector *variables, int64_t now,
                  StepFinder *find, Error *error);
void jobfile_free(JobSteps *steps);

#endif
