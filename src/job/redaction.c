#include "job/redaction.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "store/result.h"

static bool check_slots(const StrVector *slots, const LabelOptions *label, Error *error) {
    Legend legend = {0};
    label_options_fill_legend(label, &legend);
    const Dict *known = &legend.tables[NAMES_SLOTS];
    bool ok = true;
    for (size_t i = 0; ok && i < slots->count; i++) {
        if (label_stands_for_any(slots->items[i], known))
            continue;
        const int nearest = dict_nearest(known, slots->items[i], 2);
        ok = nearest != NONE ? FAIL_USAGE(error, "--redact-slot: there is no slot \"%s\"; did you mean `%s`?",
                                          slots->items[i].data, dict_key(known, nearest).data)
                             : FAIL_USAGE(error,
                                          "--redact-slot: there is no slot \"%s\"; name one that the model "
                                          "or a rule gives, or use --redact-rules",
                                          slots->items[i].data);
    }
    legend_free(&legend);
    return ok;
}

static bool check_rules(const RuleSet *rules, Error *error) {
    for (size_t i = 0; i < rules->rules.count; i++) {
        const Rule *rule = &rules->rules.items[i];
        if (rule->kind != RULE_SLOT || rule->force == FORCE_VETO)
            return FAIL(
                error,
                "%s:%d: only slot rules can say what to mask; write it like `slot: my name is (?<name>\\w+)`",
                rules->path, rule->line);
        if (rule_needs_call(rule))
            return FAIL(
                error,
                "%s:%d: a rule that says what to mask holds in every turn; leave out speaker= and after=",
                rules->path, rule->line);
    }
    return rules->rules.count > 0 ||
           FAIL(error,
                "%s has no rule, so it would mask nothing; add one like `slot: my name is (?<name>\\w+)`",
                rules->path);
}

static bool stamp_rules(const RuleSet *rules, uint64_t *stamp, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < rules->files.names.count; i++) {
        char *path = path_beside(rules->path, rules->files.names.items[i]);
        struct stat status;
        ok = stat(path, &status) == 0 || FAIL_FILE(error, "read", path);
        *stamp = ok ? file_stamp(&status, *stamp) : 0;
        free(path);
    }
    return ok;
}

bool redaction_prepare(Redaction *redaction, const char *rules_path, const LabelOptions *label,
                       Error *error) {
    return check_slots(redaction->slots, label, error) &&
           (rules_path == NULL || ((redaction->rules = ruleset_load(rules_path, error)) != NULL &&
                                   check_rules(redaction->rules, error) &&
                                   stamp_rules(redaction->rules, &redaction->rules_stamp, error)));
}

void redaction_free(Redaction *redaction) {
    ruleset_destroy(redaction->rules);
}

void redaction_describe(const Redaction *redaction, Buffer *text) {
    buffer_append(text, STR(RESULT_REDACTED));
    for (size_t i = 0; i < redaction->slots->count; i++)
        buffer_printf(text, "redact-slot = %s\n", redaction->slots->items[i].data);
    for (size_t i = 0; i < redaction->kept->count; i++)
        buffer_printf(text, "redact-keep = %s\n", redaction->kept->items[i].data);
    if (redaction->rules != NULL)
        buffer_printf(text, "redact-rules = %s, stamp %016" PRIx64 "\n", path_name(redaction->rules->path),
                      redaction->rules_stamp);
}
