/* Job files: each INI section is a step, and its keys are that command's long options. */
#ifndef RETAG_CONFIG_JOBFILE_H
#define RETAG_CONFIG_JOBFILE_H

#include "config/arguments.h"
#include "config/ini.h"
#include "config/variables.h"

typedef struct {
    Arguments arguments;
    int line;
} JobStep;

typedef VECTOR(JobStep) JobSteps;

/* The signature of the step with that name; NULL on failure. */
typedef const Signature *StepFinder(Str name, Error *error);

/* All zeros, with a path, is empty. */
typedef struct {
    const char *path;
    Variables variables;
    Ini ini;
    size_t next; /* the first entry that is still to be read */
} JobFile;

/* `given` are NAME=VALUE. `now`, in Unix time, gives the built-ins `date` and `time`. After a failure, the
 * header can still be read if it came before the fault. */
bool jobfile_open(JobFile *file, const StrVector *given, int64_t now, Error *error);

/* If the first section has the name of the header's signature, it is no step. This takes its keys. */
bool jobfile_read_header(JobFile *file, Arguments *header, Error *error);

/* Leaves out the steps whose `when` comes to nothing, or to no. Refuses a variable that the file lacks. */
bool jobfile_read_steps(JobFile *file, JobSteps *steps, StepFinder *find, Error *error);

void jobfile_close(JobFile *file);
void jobfile_free(JobSteps *steps);

#endif
