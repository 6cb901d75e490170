#include "rules/rules.h"
#include "test.h"

static RuleSet *load(const char *source, Error *error) {
    return ruleset_load(test_file("test.rules", str_from(source)), error);
}

/* The rules' own labels, as "intent label@start-end ...". */
static void check_labels(const char *source, const char *original, const char *expected) {
    Error error = {0};
    RuleSet *rules = load(source, &error);
    CHECK_THAT(rules != NULL, "%s", error.message);
    REQUIRE(rules != NULL);
    Matcher *matcher = matcher_create(rules);
    Text text = {0};
    Arena arena = {0};
    Buffer seen = {0};
    text_set(&text, str_from(original));
    const Labels labels = matches_labels(matcher_run(matcher, &text), rules, &text, &arena);
    buffer_append(&seen, labels.intent);
    for (int i = 0; i < labels.span_count; i++)
        buffer_printf(&seen, " %s@%d-%d", labels.spans[i].label.data, labels.spans[i].start,
                      labels.spans[i].end);
    CHECK_TEXT(str_trim(buffer_str(&seen)), expected);
    VECTOR_FREE(seen);
    arena_free(&arena);
    text_free(&text);
    matcher_destroy(matcher);
    ruleset_destroy(rules);
}

static void check_refused(const char *source, const char *message) {
    Error error = {0};
    RuleSet *rules = load(source, &error);
    CHECK(rules == NULL);
    CHECK_CONTAINS(error.message, message);
    ruleset_destroy(rules);
}

TEST(rules, the_earliest_intent_rule_decides_then_the_default) {
    const char *source = "intent a [against]: x\nintent b#c: x y\nintent d: x\ndefault: e";
    check_labels(source, "X  Y", "b#c");
    check_labels(source, "x", "d");
    check_labels(source, "y", "e");
    check_labels("intent \"IN:GET\": x", "x", "IN:GET");
}

TEST(rules, every_slot_match_counts) {
    check_labels("slot: (?<n>\\d+)", "move 20 not 30", "n@5-7 n@12-14");
    check_labels("slot: (?<n>\\d*)", "é 20 é3", "n@2-4 n@6-7");
    check_labels("slot: (?<a.b-c/d>x) (?<a.b-c/d>y)(?<z> z)?", "x y", "a.b-c/d@0-1 a.b-c/d@2-3");
}

TEST(rules, a_class_of_every_digit_and_sign_takes_no_letter) {
    check_labels("slot: (?<n>[ !\"#$%&'()*+,./0123456789:;<=>?-]{3,})", "pay 1,200.50 to me", "n@4-12");
}

TEST(rules, the_earlier_rule_keeps_an_overlapping_span) {
    check_labels(
        "list month: may\nlist name: may | may lin\nslot: (?<month>(?&month))\nslot: (?<name>(?&name))",
        "May Lin", "month@0-3");
}

TEST(rules, lists_match_whole_words_longest_first) {
    const char *source = "list city: new york | new york city | york | disney+ | 杭州 | $5 | st. "
                         "louis\nslot: (?<city>(?&city))";
    check_labels(source, "fly to new  york", "city@7-16");
    check_labels(source, "New York City's newyork yorkshire", "city@0-13");
    check_labels(source, "cancel disney+ today", "city@7-14");
    check_labels(source, "帮我查杭州的账单", "city@3-5");
    check_labels(source, "$5 $50 St. Louis?", "city@0-2 city@7-16");
    check_labels("list c: a | a b\nslot: (?<c>(?&c)) b", "a b", "c@0-1");
    check_labels("list c: US\nslot: (?-i)(?<c>(?&c))", "us US", "c@3-5");
}

TEST(rules, patterns_and_text_are_normalised_alike) {
    check_labels("intent a: don’t  go", "Don't\tgo", "a");
    check_labels("intent a: don[’]t", "don't", "a");
    check_labels("intent a: cafe\u0301s?$", "CAFÉ", "a");
    check_labels("slot: (?<n>[０-９]+)", "ﬁ １2", "n@2-4");
    check_labels("slot: \\b(?<c>杭州)\\b", "帮我查杭州的账单", "c@3-5");
    check_labels("slot: ^(?<w>\\w+)\\b", "मेरा बिल", "w@0-4");
    check_labels("slot: to (?<c>\\w+)", "İzmir to Bursa", "c@9-14");
}

TEST(rules, definitions_keep_their_groups_to_themselves) {
    check_labels("list d: x\ndefine twice: (\\w)\\1|(?<inner>(?&d))\nslot: (a)(?<s>(?&twice))\\1",
                 "abba abca", "s@1-3");
}

TEST(rules, clue_words_are_the_unnamed_groups) {
    Error error = {0};
    RuleSet *rules = load("define d: (x)\nintent a: (how) (?:much) (?&d) (fare)\nintent b: much", &error);
    REQUIRE(rules != NULL);
    Matcher *matcher = matcher_create(rules);
    Text text = {0};
    Buffer seen = {0};
    text_set(&text, STR("how much x fares"));
    const Matches *matches = matcher_run(matcher, &text);
    for (size_t i = 0; i < matches->clues.count; i++)
        buffer_printf(&seen, "%d:%d-%d ", matches->clues.items[i].rule, matches->clues.items[i].bytes.start,
                      matches->clues.items[i].bytes.end);
    CHECK_TEXT(buffer_str(&seen), "0:0-3 0:11-15 1:4-8 ");
    VECTOR_FREE(seen);
    text_free(&text);
    matcher_destroy(matcher);
    ruleset_destroy(rules);
}

TEST(rules, no_rule_gives_up_on_a_text_that_lacks_its_phrase) {
    static const char *const ENDINGS[] = {"from boston to denver", "! to boston", "! 7", "! home"};
    Error error = {0};
    RuleSet *rules = load("list place: home\n"
                          "intent a: (?:\\w+ ?)+ to boston\n"
                          "intent b: (?:\\w{1,9} ?){1,30} to boston\n"
                          "intent c: (?:\\w+ ?)+ (?:to boston|\\d|(?&place))\n",
                          &error);
    REQUIRE(rules != NULL);
    Matcher *matcher = matcher_create(rules);
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        char *row = str_format("please show me all the cheapest evening flights that leave %s", ENDINGS[i]);
        text_set(&text, str_from(row));
        CHECK_EQUAL(matcher_run(matcher, &text)->gave_up.count, i == 0 ? 0 : i == 1 ? 3 : 1);
        free(row);
    }
    text_free(&text);
    matcher_destroy(matcher);
    ruleset_destroy(rules);
}

TEST(rules, a_byte_order_mark_and_crlf_change_nothing) {
    test_file("cities.txt", STR("\xEF\xBB\xBFoslo\r\n# a comment\r\nrome\r\n"));
    check_labels("\xEF\xBB\xBFlist c from cities.txt\r\nslot: (?<c>(?&c))\r\ndefault: d\r\n", "oslo rome",
                 "d c@0-4 c@5-9");
}

TEST(rules, faults_are_refused_with_line_and_column) {
    check_refused("# fine\n  intnet a: b",
                  "test.rules:2:3: unknown keyword \"intnet\"; did you mean `intent`?");
    check_refused("intent a [aginst]: b", ":1:11: unknown option");
    check_refused("list city: a\nslot: é (?<c>(?&citi))",
                  ":2:14: unknown list or definition \"citi\"; did you mean \"city\"?");
    check_refused("slot: (?<city>(?&city))", ":1:15: unknown list");
    check_refused("define a: (?&b)\ndefine b: x", ":1:11: unknown list");
    check_refused("intent a: x(y", ":1:12: this ( is never closed");
    check_refused("intent a: x [z-a]", ":1:13: the pattern does not compile: range out of order");
    check_refused("intent a: x**", ":1:13: this * has nothing to repeat");
    check_refused("slot: (\\d+)", "needs a named group");
    check_refused("intent a b", "a colon is expected");
    check_refused("list c from nowhere.txt", ":1:13: cannot read");
    check_refused("list c: a\nyes: a", ":2:1: this test follows no rule");
    check_refused("intent a [name=x]: a\nintent b [name=x]: b", ":2:16: another rule is named");
}

TEST(rules, what_is_not_supported_is_refused_by_name) {
    check_refused("intent a [hard, veto]: b", ":1:17: a rule takes one of");
    check_refused("shape a [hard]: b", "a shape always binds");
    check_refused("shape a: (b", "test.rules:1:1");
    check_refused("list c: a | b =>", ":1:13: `=>` stands between one entry and its value");
}

TEST(rules, definitions_that_multiply_are_refused) {
    Buffer source = {0};
    buffer_printf(&source, "define d0: ab\n");
    for (int i = 1; i < 60; i++)
        buffer_printf(&source, "define d%d: (?&d%d)(?&d%d)\n", i, i - 1, i - 1);
    check_refused(buffer_terminated(&source), "move long choices of words into a list");
    VECTOR_FREE(source);
}

TEST(rules, a_list_of_half_a_million_entries) {
    Buffer entries = {0};
    for (int i = 0; i < 500000; i++)
        buffer_printf(&entries, "item %d\n", i);
    test_file("items.txt", buffer_str(&entries));
    check_labels("list item from items.txt\nslot: (?<item>(?&item))", "item 500000 or item 499999",
                 "item@15-26");
    VECTOR_FREE(entries);
}

TEST(rules, tests_report_each_failure) {
    Error error = {0};
    Buffer report = {0};
    RuleSet *rules = load("intent a: x\n yes: x\n yes: y\n no: x\n no: y", &error);
    REQUIRE(rules != NULL);
    CHECK_EQUAL(ruleset_run_tests(rules, &report), 2);
    CHECK_CONTAINS(buffer_terminated(&report), ":3: the rule on line 1 should match, but does not: y\n");
    CHECK_CONTAINS(buffer_terminated(&report), ":4: the rule on line 1 should not match, but does: x\n");
    VECTOR_FREE(report);
    ruleset_destroy(rules);
}
