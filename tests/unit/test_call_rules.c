#include "base/random.h"
#include "rules/calls.h"
#include "rules/flags.h"
#include "rules/script.h"
#include "test.h"

static RuleSet *load_valid(const char *source) {
    Error error = {0};
    RuleSet *rules = ruleset_load(test_file("calls.rules", str_from(source)), &error);
    CHECK_THAT(rules != NULL, "%s", error.message);
    return rules != NULL ? rules : ruleset_load(NULL, &error);
}

/* Runs the file's own tests. */
static void check_report(const char *source, int failures, const char *part) {
    RuleSet *rules = load_valid(source);
    Buffer report = {0};
    CHECK(rules->tests.count > 0);
    const int failed = ruleset_run_tests(rules, &report);
    CHECK_THAT(failed == failures, "%d failed: %s", failed, buffer_terminated(&report));
    if (failures > 0)
        CHECK_CONTAINS(buffer_terminated(&report), part);
    VECTOR_FREE(report);
    ruleset_destroy(rules);
}

TEST(call_rules, after_looks_at_the_run_before_this_one) {
    check_report("slot [after=asks]: (?<zip>\\d{5})\n"
                 " yes: agent: zip? // agent: please // customer: well // customer: 10027\n"
                 " yes: agent: zip? // : cough // customer: 10027\n"
                 " yes: Agent: zip? // SPK 0: hello? // customer: 10027\n"
                 " no: agent: zip? // agent: 10027\n"
                 " no: agent: zip? // 10027\n"
                 " no: agent: zip? // customer: // agent: hello? // customer: 10027\n"
                 " no: agent: zip? // interpreter: code postal? // customer: 10027\n"
                 " no: customer: zip? // agent: 10027\n"
                 " no: customer: 10027\n"
                 "cue asks [speaker=advisor]: zip\n"
                 "speaker agent: Advisor | spk 0\n"
                 "cue agrees [after=asks speaker=\"the caller\", name=n]: yes\n"
                 "intent sure [hard, after=agrees]: good\n"
                 " yes: agent: zip? // the caller: yes // agent: good\n"
                 " no: the caller: yes // agent: good\n"
                 "cue blank: ^$\n no: agent:\n",
                 0, NULL);
}

TEST(call_rules, a_test_under_a_rule_without_call_options_is_plain_text) {
    check_report("speaker agent: a\nintent a: ^agent@9-1: x // b: y$\n yes: agent@9-1: x // b: y\n"
                 "slot: ^(?<x>x)\n no: agent: x\nshape s: a: b\n yes: a: b",
                 0, NULL);
}

TEST(call_rules, flags_are_tested_as_a_whole_with_the_rules_own_labels) {
    check_report("flag f: intent.\"pay bill\" then slot.city within 0.3 seconds\n"
                 " yes: a@1900000000.1: pay // b@1900000000.4: oslo\n"
                 " no: a@1: pay // b@1.31: oslo\n no: a@1: never pay // b@1: oslo\n no: pay // oslo\n"
                 " yes: a@0-5: hm // b@4: hm\n no: a@0-5: hm // A@4: hm\n no: a@0-5: hm // b@5: hm\n"
                 "flag f: interruption\nintent pay bill: pay\nintent pay bill [veto]: never\n"
                 "slot: (?<to.city>oslo)",
                 0, NULL);
    const char *failing = "cue a: a\nflag f: a in first 5 seconds\n yes: x: a\n yes: x@1: b\n no: x@1: a";
    check_report(failing, 3, ":3: the flag f needs times");
    check_report(failing, 3, ":4: the flag f should be raised, but is not: x@1: b\n");
    check_report(failing, 3, ":5: the flag f should not be raised, but is: x@1: a\n");
}

TEST(call_rules, mistakes_are_refused_with_their_place_and_a_suggestion) {
    static const char *const CASES[][2] = {
        {"flag f: no notise", ":2:12: unknown cue \"notise\"; did you mean \"notice\"?"},
        {"slot [after=notic]: (?<a>a)", ":2:13: unknown cue \"notic\"; did you mean \"notice\"?"},
        {"flag f: greeting", ":2:9: unknown cue \"greeting\"; add a line"},
        {"flag f: interuption", ":2:9: unknown event \"interuption\"; did you mean `interruption`?"},
        {"flag f: intnet.a", "did you mean `intent.a`?"},
        {"flag f: not notice", "did you mean `no`?"},
        {"flag é: notice witout later notice", ":2:16: unknown word \"witout\"; did you mean `without`?"},
        {"flag f: notice then notice withn 2 turns", "did you mean `within`?"},
        {"flag f: notice in frist 2 turns", "did you mean `first`?"},
        {"flag f: notice in last 2 minutes",
         ":2:26: \"minutes\" cannot stand here; write `turns` or `seconds`"},
        {"flag f: notice in last 1.5 turns", ":2:24: \"1.5\" cannot stand here; write a whole number"},
        {"flag f: notice 0 times", "a whole number from 1"},
        {"flag f: silence over -1 seconds", "not negative"},
        {"flag f: notice and", ":2:19: the line ends too soon; add an event"},
        {"flag f: notice or notice", "on a line of its own"},
        {"flag f: slot.", "a label follows the dot"},
        {"falg f: notice", "did you mean `flag`?"},
        {"cue no: x", ":2:5: a flag would not read no as a cue"},
        {"cue c [hard]: x", "a cue gives no label"},
        {"cue c [speker=a]: x", "did you mean `speaker`?"},
        {"cue c [speaker=]: x", "the name is missing"},
        {"cue c [after=c, after=c]: x", "a rule takes one [after=...]"},
        {"cue c [after=intent.a]: x", "takes only a cue"},
        {"shape s [speaker=a]: x", "a shape holds in every turn"},
        {"speaker a: b\nspeaker c: B", ":3:12: \"B\" already names the party \"a\""},
        {"speaker a: b\nspeaker b: c", ":3:9: \"b\" already names the party \"a\""},
        {"speaker a: b |", "is blank"},
        {"filler: | a", "is blank"},
        {"yes: a: x // b@5-4: y", ":2:15: a turn's time is its start in seconds"},
        {"filler: a\nyes: x", ":3:1: this test follows no rule"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char *source = str_format("cue notice: n\n%s", CASES[i][0]);
        Error error = {0};
        RuleSet *rules = ruleset_load(test_file("calls.rules", str_from(source)), &error);
        CHECK_THAT(rules == NULL, "%s", source);
        CHECK_CONTAINS(error.message, CASES[i][1]);
        ruleset_destroy(rules);
        free(source);
    }
}

TEST(call_rules, labels_are_checked_against_those_that_can_occur) {
    RuleSet *rules = load_valid("filler: unheard\nflag f: intent.é and slot.city and intent.cancel");
    Dict intents = {0};
    Dict slots = {0};
    Error error = {0};
    dict_add(&intents, STR("é#cancle"));
    dict_add(&slots, STR("to.citi"));
    CHECK(!flags_check_labels(rules, &intents, &slots, &error));
    CHECK_CONTAINS(error.message, "calls.rules:2:27: unknown slot \"city\"; did you mean \"citi\"?");
    dict_add(&slots, STR("from.city"));
    CHECK(!flags_check_labels(rules, &intents, &slots, &error));
    CHECK_CONTAINS(error.message, ":2:43: unknown intent \"cancel\"; did you mean \"cancle\"?");
    dict_add(&intents, STR("cancel"));
    CHECK(flags_check_labels(rules, &intents, &slots, &error));
    CHECK(flags_need(rules, MENTION_INTENT) && flags_need(rules, MENTION_SLOT));
    dict_free(&intents);
    dict_free(&slots);
    ruleset_destroy(rules);
}

TEST(call_rules, parties_and_fillers) {
    RuleSet *rules =
        load_valid("speaker Agent: ÉVA | spk_0\nfiller: hi | bye\nfiller: \"a#b\"\nflag f: interruption");
    Text scratch = {0};
    CHECK_TEXT(ruleset_party(rules, STR(" éva "), &scratch), "agent");
    CHECK_TEXT(ruleset_party(rules, STR("Third  Party"), &scratch), "third party");
    CHECK_TEXT(ruleset_party(rules, STR(" "), &scratch), "");
    CHECK(ruleset_is_filler(rules, STR("hi#bye")) && ruleset_is_filler(rules, STR("a#b")));
    CHECK(!ruleset_is_filler(rules, STR("hi#a")) && !ruleset_is_filler(rules, STR("")));
    CHECK(!flags_need(rules, MENTION_INTENT) && !flags_need(rules, MENTION_SLOT));
    text_free(&scratch);
    ruleset_destroy(rules);
}

TEST(call_rules, a_call_on_one_line) {
    RuleSet *rules = load_valid("speaker agent: spk 0");
    Script script = {0};
    Buffer seen = {0};
    Error error = {0};
    CHECK(script_parse(&script,
                       STR("a@1-2.5: x: y // at 10:30 // http://b // // SPK 0@3: z // \"c d\": // : e: f // "
                           "one thing: g // h@i.org: j // @4: k // agent:l"),
                       rules, &error));
    for (size_t t = 0; t < script.turns.count; t++) {
        const ScriptTurn *turn = &script.turns.items[t];
        buffer_printf(&seen, "[%.*s|%.*s", STR_ARGS(turn->speaker), STR_ARGS(turn->text));
        if (turn->start >= 0)
            buffer_printf(&seen, "|%g", turn->start);
        if (turn->end >= 0)
            buffer_printf(&seen, "|%g", turn->end);
    }
    CHECK_TEXT(
        buffer_str(&seen),
        "[a|x: y|1|2.5[|at 10:30[|http://b[|[SPK 0|z|3[c d|[|e: f[|one thing: g[h@i.org|j[|k|4[agent|l");
    CHECK(!script_parse(&script, STR("agent@1:30: x"), rules, &error));
    VECTOR_FREE(seen);
    script_free(&script);
    ruleset_destroy(rules);
}

TEST(call_rules, a_cue_only_fires) {
    RuleSet *rules = load_valid("cue c: (?<s>x)(y)\nintent a [speaker=p]: x\nintent b [after=c]: x");
    Matcher *matcher = matcher_create(rules);
    Text text = {0};
    text_set(&text, STR("xy"));
    const Matches *matches = matcher_run(matcher, &text);
    CHECK(matches->fired.count == 1 && matches->fired.items[0] == 0 && matches->intent == NONE);
    CHECK(matches->clues.count == 0 && matches->hits.count == 0 && dict_count(&rules->slots) == 0);
    text_free(&text);
    matcher_destroy(matcher);
    ruleset_destroy(rules);
}

static int fired_bits(const Matches *matches) {
    int bits = 0;
    for (size_t i = 0; i < matches->fired.count; i++)
        bits |= 1 << matches->fired.items[i];
    return bits;
}

TEST(call_rules, matching_cues_only_or_remembering_walks_a_call_alike) {
    static const char *const SPEAKERS[] = {"p", "P", "q", "r", "s", ""};
    static const char *const TEXTS[] = {"a", "b", "a b", ""};
    enum { CUE_BITS = 7, WALKS = 3, KEYS = 64 };
    RuleSet *rules = load_valid("cue a [speaker=p]: a\ncue b [speaker=q]: b\ncue c [speaker=p, after=b]: b\n"
                                "intent x [after=a]: b\nslot [after=c, speaker=q]: (?<s>a)\nintent y: a");
    Matcher *matcher = matcher_create(rules);
    CallWalk *walks[WALKS] = {call_walk_create(rules), call_walk_create(rules), call_walk_create(rules)};
    Random random = {1};
    Text text = {0};
    Buffer key = {0};
    Dict keys = {0};
    int answers[KEYS] = {0};
    int ever = 0;
    for (int turn = 0; turn < 5000; turn++) {
        const Str speaker = str_from(SPEAKERS[random_below(&random, COUNT_OF(SPEAKERS))]);
        const int said = random_below(&random, COUNT_OF(TEXTS));
        text_set(&text, str_from(TEXTS[said]));
        for (int w = 0; w < WALKS; w++) {
            if (turn % 10 == 0)
                call_walk_start(walks[w]);
            call_walk_enter(walks[w], speaker);
            CHECK(str_equal(call_walk_key(walks[w]), call_walk_key(walks[0])));
        }
        CHECK(turn % 10 > 0 || call_walk_key(walks[0]).size <= sizeof(int));
        const Matches *matches = matcher_run_turn(matcher, walks[0], &text);
        const int bits = fired_bits(matches);
        call_walk_note(walks[1], matches->fired.items, (int)matches->fired.count);
        const Text *if_wanted = call_walk_wants_cues(walks[2]) ? &text : NULL;
        CHECK_EQUAL(fired_bits(matcher_run_cues(matcher, walks[2], if_wanted)), bits & CUE_BITS);
        CHECK(call_walk_key(walks[0]).size > 0 || fired_bits(matcher_run(matcher, &text)) == bits);

        key.count = 0;
        buffer_push(&key, (char)said);
        buffer_append(&key, call_walk_key(walks[0]));
        const int known = dict_count(&keys);
        const int id = dict_add(&keys, buffer_str(&key));
        if (!CHECK(id < KEYS))
            break;
        if (id == known)
            answers[id] = bits;
        CHECK_EQUAL(answers[id], bits);
        ever |= bits;
    }
    CHECK_EQUAL(ever, (1 << rules->rules.count) - 1);
    for (int w = 0; w < WALKS; w++)
        call_walk_destroy(walks[w]);
    VECTOR_FREE(key);
    dict_free(&keys);
    text_free(&text);
    matcher_destroy(matcher);
    ruleset_destroy(rules);
}
