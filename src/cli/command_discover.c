#include "base/file.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/labelling.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/redaction.h"
#include "cli/summary.h"
#include "inspect/describe.h"
#include "topics/discover.h"
#include "topics/first_rules.h"

static const Option INPUT = {"input", 0, "INPUT", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED,
                             "logs or results: files, folders or patterns"};
static const Option AGAINST = {"against", 0, "OLD", OPTION_PATH | OPTION_LIST | OPTION_MAY_BE_OUTPUT,
                               "earlier logs or results: say which topics are new, rising or falling"};
static const Option TOPICS = {"topics", 0, "N", 0,
                              "make so many, and give every row one (default: chosen, without strays)"};
static const Option WRITE_RULES = {"write-rules", 0, "FILE", OPTION_PATH,
                                   "write a first rule file for the topics"};
static const Option OUTPUT = {"output", 'o', "OUT.h5", OPTION_PATH,
                              "write a result whose intents are the topics"};
static const Option EXCLUDE = {"exclude", 0, "FILE", OPTION_PATH | OPTION_REPEATS | OPTION_MAY_BE_OUTPUT,
                               "pass over this file, folder or pattern in INPUT and OLD; may be repeated"};
static const Option MODEL = {"model", 0, "MODEL.h5", OPTION_PATH, "finds the slots for --redact-slot"};
static const Option RULES = {"rules", 0, "FILE", OPTION_PATH, "likewise"};

/* An earlier result may be replaced by tonight's, but earlier logs may not. */
static bool check_outputs(const Arguments *arguments, Error *error) {
    const char *rules = arguments_text(arguments, &WRITE_RULES);
    const char *output = arguments_text(arguments, &OUTPUT);
    const StrVector *against = arguments_list(arguments, &AGAINST);
    bool ok = rules == NULL || output == NULL || strcmp(rules, output) != 0 ||
              FAIL_USAGE(error, "--write-rules and -o name the same file; choose another name for one");
    for (size_t i = 0; ok && i < against->count; i++)
        ok = (rules == NULL || options_protect_file(rules, against->items[i].data, error)) &&
             (output == NULL || str_ends_with(against->items[i], ".h5") ||
              options_protect_file(output, against->items[i].data, error));
    return ok && (output == NULL || options_protect_inputs(arguments, &OUTPUT, error)) &&
           (rules == NULL ||
            (options_protect_inputs(arguments, &WRITE_RULES, error) && file_prepare_output(rules, error)));
}

static bool prepare(DiscoverJob *job, Labelling *labelling, Redaction *redaction, const Arguments *arguments,
                    Error *error) {
    AnnotateJob *annotate = &job->annotate;
    int64_t wanted = 0;
    if (!options_read(arguments, &annotate->read, error) || !options_seed(arguments, &job->seed, error) ||
        !arguments_integer(arguments, &TOPICS, 1, TOPIC_LIMIT, &wanted, error) ||
        !options_stall_limit(arguments, &annotate->stall_limit, error) || !check_outputs(arguments, error) ||
        !labelling_load_files(labelling, annotate->model_path, arguments_text(arguments, &RULES), arguments,
                              error))
        return false;
    job->wanted = (int)wanted;
    annotate->label = labelling->options;
    annotate->read.whole_calls = true;
    options_know_parties(&annotate->read, labelling->rules);
    return options_redaction(annotate, redaction, arguments, error);
}

static bool write_rules(const Discovery *discovery, const char *path, Error *error) {
    Buffer file = {0};
    const int count =
        first_rules_write(&file, &discovery->assigner.topics, &discovery->sample, &discovery->phrases);
    const bool ok = file_replace(path, buffer_str(&file), error);
    if (ok)
        log_info("wrote %s: %d rule%s", path, count, plural(count));
    VECTOR_FREE(file);
    return ok;
}

static void offer_counts(const TopicFindings *findings) {
    JsonWriter *json = summary_offer();
    json_put_integer(json, "topics", topic_count(findings->topics));
    json_put_integer(json, "strays", findings_strays(findings));
    for (Trend trend = 0; trend < TREND_STEADY; trend++) {
        json_open(json, trend_name(trend), JSON_ARRAY);
        for (int t = 0; t < topic_count(findings->topics); t++)
            if (findings->topics->list.items[t].trend == trend)
                json_put_text(json, NULL, findings->topics->list.items[t].name);
        json_close(json);
    }
    json_close(json);
}

static bool show(const Discovery *discovery, const Arguments *arguments, Error *error) {
    const char *rules = arguments_text(arguments, &WRITE_RULES);
    if (arguments_have(arguments, &OUTPUT)) {
        warn_of_problems(&discovery->header);
        log_info("wrote %s", arguments_text(arguments, &OUTPUT));
    }
    offer_counts(&discovery->findings);
    Sheet sheet = {0};
    bool ok =
        options_sheet(arguments, &sheet, error) && (rules == NULL || write_rules(discovery, rules, error));
    if (ok) {
        findings_write(&sheet, &discovery->findings);
        ok = print_output(sheet_finish(&sheet), error);
    }
    sheet_free(&sheet);
    return ok &&
           (discovery->unread == 0 ||
            FAIL_AS(error, STATUS_PARTIAL,
                    "%d input file%s could not be read in full; the topics are those of everything else",
                    discovery->unread, plural(discovery->unread)));
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    Labelling labelling = {0};
    Redaction redaction = {0};
    Discovery discovery = {0};
    DiscoverJob job = {.annotate = {.inputs = arguments_list(arguments, &INPUT),
                                    .excluded = arguments_list(arguments, &EXCLUDE),
                                    .model_path = arguments_text(arguments, &MODEL),
                                    .previous = &(StrVector){0},
                                    .output = arguments_text(arguments, &OUTPUT)},
                       .against = arguments_list(arguments, &AGAINST)};
    const bool ok = par_agree(par, prepare(&job, &labelling, &redaction, arguments, error), error) &&
                    options_open_teacher(&job.teacher, arguments, par, error) &&
                    discover_run(&discovery, &job, par, error) &&
                    par_agree(par, par_rank(par) != 0 || show(&discovery, arguments, error), error);
    discovery_free(&discovery);
    encoder_destroy(job.teacher);
    redaction_free(&redaction);
    labelling_free(&labelling);
    return ok;
}

const Command COMMAND_DISCOVER = {
    .signature = {"discover", &INPUT,
                  OPTIONS(&OPTION_TEACHER, &TOPICS, &AGAINST, &WRITE_RULES, &OPTION_JSON, READ_OPTIONS,
                          &EXCLUDE, REDACT_OPTIONS, &MODEL, &RULES, &OPTION_SEED, &OPTION_RANKS,
                          &OPTION_STALL_TIMEOUT, &OPTION_QUIET, &OUTPUT)},
    .summary = "Group unlabelled rows or calls into topics, and say which are new",
    .example = "retag discover tuesday.csv --against monday.csv -o topics.h5",
    .collective = true,
    .run = run,
};
