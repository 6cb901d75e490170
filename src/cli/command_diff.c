#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/summary.h"
#include "inspect/diff.h"
#include "job/workspace.h"

static const Option RESULTS = {"input", 0, "OLD.h5 NEW.h5", OPTION_PATH | OPTION_REPEATS | OPTION_REQUIRED,
                               "two results of annotate"};
static const Option MAX_CHANGED = {"max-changed", 0, "PERCENT", 0,
                                   "exit with 4 if more of the rows that both hold have changed"};
static const Option MAX_REMOVED = {"max-removed", 0, "PERCENT", 0,
                                   "exit with 4 if more of the old rows are gone"};
static const Option ALLOW_MISSING = {"allow-missing", 0, NULL, 0,
                                     "if OLD.h5 is missing or damaged, count every row as added"};

typedef struct {
    double changed, removed;
} Limits;

/* A link whose target is gone is a loss to warn of, not a first night. */
static bool is_absent(const char *path) {
    struct stat status;
    return lstat(path, &status) != 0 && errno == ENOENT;
}

static bool open_results(Result *results[SIDES], const Arguments *arguments, Error *error) {
    const StrVector *paths = arguments_list(arguments, &RESULTS);
    if (paths->count != SIDES)
        return FAIL_USAGE(error, "diff needs two results, the old and the new; see `retag diff --help`");
    results[OLD] = result_open(paths->items[OLD].data, error);
    if (results[OLD] == NULL && arguments_have(arguments, &ALLOW_MISSING)) {
        if (!is_absent(paths->items[OLD].data))
            log_warning("%s; meanwhile there is nothing to compare with, so every row counts as added",
                        error->message);
        results[OLD] = NEW(Result);
    }
    return results[OLD] != NULL && (results[NEW] = result_open(paths->items[NEW].data, error)) != NULL;
}

static bool write_diff(const Diff *diff, const Arguments *arguments, Error *error) {
    const char *output = arguments_text(arguments, &OPTION_OUTPUT);
    Buffer text = {0};
    JsonWriter *offer = summary_offer();
    diff_write_json(offer, diff);
    json_close(offer);
    if (arguments_have(arguments, &OPTION_JSON)) {
        JsonWriter json = {.out = &text};
        json_open(&json, NULL, JSON_OBJECT);
        diff_write_json(&json, diff);
        json_close(&json);
        buffer_push(&text, '\n');
    } else {
        diff_write_text(&text, diff);
    }
    Workspace workspace = {0}; /* clears away the drafts of killed runs */
    const bool ok = (output == NULL || workspace_open(&workspace, output, 0, NULL, error)) &&
                    write_output(output, buffer_str(&text), error);
    workspace_close(&workspace, true);
    VECTOR_FREE(text);
    return ok;
}

static bool check_limits(const PairCounts *rows, Limits limits, Error *error) {
    if (rows->paired == 0 && rows->all[OLD] > 0 && rows->all[NEW] > 0)
        log_warning("no row is in both results; rows pair by id, or else by their text");
    if (pairs_changed_percent(rows) > limits.changed)
        return FAIL_AS(error, STATUS_GATE,
                       "%" PRId64 " of %" PRId64
                       " rows changed, which is %.4g%% and more than --max-changed %g",
                       rows->changed, rows->paired, pairs_changed_percent(rows), limits.changed);
    if (pairs_removed_percent(rows) > limits.removed)
        return FAIL_AS(
            error, STATUS_GATE,
            "%" PRId64 " of %" PRId64 " rows are gone, which is %.4g%% and more than --max-removed %g",
            rows->all[OLD] - rows->paired, rows->all[OLD], pairs_removed_percent(rows), limits.removed);
    return true;
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    Result *results[SIDES] = {0};
    Limits limits = {100, 100};
    Diff diff = {0};
    const bool ok = arguments_number(arguments, &MAX_CHANGED, 0, 100, &limits.changed, error) &&
                    arguments_number(arguments, &MAX_REMOVED, 0, 100, &limits.removed, error) &&
                    options_protect_inputs(arguments, &OPTION_OUTPUT, error) &&
                    open_results(results, arguments, error) && diff_make(&diff, results, error) &&
                    write_diff(&diff, arguments, error) && check_limits(&diff.rows, limits, error);
    diff_free(&diff);
    result_close(results[OLD]);
    result_close(results[NEW]);
    return ok;
}

const Command COMMAND_DIFF = {
    .signature = {"diff", &RESULTS,
                  OPTIONS(&OPTION_JSON, &MAX_CHANGED, &MAX_REMOVED, &ALLOW_MISSING, &OPTION_OUTPUT)},
    .summary = "Say which labels changed between two results, and why",
    .example = "retag diff yesterday.h5 today.h5 --max-changed 2",
    .run = run,
};
