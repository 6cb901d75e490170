#include "label/options.h"

#include "base/log.h"
#include "rules/calls.h"
#include "rules/flags.h"
#include "rules/values.h"

static void add_all(Dict *labels, const Dict *source) {
    for (int i = 0; i < dict_count(source); i++)
        dict_add(labels, dict_key(source, i));
}

static bool labels_by_speaker(const RuleSet *rules) {
    bool any = false;
    for (const Rule *rule = rules->rules.items; rule < rules->rules.items + rules->rules.count; rule++)
        any |= rule->kind != RULE_CUE && rule->party != NONE;
    return any;
}

static void list_labels(const LabelOptions *options, Dict *intents, Dict *slots) {
    add_all(intents,
            label_options_predict_intents(options) ? &options->model->intents : &options->rules->intents);
    add_all(slots, label_options_predict_slots(options) ? &options->model->slots : &options->rules->slots);
    ruleset_list_labels(options->rules, FORCE_HARD, intents, slots);
    if (options->model != NULL && dict_count(&options->model->other_speakers) > 0 &&
        labels_by_speaker(options->rules))
        ruleset_list_labels(options->rules, FORCE_FOR, intents, slots);
}

void label_options_fill_legend(const LabelOptions *options, Legend *legend) {
    Dict *rules = &legend->tables[NAMES_RULES];
    list_labels(options, &legend->tables[NAMES_INTENTS], &legend->tables[NAMES_SLOTS]);
    add_all(&legend->tables[NAMES_FLAGS], &options->rules->flags);
    const StrVector *intents = legend_names(legend, NAMES_INTENTS);
    if (label_options_predict_reasons(options))
        add_all(&legend->tables[NAMES_REASONS], &options->model->reasons.names);
    for (size_t i = 0; i < intents->count && !label_options_predict_reasons(options); i++)
        if (!ruleset_is_filler(options->rules, intents->items[i]))
            dict_add(&legend->tables[NAMES_REASONS], intents->items[i]);
    for (size_t i = rules->keys.count; i < options->rules->rules.count; i++)
        dict_append(rules, options->rules->rules.items[i].name);
}

bool label_options_check(const LabelOptions *options, Error *error) {
    Dict intents = {0};
    Dict slots = {0};
    list_labels(options, &intents, &slots);
    const bool ok = flags_check_labels(options->rules, &intents, &slots, error);
    dict_free(&intents);
    dict_free(&slots);
    return ok;
}

static void warn_unless_known(const RuleSet *rules, int line, Str label, const Dict *known, bool slot,
                              bool plain) {
    if (dict_count(known) == 0 ||
        (slot ? label_stands_for_any(label, known) : dict_find(known, label) != NONE))
        return;
    const int nearest = dict_nearest(known, label, 2);
    char *guess = nearest != NONE ? str_format("; did you mean \"%s\"", dict_key(known, nearest).data) : NULL;
    log_warning("%s:%d: the model has no label \"%.*s\", so %s%s%s", rules->path, line, STR_BRIEF(label),
                plain ? "a plain rule cannot give it; make the rule [hard], or train again with it"
                      : "there is nothing to forbid",
                guess != NULL ? guess : "", guess != NULL ? "?" : "");
    free(guess);
}

static void warn_of_force(const RuleSet *rules, Force force, const Dict *intents, const Dict *slots) {
    Dict named[2] = {0};
    ruleset_list_labels(rules, force, &named[0], &named[1]);
    for (int slot = 0; slot < 2; slot++) {
        const IntVector *lines = slot ? &rules->slot_lines : &rules->intent_lines;
        for (int i = 0; i < dict_count(&named[slot]); i++) {
            const Str label = dict_key(&named[slot], i);
            warn_unless_known(rules, lines->items[dict_find(slot ? &rules->slots : &rules->intents, label)],
                              label, slot ? slots : intents, slot, force == FORCE_FOR);
        }
        dict_free(&named[slot]);
    }
}

static void warn_of_types(const LabelOptions *options) {
    size_t count = 0;
    const SlotType *types = values_types(options->rules->values, &count);
    Dict intents = {0};
    Dict slots = {0};
    list_labels(options, &intents, &slots);
    for (size_t i = 0; i < count; i++)
        if (!label_stands_for_any(types[i].label, &slots))
            log_warning(
                "%s:%d: nothing gives a slot \"%.*s\", so its type has no effect; correct the label, or add "
                "a rule or examples that give it",
                options->rules->path, types[i].line, STR_BRIEF(types[i].label));
    dict_free(&intents);
    dict_free(&slots);
}

void label_options_warn(const LabelOptions *options) {
    const RuleSet *rules = options->rules;
    warn_of_types(options);
    if (options->model == NULL)
        return;
    Dict intents = {0};
    Dict slots = {0};
    list_labels(options, &intents, &slots);
    warn_of_force(rules, FORCE_FOR, &options->model->intents, &options->model->slots);
    warn_of_force(rules, FORCE_AGAINST, &intents, &slots);
    warn_of_force(rules, FORCE_VETO, &intents, &slots);
    for (size_t i = 0; i < rules->shapes.count; i++) {
        const Rule *shape = &rules->rules.items[rules->shapes.items[i]];
        warn_unless_known(rules, shape->line, shape->shaped, &slots, true, false);
    }
    dict_free(&intents);
    dict_free(&slots);
}

void label_options_notice(const LabelOptions *options, Str warning) {
    enum { NOTICE_LIMIT = 8 };
    if (options->notices == NULL || dict_count(options->notices) == NOTICE_LIMIT ||
        dict_find(options->notices, warning) != NONE)
        return;
    dict_add(options->notices, warning);
    log_warning("%.*s", STR_ARGS(warning));
}
