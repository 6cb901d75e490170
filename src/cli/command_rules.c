#include "base/log.h"
#include "cli/command.h"
#include "rules/rules.h"

static const Option RULE_FILE = {"rules", 0, "FILE", OPTION_PATH | OPTION_REQUIRED, "a rule file"};

static bool run_tests(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    RuleSet *rules = ruleset_load(arguments_text(arguments, &RULE_FILE), error);
    if (rules == NULL)
        return false;
    Buffer report = {0};
    const int failures = ruleset_run_tests(rules, &report);
    const int tests = (int)rules->tests.count;
    buffer_printf(&report, "%s: %zu rule%s, %d of %d test%s passed\n", rules->path, rules->rules.count,
                  plural((int64_t)rules->rules.count), tests - failures, tests, plural(tests));
    const bool ok =
        print_output(buffer_str(&report), error) &&
        (failures == 0 || FAIL(error, "%d test%s failed in %s", failures, plural(failures), rules->path));
    VECTOR_FREE(report);
    ruleset_destroy(rules);
    return ok;
}

const Command COMMAND_RULES_TEST = {
    .signature = {"rules test", &RULE_FILE, (const Option *const[]){NULL}},
    .summary = "Check a rule file and run its yes: and no: lines",
    .example = "retag rules test calls.rules",
    .run = run_tests,
};
