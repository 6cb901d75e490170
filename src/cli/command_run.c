#include <time.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/options.h"
#include "config/jobfile.h"

static const Option JOB = {"job", 0, "JOB.ini [NAME=VALUE]", OPTION_LIST | OPTION_REQUIRED,
                           "a job file, and values for its ${NAME}s"};

static const Signature *find_step(Str name, Error *error) {
    const Command *command = command_find(name, error);
    if (command == &COMMAND_RUN)
        error_set(error, STATUS_USAGE, "a job cannot run another job; copy its steps in");
    return command != NULL && command != &COMMAND_RUN ? &command->signature : NULL;
}

/* All ranks use rank 0's clock, so that they agree on ${date} at midnight. */
static bool load(JobSteps *steps, const StrVector *operands, const Par *par, Error *error) {
    const char *path = operands->items[0].data;
    int64_t now = par_rank(par) == 0 ? time(NULL) : 0;
    par_sum(par, &now, 1);
    if (!jobfile_load(steps, path, &(StrVector){operands->items + 1, operands->count - 1, 0}, now, find_step,
                      error))
        return false;
    for (size_t i = 0; i < steps->count; i++)
        if (arguments_text(&steps->items[i].arguments, &OPTION_RANKS) != NULL)
            return FAIL_USAGE(
                error,
                "%s:%d: a step cannot set ranks; give --ranks to `retag run`, or start it under mpirun", path,
                steps->items[i].line);
    return true;
}

/* A step that could not read all of its input does not stop the job, but decides its exit code. */
static bool run_steps(const JobSteps *steps, const char *path, const Par *par, Error *error) {
    bool whole = true;
    for (size_t i = 0; i < steps->count; i++) {
        const JobStep *step = &steps->items[i];
        const char *name = step->arguments.signature->name;
        Error failure;
        log_info("step %zu of %zu: %s", i + 1, steps->count, name);
        if (command_run(command_find(str_from(name), &failure), &step->arguments, par, &failure))
            continue;
        *error = failure;
        error_prefix(error, "%s:%d: [%s] ", path, step->line, name);
        whole = false;
        if (failure.status != STATUS_PARTIAL)
            break;
    }
    return whole;
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    const StrVector *operands = arguments_list(arguments, &JOB);
    JobSteps steps = {0};
    const bool ok = par_agree(par, load(&steps, operands, par, error), error) &&
                    run_steps(&steps, operands->items[0].data, par, error);
    jobfile_free(&steps);
    return ok;
}

const Command COMMAND_RUN = {
    .signature = {"run", &JOB, OPTIONS(&OPTION_RANKS, &OPTION_QUIET)},
    .summary = "Run the steps of a job file, in order",
    .example = "retag run jobs/demo.ini OUT=results --ranks 2",
    .collective = true,
    .run = run,
};
