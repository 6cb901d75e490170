#include "cli/command.h"
#include "cli/options.h"
#include "cli/output.h"
#include "workbench/rasa_import.h"

static const Option PROJECT = {"input", 0, "RASA", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED,
                               "Rasa NLU data: YAML or JSON files, folders or patterns"};

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    const char *output = arguments_text(arguments, &OPTION_OUTPUT);
    Buffer rules = {0};
    const bool ok = options_protect_inputs(arguments, &OPTION_OUTPUT, error) &&
                    rasa_import_rules(arguments_list(arguments, &PROJECT), &rules, error) &&
                    write_output(output, buffer_str(&rules), error);
    VECTOR_FREE(rules);
    return ok;
}

const Command COMMAND_RULES_IMPORT = {
    .signature = {"rules import", &PROJECT, OPTIONS(&OPTION_QUIET, &OPTION_OUTPUT)},
    .summary = "Turn a Rasa project's regexes, look-up tables and synonyms into rules",
    .example = "retag rules import data/ -o project.rules",
    .run = run,
};
