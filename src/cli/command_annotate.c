
#include "base/log.h"
#include "cli/command.h"
#include "cli/labelling.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/redaction.h"
#include "cli/summary.h"
#include "inspect/describe.h"
#include "inspect/health.h"
#include "job/annotate.h"

static const Option INPUT = {"input", 0, "INPUT", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED,
                             "files, folders or patterns to label"};
static const Option OUTPUT = {"output", 'o', "OUT.h5", OPTION_PATH | OPTION_REQUIRED,
                              "the result file to write"};
static const Option EXCLUDE = {"exclude", 0, "FILE", OPTION_PATH | OPTION_REPEATS | OPTION_MAY_BE_OUTPUT,
                               "pass over this file, folder or pattern; may be repeated"};
static const Option PREVIOUS = {"previous", 0, "OLD.h5", OPTION_PATH | OPTION_REPEATS | OPTION_MAY_BE_OUTPUT,
                                "reuse this result's rows wherever nothing has changed; may be repeated"};

static const Option MIN_ROWS = {
    "min-rows", 0, "N", 0, "exit with 4 if fewer rows have a text to label; with 0, a folder may be empty"};
static const Option MAX_REJECTED = {"max-rejected", 0, "PERCENT", 0,
                                    "exit with 4 if more of the rows are rejected"};
static const Option MAX_GAVE_UP = {"max-gave-up", 0, "PERCENT", 0,
                                   "exit with 4 if rules give up on more of the rows"};

static void offer_counts(const ResultHeader *header, int unread) {
    JsonWriter *json = summary_offer();
    json_put_integer(json, "rows", result_header_rows(header));
    for (RowStatus status = 0; status < ROW_STATUS_COUNT; status++)
        json_put_integer(json, row_status_name(status), header->status_counts[status]);
    json_put_integer(json, "files", (int64_t)header->input_rows.count);
    json_put_integer(json, "unread_files", unread);
    json_put_integer(json, "calls", result_header_calls(header));
    json_close(json);
}

static bool summarise(const ResultHeader *header, const char *output, double seconds, Error *error) {
    const int unread = warn_of_problems(header);
    offer_counts(header, unread);
    Buffer text = {0};
    describe_row_counts(&text, header);
    log_info("wrote %s: %s, in %.1f s (%.0f rows/s)", output, buffer_terminated(&text), seconds,
             (double)result_header_rows(header) / seconds);
    VECTOR_FREE(text);
    return unread == 0 || FAIL_AS(error, STATUS_PARTIAL,
                                  "%d of %zu input files could not be read in full; %s holds everything else",
                                  unread, header->input_rows.count, output);
}

static bool parse_limits(const Arguments *arguments, HealthLimits *limits, Error *error) {
    *limits = (HealthLimits){0, 100, 100};
    return arguments_integer(arguments, &MIN_ROWS, 0, INT64_MAX, &limits->least_labelled, error) &&
           arguments_number(arguments, &MAX_REJECTED, 0, 100, &limits->most_rejected, error) &&
           arguments_number(arguments, &MAX_GAVE_UP, 0, 100, &limits->most_gave_up, error);
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    const double started = clock_seconds();
    Labelling labelling = {0};
    Redaction redaction = {0};
    ResultHeader header = {0};
    HealthLimits limits = {0};
    AnnotateJob job = {.inputs = arguments_list(arguments, &INPUT),
                       .model_path = arguments_text(arguments, &OPTION_MODEL),
                       .excluded = arguments_list(arguments, &EXCLUDE),
                       .previous = arguments_list(arguments, &PREVIOUS),
                       .output = arguments_text(arguments, &OUTPUT)};
    bool ok = par_agree(
        par,
        options_read(arguments, &job.read, error) && parse_limits(arguments, &limits, error) &&
            options_stall_limit(arguments, &job.stall_limit, error) &&
            options_protect_inputs(arguments, &OUTPUT, error) && labelling_load(&labelling, arguments, error),
        error);
    job.label = labelling.options;
    job.read.whole_calls = true;
    options_know_parties(&job.read, labelling.rules);
    job.read.may_be_empty = ok && arguments_text(arguments, &MIN_ROWS) != NULL && limits.least_labelled == 0;
    ok = ok && par_agree(par, options_redaction(&job, &redaction, arguments, error), error) &&
         annotate_run(&job, par, &header, error);
    if (ok) { /* a failed gate outranks an unread file */
        const bool whole =
            par_agree(par, summarise(&header, job.output, clock_seconds() - started, error), error);
        Error failure;
        ok = par_agree(par, par_rank(par) != 0 || health_check(&limits, &header, job.output, &failure),
                       &failure);
        *error = ok ? *error : failure;
        ok &= whole;
    }
    result_header_free(&header);
    redaction_free(&redaction);
    labelling_free(&labelling);
    return ok;
}

const Command COMMAND_ANNOTATE = {
    .signature = {"annotate", &INPUT,
                  OPTIONS(LABEL_OPTIONS, READ_OPTIONS, &EXCLUDE, &PREVIOUS, REDACT_OPTIONS, &MIN_ROWS,
                          &MAX_REJECTED, &MAX_GAVE_UP, &OPTION_RANKS, &OPTION_STALL_TIMEOUT, &OPTION_QUIET,
                          &OUTPUT)},
    .summary = "Give every row of a corpus an intent and slot spans",
    .example = "retag annotate --model model.h5 calls/ --ranks 8 -o labels.h5",
    .collective = true,
    .run = run,
};
