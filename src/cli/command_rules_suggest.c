#include "cli/command.h"
#include "cli/options.h"
#include "cli/output.h"
#include "workbench/suggest.h"

static const Option EXISTING = {"rules", 0, "FILE", OPTION_PATH,
                                "suggest only for what these rules do not cover"};
static const Option SUPPORT = {"min-support", 0, "N", 0,
                               "the fewest rows or spans that a rule must newly cover (default 3)"};
static const Option PRECISION = {"min-precision", 0, "PERCENT", 0,
                                 "the least share of its matches that are right (default 95)"};

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    Standards standards = {3, 95};
    RuleSet *rules = NULL;
    Batch data = {0};
    Sheet sheet;
    const bool ok = options_sheet(arguments, &sheet, error) &&
                    arguments_integer(arguments, &SUPPORT, 1, INT32_MAX, &standards.support, error) &&
                    arguments_number(arguments, &PRECISION, 0, 100, &standards.precision, error) &&
                    (rules = ruleset_load(arguments_text(arguments, &EXISTING), error)) != NULL &&
                    options_load_calls(&data, arguments, &OPTION_DATA, NULL, rules, error) &&
                    suggest_write(&sheet, rules, &data, standards, error) &&
                    print_output(sheet_finish(&sheet), error);
    sheet_free(&sheet);
    batch_free(&data);
    ruleset_destroy(rules);
    return ok;
}

const Command COMMAND_RULES_SUGGEST = {
    .signature = {"rules suggest", &OPTION_DATA,
                  OPTIONS(&EXISTING, &SUPPORT, &PRECISION, READ_OPTIONS, DATA_OPTIONS, &OPTION_TOP,
                          &OPTION_QUIET, &OPTION_JSON)},
    .summary = "Propose rules for what no rule covers, from labelled data or a result",
    .example = "retag rules suggest train.csv --rules calls.rules",
    .run = run,
};
