#include "label/widen.h"
#include "test.h"

/* A tag is a character a token: - for none, a capital to start a span of that label, a small letter to go on.
 */
static void check_widened(const char *sentence, const char *before, const char *rule, const char *after) {
    static const char TAGS[] = "-ABab";
    Arena arena = {0};
    Text text = {0};
    NumberFinder finder = {0};
    Lexicon lexicon = {0};
    Dict slots = {0};
    dict_add(&slots, STR("a"));
    dict_add(&slots, STR("b"));
    text_set(&text, str_from(sentence));
    const int length = text_length(&text);
    REQUIRE((size_t)length == strlen(before));
    Str *words = ARENA_ARRAY(&arena, Str, length);
    Range *origins = ARENA_ARRAY(&arena, Range, length);
    int *tags = ARENA_ARRAY(&arena, int, length);
    char *found = ARENA_ZEROED(&arena, char, length + 1);
    for (int token = 0; token < length; token++) {
        words[token] = text_key(&text, token);
        origins[token] = text_origin_of_tokens(&text, (Range){token, token + 1});
        tags[token] = (int)str_find(STR(TAGS), before[token]);
    }
    RuleSet *rules = ruleset_load(test_file("test.rules", str_from(rule)), &(Error){0});
    Matcher *matcher = matcher_create(rules);
    Enforcer *enforcer = enforcer_create(rules);
    tags_widen(tags, sentence_numbers(&finder, &text, lexicon_read(&lexicon, &text), &arena),
               &(Features){.length = length, .words = words, .origins = origins}, &slots,
               constraints_find(enforcer, str_from(sentence), &text, matcher_run(matcher, &text), &arena));
    for (int token = 0; token < length; token++)
        found[token] = TAGS[tags[token]];
    CHECK_TEXT(str_from(found), after);
    enforcer_destroy(enforcer);
    matcher_destroy(matcher);
    ruleset_destroy(rules);
    dict_free(&slots);
    number_finder_free(&finder);
    lexicon_free(&lexicon);
    text_free(&text);
    arena_free(&arena);
}

TEST(widen, a_span_takes_the_whole_of_a_number) {
    check_widened("pay forty nine dollars", "--Aa", "", "-Aaa");
    check_widened("pay forty nine dollars", "-AAa", "", "-Aaa");
    check_widened("pay forty nine dollars", "-BAa", "", "-Aaa");
    check_widened("pay forty nine dollars", "---A", "", "---A");
    check_widened("$1,200.50 now", "Aa-----", "", "Aaaaaa-");
    check_widened("pay one hundred five dollars", "-AaBb", "", "-AaaB");
    check_widened("two five star hotels", "ABb-", "", "ABb-");
    check_widened("on 4/5", "-A-B", "", "-A-B");
    check_widened("on 4/5", "-A-A", "", "-Aaa");
}

TEST(widen, binding_rules_come_first) {
    check_widened("pay forty nine dollars", "--Aa", "shape a: \\w+ dollars", "--Aa");
    check_widened("pay forty nine dollars", "--Aa", "shape a: .+ dollars", "-Aaa");
    check_widened("pay forty nine dollars", "--Aa", "slot [veto]: (?<a>forty)", "--Aa");
    check_widened("pay forty nine dollars", "--Aa", "slot [hard]: (?<b>forty)", "--Aa");
}
