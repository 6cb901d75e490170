/* A run is the turns that one party speaks in a row. A turn without a speaker belongs to none, and ends none.
 */
#include "rules/calls.h"

typedef struct {
    bool named; /* by some [speaker=...] */
    bool cued;  /* by that of a cue */
} PartyUse;

struct CallWalk {
    const RuleSet *rules;
    PartyUse *uses;                 /* by party */
    bool *awaited;                  /* by cue: some [after=...] names it */
    bool any_options, any_open_cue; /* an open cue is for every speaker */

    bool in_run; /* this turn has a speaker */
    int party;   /* its party, if a rule names that; or NONE */
    Buffer run_party;
    IntVector heard, heard_before; /* awaited cues, ascending: of this run, and of the one before */
    IntVector key;
    Text scratch;
};

int ruleset_find_party(const RuleSet *rules, Str speaker, Text *scratch) {
    text_set(scratch, speaker);
    const int id = dict_find(&rules->speakers, buffer_str(&scratch->folded));
    return id != NONE ? rules->parties.items[id] : NONE;
}

static Str party_name(const RuleSet *rules, int party, const Text *speaker) {
    return party != NONE ? dict_key(&rules->speakers, party) : buffer_str(&speaker->folded);
}

Str ruleset_party(const RuleSet *rules, Str speaker, Text *scratch) {
    return party_name(rules, ruleset_find_party(rules, speaker, scratch), scratch);
}

bool ruleset_is_filler(const RuleSet *rules, Str intent) {
    bool all_parts = intent.size > 0;
    for (Str rest = intent, part; all_parts && str_next_piece(&rest, '#', &part);)
        all_parts = dict_find(&rules->fillers, part) != NONE;
    return all_parts || dict_find(&rules->fillers, intent) != NONE;
}

CallWalk *call_walk_create(const RuleSet *rules) {
    CallWalk *walk = NEW(CallWalk);
    walk->rules = rules;
    walk->uses = NEW_ARRAY(PartyUse, dict_count(&rules->speakers));
    walk->awaited = NEW_ARRAY(bool, dict_count(&rules->cues));
    for (size_t i = 0; i < rules->rules.count; i++) {
        const Rule *rule = &rules->rules.items[i];
        walk->any_options |= rule_needs_call(rule);
        walk->any_open_cue |= rule->kind == RULE_CUE && rule->party == NONE;
        if (rule->party != NONE) {
            walk->uses[rule->party].named = true;
            walk->uses[rule->party].cued |= rule->kind == RULE_CUE;
        }
        if (rule->after != NONE)
            walk->awaited[rule->after] = true;
    }
    call_walk_start(walk);
    return walk;
}

void call_walk_destroy(CallWalk *walk) {
    if (walk == NULL)
        return;
    free(walk->uses);
    free(walk->awaited);
    VECTOR_FREE(walk->run_party);
    VECTOR_FREE(walk->heard);
    VECTOR_FREE(walk->heard_before);
    VECTOR_FREE(walk->key);
    text_free(&walk->scratch);
    free(walk);
}

void call_walk_start(CallWalk *walk) {
    walk->in_run = false;
    walk->party = NONE;
    walk->run_party.count = walk->heard.count = walk->heard_before.count = walk->key.count = 0;
}

static void start_run(CallWalk *walk, Str party) {
    const IntVector spare = walk->heard_before;
    walk->heard_before = walk->heard;
    walk->heard = spare;
    walk->heard.count = walk->run_party.count = 0;
    buffer_append(&walk->run_party, party);
}

void call_walk_enter(CallWalk *walk, Str speaker) {
    if (!walk->any_options)
        return;
    const int party = ruleset_find_party(walk->rules, speaker, &walk->scratch);
    const Str name = party_name(walk->rules, party, &walk->scratch);
    walk->in_run = name.size > 0;
    walk->party = party != NONE && walk->uses[party].named ? party : NONE;
    if (walk->in_run && !str_equal(name, buffer_str(&walk->run_party)))
        start_run(walk, name);

    walk->key.count = 0;
    if (walk->in_run && (walk->party != NONE || walk->heard_before.count > 0)) {
        VECTOR_PUSH(walk->key, walk->party);
        VECTOR_APPEND(walk->key, walk->heard_before.items, walk->heard_before.count);
    }
}

void call_walk_note(CallWalk *walk, const int *fired, int count) {
    const size_t known = walk->heard.count;
    for (int i = 0; walk->in_run && i < count; i++) {
        const int cue = walk->rules->rules.items[fired[i]].cue;
        if (cue != NONE && walk->awaited[cue])
            VECTOR_PUSH(walk->heard, cue);
    }
    if (walk->heard.count > known)
        walk->heard.count = ints_sort_unique(walk->heard.items, walk->heard.count);
}

Str call_walk_key(const CallWalk *walk) {
    return walk->key.count > 0 ? (Str){(const char *)walk->key.items, walk->key.count * sizeof(int)}
                               : STR("");
}

bool call_walk_admits(const CallWalk *walk, const Rule *rule) {
    if (rule->party != NONE && rule->party != walk->party)
        return false;
    for (size_t i = 0; walk->in_run && i < walk->heard_before.count; i++)
        if (walk->heard_before.items[i] == rule->after)
            return true;
    return rule->after == NONE;
}

bool call_walk_wants_cues(const CallWalk *walk) {
    return walk->any_open_cue || (walk->party != NONE && walk->uses[walk->party].cued);
}

bool call_walk_is_named(const CallWalk *walk) {
    return walk->party != NONE;
}
