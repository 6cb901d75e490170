#include <time.h>

#include "base/log.h"
#include "base/stop.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/summary.h"
#include "config/jobfile.h"
#include "job/workspace.h"

static const Option JOB = {"job", 0, "JOB.ini [NAME=VALUE]", OPTION_LIST | OPTION_REQUIRED,
                           "a job file, and values for its ${NAME}s"};

/* The section [job] is no step, but holds the options of the job as a whole. */
static const Option SUMMARY = {"summary", 0, "FILE.json", OPTION_PATH, "keep an account of the job here"};
static const Signature JOB_SECTION = {"job", NULL, OPTIONS(&SUMMARY)};

typedef struct {
    const char *path;
    JobSteps steps;
    JobStep header; /* [job], if there is one */
    const Par *par;
    Summary summary; /* rank 0 writes it */
} Job;

static const Signature *find_step(Str name, Error *error) {
    if (str_equal_caseless(name, str_from(JOB_SECTION.name)))
        return &JOB_SECTION;
    const Command *command = command_find(name, error);
    if (command == &COMMAND_RUN)
        error_set(error, STATUS_USAGE, "a job cannot run another job; copy its steps in");
    return command != NULL && command != &COMMAND_RUN ? &command->signature : NULL;
}

static bool check_step(const Job *job, const JobStep *step, Error *error) {
    if (step->arguments.signature == &JOB_SECTION)
        return FAIL_USAGE(error, "%s:%d: [job] must come first, with the steps after it", job->path,
                          step->line);
    return arguments_text(&step->arguments, &OPTION_RANKS) == NULL ||
           FAIL_USAGE(error,
                      "%s:%d: a step cannot set ranks; give --ranks to `retag run`, or start it under mpirun",
                      job->path, step->line);
}

/* All ranks use rank 0's clock, so that they agree on ${date} at midnight. */
static bool load(Job *job, const StrVector *operands, Error *error) {
    JobSteps *steps = &job->steps;
    int64_t now = par_rank(job->par) == 0 ? time(NULL) : 0;
    par_sum(job->par, &now, 1);
    if (!jobfile_load(steps, job->path, &(StrVector){operands->items + 1, operands->count - 1, 0}, now,
                      find_step, error))
        return false;
    if (steps->count > 1 && steps->items[0].arguments.signature == &JOB_SECTION) {
        job->header = steps->items[0];
        memmove(steps->items, steps->items + 1, --steps->count * sizeof *steps->items);
    }
    const char *summary = par_rank(job->par) == 0 ? arguments_text(&job->header.arguments, &SUMMARY) : NULL;
    job->summary = (Summary){.path = summary, .job = job->path, .started = (time_t)now};
    for (size_t i = 0; i < steps->count; i++)
        if (!check_step(job, &steps->items[i], error))
            return false;
    return true;
}

static void append_shell_word(Buffer *line, const char *word) {
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    const Str quote = word[strspn(word, plain)] == '\0' ? STR("") : STR("'");
    buffer_append(line, quote);
    for (; *word != '\0'; word++)
        buffer_append(line, *word == '\'' ? STR("'\\''") : (Str){word, 1});
    buffer_append(line, quote);
}

/* When the last gate before a `publish` fails, that command is all it takes to accept the change. */
static void offer_acceptance(const Job *job, size_t failed, Error *error) {
    const Arguments *next = failed + 1 < job->steps.count ? &job->steps.items[failed + 1].arguments : NULL;
    if (error->status != STATUS_GATE || next == NULL || next->signature != &COMMAND_PUBLISH.signature)
        return;
    Buffer line = {0};
    buffer_printf(&line, "%s; nothing was published. If the change is intended, run: retag publish ",
                  error->message);
    append_shell_word(&line, arguments_text(next, next->signature->operands));
    error_set(error, STATUS_GATE, "%s", buffer_terminated(&line));
    VECTOR_FREE(line);
}

static bool run_step(Job *job, size_t index, Error *error) {
    const JobStep *step = &job->steps.items[index];
    const char *name = step->arguments.signature->name;
    log_info("step %zu of %zu: %s", index + 1, job->steps.count, name);
    const bool ok =
        par_agree(job->par, summary_start_step(&job->summary, name, error) && stop_check(error), error) &&
        command_run(command_find(str_from(name), error), &step->arguments, job->par, error);
    summary_end_step(&job->summary, ok ? NULL : error);
    if (!ok) {
        error_prefix(error, "%s:%d: [%s] ", job->path, step->line, name);
        offer_acceptance(job, index, error);
    }
    return ok;
}

/* A step that could not read all of its input does not stop the job, but decides its exit code. */
static bool run_steps(Job *job, Error *error) {
    bool whole = true;
    Error failure;
    for (size_t i = 0; i < job->steps.count && (whole || error->status == STATUS_PARTIAL); i++)
        if (!run_step(job, i, &failure)) {
            *error = failure;
            whole = false;
        }
    if (par_agree(job->par, summary_finish(&job->summary, whole ? NULL : error, &failure), &failure))
        return whole;
    if (whole)
        *error = failure;
    else
        log_warning("%s", failure.message);
    return false;
}

/* The summary's lock is held throughout, so that two runs of a job cannot interleave their steps. */
static bool run(const Arguments *arguments, const Par *par, Error *error) {
    const StrVector *operands = arguments_list(arguments, &JOB);
    Job job = {.path = operands->items[0].data, .par = par};
    Workspace workspace = {0};
    bool ok = par_agree(par, load(&job, operands, error), error);
    const char *summary = arguments_text(&job.header.arguments, &SUMMARY);
    ok = ok && (summary == NULL || workspace_open(&workspace, summary, 0, par, error)) &&
         run_steps(&job, error);
    workspace_close(&workspace, true);
    arguments_free(&job.header.arguments);
    jobfile_free(&job.steps);
    return ok;
}

const Command COMMAND_RUN = {
    .signature = {"run", &JOB, OPTIONS(&OPTION_RANKS, &OPTION_QUIET)},
    .summary = "Run the steps of a job file, in order",
    .example = "retag run jobs/demo.ini OUT=results --ranks 2",
    .collective = true,
    .run = run,
};
