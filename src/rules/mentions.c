/* The labels that flags and fillers name, against those that can occur. */
#include "rules/flags.h"

bool flags_need(const RuleSet *rules, MentionKind kind) {
    for (size_t i = 0; i < rules->mentions.count; i++)
        if (rules->mentions.items[i].kind == kind)
            return true;
    return false;
}

/* Adds every name that stands for `label`: itself, and a joined intent's parts or a slot's short forms. */
static void add_names(Dict *names, Str label, bool is_slot) {
    dict_add(names, label);
    for (Str rest = label, part; str_next_piece(&rest, is_slot ? '.' : '#', &part);)
        dict_add(names, is_slot ? str_after(label, (size_t)(part.data - label.data)) : part);
}

bool mention_check(const Mention *mention, const RuleSet *rules, const Dict *intents, const Dict *slots,
                   Error *error) {
    const bool is_slot = mention->kind == MENTION_SLOT;
    const Dict *labels = is_slot ? slots : intents;
    if (dict_find(labels, mention->label) != NONE)
        return true;
    Dict names = {0};
    for (int id = 0; id < dict_count(labels); id++)
        add_names(&names, dict_key(labels, id), is_slot);
    const bool known = dict_find(&names, mention->label) != NONE;
    if (!known) {
        const int nearest = dict_count(&names) > 0 ? dict_nearest(&names, mention->label, 2) : NONE;
        if (nearest != NONE)
            error_set(error, STATUS_FAILED, "did you mean \"%.*s\"?", STR_BRIEF(dict_key(&names, nearest)));
        else
            error_set(error, STATUS_FAILED, "correct it, or add a rule or examples that give it");
        error_prefix(error, "%s:%d:%d: unknown %s \"%.*s\"; ", rules->path, mention->line, mention->column,
                     is_slot ? "slot" : "intent", STR_BRIEF(mention->label));
    }
    dict_free(&names);
    return known;
}

bool flags_check_labels(const RuleSet *rules, const Dict *intents, const Dict *slots, Error *error) {
    for (size_t i = 0; i < rules->mentions.count; i++) {
        const Mention *mention = &rules->mentions.items[i];
        if (mention->kind != MENTION_FILLER && !mention_check(mention, rules, intents, slots, error))
            return false;
    }
    return true;
}
