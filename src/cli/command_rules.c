#include "base/log.h"
#include "cli/command.h"
#include "cli/kept.h"
#include "cli/output.h"
#include "rules/flags.h"

static const Option RULE_FILE = {"rules", 0, "FILE", OPTION_PATH | OPTION_REQUIRED, "a rule file"};

/* Only warnings, because a model may give labels that no rule does. */
static void warn_of_unknown_labels(const RuleSet *rules) {
    Dict intents = {0};
    Dict slots = {0};
    ruleset_list_labels(rules, FORCE_FOR, &intents, &slots);
    ruleset_list_labels(rules, FORCE_HARD, &intents, &slots);
    for (size_t i = 0; i < rules->mentions.count; i++) {
        Error fault;
        if (!mention_check(&rules->mentions.items[i], rules, &intents, &slots, &fault))
            log_warning("%s (a model may give it, but no rule does)", fault.message);
    }
    dict_free(&intents);
    dict_free(&slots);
}

static bool run_tests(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    RuleSet *rules = kept_load_rules(arguments_text(arguments, &RULE_FILE), error);
    if (rules == NULL)
        return false;
    warn_of_unknown_labels(rules);
    Buffer report = {0};
    const int failures = ruleset_run_tests(rules, &report);
    const int tests = (int)rules->tests.count;
    const int flags = dict_count(&rules->flags);
    buffer_printf(&report, "%s: %zu rule%s, ", rules->path, rules->rules.count,
                  plural((int64_t)rules->rules.count));
    if (flags > 0)
        buffer_printf(&report, "%d flag%s, ", flags, plural(flags));
    buffer_printf(&report, "%d of %d test%s passed\n", tests - failures, tests, plural(tests));
    const bool ok =
        print_output(buffer_str(&report), error) &&
        (failures == 0 || FAIL(error, "%d test%s failed in %s", failures, plural(failures), rules->path));
    VECTOR_FREE(report);
    kept_release_rules(rules);
    return ok;
}

const Command COMMAND_RULES_TEST = {
    .signature = {"rules test", &RULE_FILE, (const Option *const[]){NULL}},
    .summary = "Check a rule file and run its yes: and no: lines",
    .example = "retag rules test calls.rules",
    .run = run_tests,
};
