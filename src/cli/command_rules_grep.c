#include "cli/command.h"
#include "cli/options.h"
#include "cli/output.h"
#include "workbench/grep.h"

static const Option PATTERN = {"pattern", 0, "PATTERN", OPTION_REQUIRED | OPTION_LEADS,
                               "as in a rule; also the first bare word"};
static const Option INPUT = {"input", 0, "INPUT", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED,
                             "files, folders or patterns, labelled or not"};
static const Option CONTEXT = {"rules", 0, "FILE", OPTION_PATH,
                               "a rule file whose lists, definitions, speakers and cues it may use"};
static const Option SPEAKER = {"speaker", 0, "PARTY", 0,
                               "match only that party's turns, as [speaker=PARTY] does"};
static const Option AFTER = {"after", 0, "CUE", 0,
                             "match only after that cue of --rules, as [after=CUE] does"};

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    const GrepQuery query = {str_from(arguments_text(arguments, &PATTERN)),
                             str_from(arguments_text(arguments, &SPEAKER)),
                             str_from(arguments_text(arguments, &AFTER))};
    RuleSet *context = NULL;
    ReadOptions read;
    Sheet sheet;
    bool ok = options_sheet(arguments, &sheet, error) && options_read(arguments, &read, error) &&
              (context = ruleset_load(arguments_text(arguments, &CONTEXT), error)) != NULL;
    options_know_parties(&read, context);
    ok = ok && grep_write(&sheet, query, context, arguments_list(arguments, &INPUT), read, error);
    if (ok || error->status == STATUS_PARTIAL)
        ok = print_output(sheet_finish(&sheet), error) && ok;
    sheet_free(&sheet);
    ruleset_destroy(context);
    return ok;
}

const Command COMMAND_RULES_GREP = {
    .signature = {"rules grep", &INPUT,
                  OPTIONS(&PATTERN, &CONTEXT, &SPEAKER, &AFTER, READ_OPTIONS, DATA_OPTIONS, &OPTION_TOP,
                          &OPTION_JSON)},
    .summary = "Try a pattern on a corpus, with counts by label",
    .example = "retag rules grep '\\b(refund|money back)\\b' train.csv",
    .run = run,
};
