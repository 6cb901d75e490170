#include <sys/stat.h>
#include <time.h>

#include "base/log.h"
#include "base/stop.h"
#include "cli/command.h"
#include "cli/kept.h"
#include "cli/options.h"
#include "cli/summary.h"
#include "config/jobfile.h"
#include "job/outputs.h"
#include "job/publish.h"
#include "job/workspace.h"

static const Option JOB = {"job", 0, "JOB.ini [NAME=VALUE]", OPTION_LIST | OPTION_REQUIRED,
                           "a job file, and values for its ${NAME}s"};

static const Option ANNOUNCE = {"announce", 0, NULL, 0,
                                "only mark the summary as running, before a launcher that might fail"};

/* The section [job] is no step, but holds the options of the job as a whole. */
static const Option SUMMARY = {"summary", 0, "FILE.json", OPTION_PATH, "keep an account of the job here"};
static const Option CANDIDATE = {"candidate", 0, "OUT.h5", OPTION_PATH,
                                 "the result that the job makes, to be published with its outputs"};
static const Option IGNORE = {"ignore", 0, "NAME", OPTION_REPEATS,
                              "a variable that may be given, but is not used"};
static const Signature JOB_SECTION = {"job", NULL, OPTIONS(&SUMMARY, &CANDIDATE, &IGNORE)};

typedef struct {
    JobFile file;
    Arguments header; /* [job] */
    JobSteps steps;
    const Par *par;
    Workspace workspace; /* the summary's */
    Summary summary;     /* rank 0 writes it */
    const char *candidate;
    size_t outputs_end; /* on rank 0, the steps before this one make its outputs; 0 if it has none */
} Job;

static const Signature *find_step(Str name, Error *error) {
    if (str_equal_caseless(name, str_from(JOB_SECTION.name))) {
        error_set(error, STATUS_USAGE, "[job] must come first, with the steps after it");
        return NULL;
    }
    const Command *command = command_find(name, error);
    if (command == &COMMAND_RUN)
        error_set(error, STATUS_USAGE, "a job cannot run another job; copy its steps in");
    return command != NULL && command != &COMMAND_RUN ? &command->signature : NULL;
}

/* Reads as much of the header as it can, since even a job that cannot start must say so in its summary. All
 * ranks use rank 0's clock, so that they agree on ${date} at midnight. */
static bool open_job(Job *job, const StrVector *operands, Error *error) {
    int64_t now = par_rank(job->par) == 0 ? time(NULL) : 0;
    par_sum(job->par, &now, 1);
    Error later;
    const bool opened =
        jobfile_open(&job->file, &(StrVector){operands->items + 1, operands->count - 1, 0}, now, error);
    const bool ok = jobfile_read_header(&job->file, &job->header, opened ? error : &later) && opened;
    const char *summary = par_rank(job->par) == 0 ? arguments_text(&job->header, &SUMMARY) : NULL;
    job->summary = (Summary){.path = summary, .job = job->file.path, .started = (time_t)now};
    job->candidate = arguments_text(&job->header, &CANDIDATE);
    return par_agree(job->par, ok, error);
}

/* The summary's lock is held throughout, so that two runs of a job cannot interleave their steps. */
static bool lock_summary(Job *job, Error *error) {
    Buffer path = {0};
    buffer_append(&path, str_from(job->summary.path));
    par_broadcast(job->par, &path);
    const bool ok =
        path.count == 0 || workspace_open(&job->workspace, buffer_terminated(&path), 0, job->par, error);
    if (job->workspace.busy)
        job->summary.path = NULL; /* it is the other run's */
    VECTOR_FREE(path);
    return ok;
}

/* ${earlier}, which has a value for each night that was published. */
static void define_earlier_nights(Job *job) {
    Arena arena = {0};
    StrVector paths = {0};
    if (par_rank(job->par) == 0 && job->candidate != NULL)
        publish_list_earlier(job->candidate, &arena, &paths);
    par_broadcast_strings(job->par, &paths, &arena);
    for (size_t i = 0; i < paths.count; i++)
        variables_define(&job->file.variables, "earlier", paths.items[i]);
    VECTOR_FREE(paths);
    arena_free(&arena);
}

static bool names_a_file_in(const Arguments *arguments, const char *folder) {
    for (size_t i = 0; i < arguments->given.count; i++) {
        const Str path = arguments->given.items[i].values.items[0];
        if (str_starts_with(path, folder) && path.data[strlen(folder)] == '/')
            return true;
    }
    return false;
}

static void find_output_steps(Job *job) {
    char *folder = outputs_folder(job->candidate);
    for (size_t i = 0; i < job->steps.count; i++)
        if (names_a_file_in(&job->steps.items[i].arguments, folder))
            job->outputs_end = i + 1;
    free(folder);
}

static bool read_steps(Job *job, Error *error) {
    const StrVector *ignored = arguments_list(&job->header, &IGNORE);
    for (size_t i = 0; i < ignored->count; i++)
        variables_ignore(&job->file.variables, ignored->items[i]);
    define_earlier_nights(job);
    if (!jobfile_read_steps(&job->file, &job->steps, find_step, error))
        return false;
    for (size_t i = 0; i < job->steps.count; i++)
        if (arguments_have(&job->steps.items[i].arguments, &OPTION_RANKS))
            return FAIL_USAGE(
                error,
                "%s:%d: a step cannot set ranks; give --ranks to `retag run`, or start it under mpirun",
                job->file.path, job->steps.items[i].line);
    if (par_rank(job->par) == 0 && job->candidate != NULL)
        find_output_steps(job);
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

static bool start_step(Job *job, size_t index, Error *error) {
    if (!summary_start_step(&job->summary, job->steps.items[index].arguments.signature->name, error) ||
        !stop_check(error) || (job->outputs_end > 0 && index == 0 && !outputs_start(job->candidate, error)))
        return false;
    kept_prepare(&job->steps, index);
    return true;
}

static bool run_step(Job *job, size_t index, Error *error) {
    const JobStep *step = &job->steps.items[index];
    const char *name = step->arguments.signature->name;
    log_info("step %zu of %zu: %s", index + 1, job->steps.count, name);
    bool ok = par_agree(job->par, start_step(job, index, error), error) &&
              command_run(command_find(str_from(name), error), &step->arguments, job->par, error);
    kept_prune(&job->steps, index);
    if (ok || error->status == STATUS_PARTIAL)
        ok = par_agree(job->par, index + 1 != job->outputs_end || outputs_finish(job->candidate, error),
                       error) &&
             ok;
    summary_end_step(&job->summary, ok ? NULL : error);
    if (!ok) {
        error_prefix(error, "%s:%d: [%s] ", job->file.path, step->line, name);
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
    kept_prune(&job->steps, job->steps.count);
    return whole;
}

static bool finish(Job *job, bool whole, Error *error) {
    Error failure;
    if (par_agree(job->par, summary_finish(&job->summary, whole ? NULL : error, &failure), &failure))
        return whole;
    if (whole)
        *error = failure;
    else
        log_warning("%s", failure.message);
    return false;
}

static void close_job(Job *job) {
    workspace_close(&job->workspace, true);
    arguments_free(&job->header);
    jobfile_free(&job->steps);
    jobfile_close(&job->file);
}

/* Whatever is wrong, the job itself will say. */
static void announce(const Arguments *arguments) {
    const StrVector *operands = arguments_list(arguments, &JOB);
    Job job = {.file.path = operands->items[0].data, .header.signature = &JOB_SECTION};
    struct stat status;
    Error error;
    if (stat(job.file.path, &status) == 0 && S_ISREG(status.st_mode)) /* a pipe can be read only once */
        open_job(&job, operands, &error);
    if (!lock_summary(&job, &error) || !summary_start_step(&job.summary, "launch", &error))
        summary_finish(&job.summary, &error, &(Error){0});
    close_job(&job);
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    if (arguments_have(arguments, &ANNOUNCE)) {
        if (par_rank(par) == 0)
            announce(arguments);
        return true;
    }
    const StrVector *operands = arguments_list(arguments, &JOB);
    Job job = {.file.path = operands->items[0].data, .header.signature = &JOB_SECTION, .par = par};
    Error later;
    const bool opened = open_job(&job, operands, error);
    bool ok = lock_summary(&job, opened ? error : &later) && opened &&
              par_agree(par, read_steps(&job, error), error) && run_steps(&job, error);
    ok = finish(&job, ok, error);
    close_job(&job);
    return ok;
}

const Command COMMAND_RUN = {
    .signature = {"run", &JOB, OPTIONS(&OPTION_RANKS, &ANNOUNCE, &OPTION_QUIET)},
    .summary = "Run the steps of a job file, in order",
    .example = "retag run jobs/demo.ini OUT=results --ranks 2",
    .collective = true,
    .run = run,
    .before_launch = announce,
};
