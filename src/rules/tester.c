/* Runs a rule file's own yes: and no: lines. */
#include "rules/calls.h"
#include "rules/constraints.h"
#include "rules/flags.h"
#include "rules/script.h"

/* In rising order of weight, when a call's turns differ. */
typedef enum { OUTCOME_NO, OUTCOME_UNDECIDED, OUTCOME_YES, OUTCOME_GAVE_UP } TestOutcome;

typedef struct {
    const RuleSet *rules;
    Matcher *matcher;
    Enforcer *enforcer;
    CallWalk *walk;
    Script script;
    Text text, speaker;
    Arena arena; /* for one test */
} RuleTester;

/* The lines of one cue are tested together. */
static bool contains_rule(const RuleSet *rules, const IntVector *found, int rule) {
    const int cue = rules->rules.items[rule].cue;
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i] == rule || (cue != NONE && rules->rules.items[found->items[i]].cue == cue))
            return true;
    return false;
}

static TestOutcome outcome_of(const RuleSet *rules, const Matches *matches, int rule) {
    return contains_rule(rules, &matches->gave_up, rule) ? OUTCOME_GAVE_UP
           : contains_rule(rules, &matches->fired, rule) ? OUTCOME_YES
                                                         : OUTCOME_NO;
}

static TestOutcome try_text(RuleTester *tester, const RuleTest *test) {
    text_set(&tester->text, test->text);
    if (tester->rules->rules.items[test->rule].kind != RULE_SHAPE)
        return outcome_of(tester->rules, matcher_run(tester->matcher, &tester->text), test->rule);
    const SearchResult result = matcher_run_shape(tester->matcher, test->rule, &tester->text);
    return result == SEARCH_GAVE_UP ? OUTCOME_GAVE_UP : result == SEARCH_MATCH ? OUTCOME_YES : OUTCOME_NO;
}

static const Matches *match_turn(RuleTester *tester, const ScriptTurn *turn) {
    text_set(&tester->text, turn->text);
    call_walk_enter(tester->walk, turn->speaker);
    return matcher_run_turn(tester->matcher, tester->walk, &tester->text);
}

static TestOutcome try_turns(RuleTester *tester, int rule) {
    TestOutcome weightiest = OUTCOME_NO;
    for (size_t t = 0; t < tester->script.turns.count; t++) {
        const TestOutcome outcome =
            outcome_of(tester->rules, match_turn(tester, &tester->script.turns.items[t]), rule);
        weightiest = MAX(weightiest, outcome);
    }
    return weightiest;
}

/* With the labels that the rules give by themselves. */
static FlagTurn label_turn(RuleTester *tester, const ScriptTurn *written) {
    const Matches *matches = match_turn(tester, written);
    const Text *text = &tester->text;
    Arena *arena = &tester->arena;
    FlagTurn turn = {.party =
                         arena_str(arena, ruleset_party(tester->rules, written->speaker, &tester->speaker)),
                     .start = written->start,
                     .end = written->end,
                     .fired = ARENA_VECTOR(arena, matches->fired),
                     .fired_count = (int)matches->fired.count};
    if (text_length(text) == 0) /* which constraints_find does not take */
        return turn;
    Constraints *constraints = constraints_find(tester->enforcer, written->text, text, matches, arena);
    turn.labels = constraints != NULL ? constraints_rule_labels(constraints, text, matches)
                                      : matches_labels(matches, tester->rules, text, arena);
    return turn;
}

static TestOutcome try_flag(RuleTester *tester, int flag) {
    const int count = (int)tester->script.turns.count;
    FlagTurn *turns = ARENA_ARRAY(&tester->arena, FlagTurn, count);
    for (int t = 0; t < count; t++)
        turns[t] = label_turn(tester, &tester->script.turns.items[t]);
    const CallFlags flags = flags_evaluate(tester->rules, turns, count, &tester->arena);
    for (int i = 0; i < flags.raised_count; i++)
        if (flags.raised[i].flag == flag)
            return OUTCOME_YES;
    for (int i = 0; i < flags.undecided_count; i++)
        if (flags.undecided[i] == flag)
            return OUTCOME_UNDECIDED;
    return OUTCOME_NO;
}

static TestOutcome try_call(RuleTester *tester, const RuleTest *test) {
    Error unused; /* the line was parsed when the file was loaded */
    script_parse(&tester->script, test->text, tester->rules, &unused);
    arena_reset(&tester->arena);
    call_walk_start(tester->walk);
    return test->flag != NONE ? try_flag(tester, test->flag) : try_turns(tester, test->rule);
}

static void report_failure(const RuleSet *rules, const RuleTest *test, TestOutcome outcome, Buffer *report) {
    static const char *const OF_RULE[] = {[OUTCOME_NO] = "should match, but does not:",
                                          [OUTCOME_YES] = "should not match, but does:",
                                          [OUTCOME_GAVE_UP] = "gives up on"};
    static const char *const OF_FLAG[OUTCOME_GAVE_UP + 1] = {
        [OUTCOME_NO] = "should be raised, but is not:",
        [OUTCOME_UNDECIDED] = "needs times, written like `agent@12-15: hello`, in:",
        [OUTCOME_YES] = "should not be raised, but is:"};
    buffer_printf(report, "%s:%d: ", rules->path, test->line);
    if (test->flag != NONE)
        buffer_printf(report, "the flag %s %s", dict_key(&rules->flags, test->flag).data, OF_FLAG[outcome]);
    else
        buffer_printf(report, "the rule on line %d %s", rules->rules.items[test->rule].line,
                      OF_RULE[outcome]);
    buffer_printf(report, " %.*s\n", STR_ARGS(test->text));
}

int ruleset_run_tests(const RuleSet *rules, Buffer *report) {
    RuleTester tester = {.rules = rules,
                         .matcher = matcher_create(rules),
                         .enforcer = enforcer_create(rules),
                         .walk = call_walk_create(rules)};
    int failures = 0;
    for (size_t i = 0; i < rules->tests.count; i++) {
        const RuleTest *test = &rules->tests.items[i];
        const TestOutcome outcome = test->is_call ? try_call(&tester, test) : try_text(&tester, test);
        if (outcome == OUTCOME_GAVE_UP || (outcome == OUTCOME_YES) != test->should_match) {
            report_failure(rules, test, outcome, report);
            failures++;
        }
    }
    matcher_destroy(tester.matcher);
    enforcer_destroy(tester.enforcer);
    call_walk_destroy(tester.walk);
    script_free(&tester.script);
    text_free(&tester.text);
    text_free(&tester.speaker);
    arena_free(&tester.arena);
    return failures;
}
