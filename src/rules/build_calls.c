/* Adds the statements and options that are about calls. */
#include "rules/builder.h"
#include "rules/calls.h"
#include "rules/conditions.h"

/* Takes the next name off `a | "b" | c`. */
static bool next_name(Str *rest, Str *name) {
    if (!str_next_piece(rest, '|', name))
        return false;
    *name = str_trim(*name);
    if (name->size > 1 && str_starts_with(*name, "\"") && str_ends_with(*name, "\""))
        *name = str_slice(*name, 1, name->size - 1);
    return true;
}

/* Gives the name's id. A new name joins `party`, or with NONE becomes a party of its own. */
static bool declare_speaker(RuleSetBuilder *builder, const Statement *statement, Str name, int party,
                            int *id) {
    RuleSet *rules = builder->rules;
    Text text = {0};
    text_set(&text, name);
    *id = text.folded.count > 0 ? dict_add(&rules->speakers, buffer_str(&text.folded)) : NONE;
    text_free(&text);
    if (*id == NONE)
        return FAIL_AT(builder, statement, name, "a speaker's name is blank; write one, or remove the |");
    if ((size_t)*id == rules->parties.count)
        VECTOR_PUSH(rules->parties, party != NONE ? party : *id);
    return true;
}

/* The same, but fails if the name is another party's. */
static bool claim_speaker(RuleSetBuilder *builder, const Statement *statement, Str name, int party, int *id) {
    if (!declare_speaker(builder, statement, name, party, id))
        return false;
    const int owner = builder->rules->parties.items[*id];
    return owner == (party != NONE ? party : *id) ||
           FAIL_AT(builder, statement, name,
                   "\"%.*s\" already names the party \"%.*s\"; give each name to one party", STR_BRIEF(name),
                   STR_BRIEF(dict_key(&builder->rules->speakers, owner)));
}

bool builder_add_speaker(RuleSetBuilder *builder, const Statement *statement) {
    int party = NONE;
    int id = NONE;
    bool ok = claim_speaker(builder, statement, statement->subject, NONE, &party);
    for (Str rest = statement->body, name; ok && next_name(&rest, &name);)
        ok = claim_speaker(builder, statement, name, party, &id);
    return ok;
}

bool builder_declare_party(RuleSetBuilder *builder, const Statement *statement) {
    int id = NONE;
    return statement->speaker.size == 0 || declare_speaker(builder, statement, statement->speaker, NONE, &id);
}

bool builder_declare_cue(RuleSetBuilder *builder, const Statement *statement) {
    const Str name = statement->subject;
    if (conditions_reserve(name) || str_find(name, '"') < name.size)
        return FAIL_AT(builder, statement, name, "a flag would not read %.*s as a cue; choose another name",
                       STR_BRIEF(name));
    dict_add(&builder->rules->cues, name);
    return true;
}

bool builder_bind_options(RuleSetBuilder *builder, const Statement *statement, Rule *rule) {
    rule->party = rule->after = NONE;
    if (statement->speaker.size > 0) {
        Text scratch = {0};
        rule->party = ruleset_find_party(builder->rules, statement->speaker, &scratch);
        text_free(&scratch);
    }
    const Str after = statement->after;
    if (conditions_reserve(after))
        return FAIL_AT(builder, statement, after,
                       "[after=...] takes only a cue; write one for %.*s, and name it here",
                       STR_BRIEF(after));
    return after.size == 0 ||
           conditions_find_cue(&builder->rules->cues, after, &rule->after, builder->error) ||
           builder_locate(builder, statement, after.data);
}

/* Mentions come in file order, so a column is counted on from the one before, and a long line only once. */
static void add_mention(RuleSet *rules, const Statement *statement, MentionKind kind, Str label) {
    const Mention *last = rules->mentions.count > 0 ? &VECTOR_LAST(rules->mentions) : NULL;
    const int column =
        last != NULL && last->line == statement->number
            ? last->column + utf8_length((Str){last->label.data, (size_t)(label.data - last->label.data)})
            : statement_column(statement, label.data);
    VECTOR_PUSH(rules->mentions, (Mention){kind, label, statement->number, column});
}

bool builder_add_filler(RuleSetBuilder *builder, const Statement *statement) {
    for (Str rest = statement->body, intent; next_name(&rest, &intent);) {
        if (intent.size == 0)
            return FAIL_AT(builder, statement, intent, "an intent is blank; write one, or remove the |");
        dict_add(&builder->rules->fillers, intent);
        add_mention(builder->rules, statement, MENTION_FILLER, intent);
    }
    return true;
}

static void keep_flag_line(RuleSetBuilder *builder, const Statement *statement,
                           const ConditionVector *conditions) {
    RuleSet *rules = builder->rules;
    builder->last_flag = dict_add(&rules->flags, statement->subject);
    VECTOR_PUSH(rules->flag_lines,
                (FlagLine){builder->last_flag, statement->number, str_trim(statement->line),
                           ARENA_VECTOR(&rules->arena, *conditions), (int)conditions->count});
    for (size_t c = 0; c < conditions->count; c++)
        for (int e = 0; e < conditions->items[c].event_count; e++) {
            const TurnEvent *event = &conditions->items[c].events[e];
            if (event->label.size > 0)
                add_mention(rules, statement, event->kind == EVENT_INTENT ? MENTION_INTENT : MENTION_SLOT,
                            event->label);
        }
}

bool builder_add_flag(RuleSetBuilder *builder, const Statement *statement) {
    ConditionVector conditions = {0};
    const char *fault = NULL;
    const bool ok =
        conditions_parse(&conditions, statement->body, &builder->rules->cues, &fault, builder->error);
    if (ok)
        keep_flag_line(builder, statement, &conditions);
    VECTOR_FREE(conditions);
    return ok || builder_locate(builder, statement, fault);
}
