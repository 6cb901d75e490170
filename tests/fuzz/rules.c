/* The parts are a rule file, a text to match, also as a call, and the list file list.txt. */
#include "rules/calls.h"
#include "rules/flags.h"
#include "rules/script.h"

#include "base/document.h"
#include "fuzz.h"

static void match(const RuleSet *rules, Str original) {
    Matcher *matcher = matcher_create(rules);
    Text text = {0};
    Arena arena = {0};
    text_set(&text, original);
    const Labels labels = matches_labels(matcher_run(matcher, &text), rules, &text, &arena);
    for (int i = 0, end = 0; i < labels.span_count; end = labels.spans[i++].end)
        REQUIRE(end <= labels.spans[i].start && labels.spans[i].start < labels.spans[i].end &&
                labels.spans[i].end <= utf8_length(original));
    arena_free(&arena);
    text_free(&text);
    matcher_destroy(matcher);
}

static FlagTurn *walk_call(const RuleSet *rules, const Script *script, Arena *arena) {
    FlagTurn *turns = ARENA_ARRAY(arena, FlagTurn, script->turns.count);
    Matcher *matcher = matcher_create(rules);
    CallWalk *walk = call_walk_create(rules);
    Text text = {0};
    for (size_t t = 0; t < script->turns.count; t++) {
        const ScriptTurn *turn = &script->turns.items[t];
        const Str party = arena_str(arena, ruleset_party(rules, turn->speaker, &text));
        text_set(&text, turn->text);
        call_walk_enter(walk, turn->speaker);
        const Matches *matches = matcher_run_turn(matcher, walk, &text);
        turns[t] = (FlagTurn){party,
                              turn->start,
                              turn->end,
                              ARENA_VECTOR(arena, matches->fired),
                              (int)matches->fired.count,
                              matches_labels(matches, rules, &text, arena)};
    }
    text_free(&text);
    call_walk_destroy(walk);
    matcher_destroy(matcher);
    return turns;
}

static void flag(const RuleSet *rules, Str line) {
    Script script = {0};
    Arena arena = {0};
    Error error;
    if (script_parse(&script, line, rules, &error)) {
        const int count = (int)script.turns.count;
        const CallFlags flags = flags_evaluate(rules, walk_call(rules, &script, &arena), count, &arena);
        REQUIRE(flags.raised_count + flags.undecided_count <= dict_count(&rules->flags));
        for (int f = 0; f < flags.raised_count; f++)
            for (int i = 0, last = NONE; i < flags.raised[f].turn_count; last = flags.raised[f].turns[i++])
                REQUIRE(last < flags.raised[f].turns[i] && flags.raised[f].turns[i] < count);
    }
    flags_check_labels(rules, &rules->intents, &rules->slots, &error);
    script_free(&script);
    arena_free(&arena);
}

void fuzz_one(Str input, const char *variant) {
    (void)variant;
    Buffer parts[3] = {0};
    Buffer report = {0};
    Error error;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(parts); i++)
        ok = document_decode(fuzz_next_part(&input), "part", &parts[i], &error);
    Str names[] = {STR("fuzz.rules"), STR("list.txt")};
    Str contents[] = {buffer_str(&parts[0]), buffer_str(&parts[2])};
    RuleSet *rules = ok ? ruleset_restore(&(RuleFiles){{names, 2, 2}, {contents, 2, 2}}, &error) : NULL;
    if (rules != NULL) {
        match(rules, buffer_str(&parts[1]));
        flag(rules, buffer_str(&parts[1]));
        ruleset_run_tests(rules, &report);
    }
    ruleset_destroy(rules);
    VECTOR_FREE(report);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        VECTOR_FREE(parts[i]);
}
