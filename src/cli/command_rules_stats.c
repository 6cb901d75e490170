#include "cli/command.h"
#include "cli/options.h"
#include "workbench/rule_stats.h"

static const Option RULE_FILE = {"rules", 0, "FILE", OPTION_PATH | OPTION_REQUIRED | OPTION_LEADS,
                                 "a rule file; also the first bare word"};

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    Labelling labelling = {0};
    Batch data = {0};
    Sheet sheet;
    bool ok = options_sheet(arguments, &sheet, error) &&
              labelling_load_files(&labelling, arguments_text(arguments, &OPTION_MODEL),
                                   arguments_text(arguments, &RULE_FILE), arguments, error) &&
              options_load_data(&data, arguments, &OPTION_DATA,
                                labelling.model != NULL ? &labelling.model->settings : NULL, error);
    if (ok) {
        rule_stats_write(&sheet, &labelling.options, labelling.rules, &data);
        ok = print_output(sheet_finish(&sheet), error);
    }
    sheet_free(&sheet);
    batch_free(&data);
    labelling_free(&labelling);
    return ok;
}

const Command COMMAND_RULES_STATS = {
    .signature = {"rules stats", &OPTION_DATA,
                  OPTIONS(&RULE_FILE, &OPTION_MODEL, &OPTION_PRECISION, &OPTION_THRESHOLD, READ_OPTIONS,
                          DATA_OPTIONS, &OPTION_TOP, &OPTION_JSON)},
    .summary = "Measure each rule on labelled data, and flag dead and harmful ones",
    .example = "retag rules stats calls.rules dev.csv --model model.h5",
    .run = run,
};
