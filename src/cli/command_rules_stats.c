#include "batch/labels.h"
#include "cli/command.h"
#include "cli/labelling.h"
#include "cli/options.h"
#include "cli/output.h"
#include "workbench/call_counts.h"
#include "workbench/rule_stats.h"

static const Option RULE_FILE = {"rules", 0, "FILE", OPTION_PATH | OPTION_REQUIRED | OPTION_LEADS,
                                 "a rule file; also the first bare word"};

/* Calls that have only reasons give nothing to measure by. */
static bool measure(Sheet *sheet, Labelling *labelling, const Arguments *arguments, bool *measured,
                    Error *error) {
    Batch data = {0};
    const bool ok = options_load_calls(&data, arguments, &OPTION_DATA,
                                       labelling->model != NULL ? &labelling->model->settings : NULL,
                                       labelling->rules, error);
    for (int row = 0; ok && row < data.rows; row++)
        *measured |= batch_has_gold(&data, row);
    if (*measured)
        rule_stats_write(sheet, &labelling->options, labelling->rules, &data);
    batch_free(&data);
    return ok;
}

/* Cues and flags are counted in every call, and labelled data keeps only those with labels. */
static bool count_and_measure(Sheet *sheet, Labelling *labelling, const Arguments *arguments, Error *error) {
    CallCounts *counts = call_counts_create(&labelling->options);
    ReadOptions read;
    bool ok = options_read(arguments, &read, error);
    options_know_parties(&read, labelling->rules);
    ok = ok && call_counts_take(counts, arguments_list(arguments, &OPTION_DATA), read, error) &&
         (!call_counts_met_labels(counts) || measure(sheet, labelling, arguments, &(bool){0}, error));
    if (ok || error->status == STATUS_PARTIAL)
        call_counts_write(counts, sheet);
    call_counts_destroy(counts);
    return ok;
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    Labelling labelling = {0};
    Sheet sheet;
    bool ok = options_sheet(arguments, &sheet, error) &&
              labelling_load_files(&labelling, arguments_text(arguments, &OPTION_MODEL),
                                   arguments_text(arguments, &RULE_FILE), arguments, error);
    bool measured = false;
    if (ok && dict_count(&labelling.rules->cues) + dict_count(&labelling.rules->flags) == 0)
        ok = measure(&sheet, &labelling, arguments, &measured, error);
    ok = ok && (measured || count_and_measure(&sheet, &labelling, arguments, error));
    if (ok || error->status == STATUS_PARTIAL)
        ok = print_output(sheet_finish(&sheet), error) && ok;
    sheet_free(&sheet);
    labelling_free(&labelling);
    return ok;
}

const Command COMMAND_RULES_STATS = {
    .signature = {"rules stats", &OPTION_DATA,
                  OPTIONS(&RULE_FILE, &OPTION_MODEL, &OPTION_PRECISION, &OPTION_THRESHOLD, READ_OPTIONS,
                          DATA_OPTIONS, &OPTION_TOP, &OPTION_JSON)},
    .summary = "Measure each rule on labelled data, and count each cue and flag",
    .example = "retag rules stats calls.rules dev.csv --model model.h5",
    .run = run,
};
