/* What patterns mean where random ones do not reach: normalising, shapes, definitions and long rows. */
#include "rules/rules.h"
#include "test.h"

/* The source is a rule file with its own yes: and no: lines. */
static void check_rules(const char *source) {
    Error error = {0};
    RuleSet *rules = ruleset_load(test_file("test.rules", str_from(source)), &error);
    if (!CHECK_THAT(rules != NULL, "%s", error.message))
        return;
    Buffer report = {0};
    const int failures = ruleset_run_tests(rules, &report);
    CHECK_THAT(failures == 0, "%s\n%s", source, buffer_terminated(&report));
    VECTOR_FREE(report);
    ruleset_destroy(rules);
}

typedef struct {
    const char *pattern, *yes, *no;
} PatternCase;

static void check_cases(const PatternCase *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *source =
            str_format("intent x: %s\nyes: %s\nno: %s", cases[i].pattern, cases[i].yes, cases[i].no);
        check_rules(source);
        free(source);
    }
}

TEST(patterns, a_blank_is_a_space_only_where_a_branch_needs_one) {
    static const PatternCase CASES[] = {
        {"a[^\\n]*b", "a x b", "a x"},    {"a[^\\r\\n]+b", "a x b", "ab"},
        {"a[^\\t]b", "a b", "ab"},        {"^(?!.*\\n)a", "a b", "b a"},
        {"a(?!\\x{feff})b", "ab", "a b"}, {"a(?:\\n|$)", "b a", "a b"},
        {"a[.\\n]", "a.", "a b"},         {"a\\tb", "a\tb", "ab"},
        {"a\\r\\nb|c", "a b", "ab"},      {"a[\\r\\n]+b[^\\n]+d", "a b c d", "ab c d"},
        {"a\\x{ad}b", "ab", "a b"},       {"(a\u00a0b|c)", "a b", "ab"},
    };
    check_cases(CASES, COUNT_OF(CASES));
}

TEST(patterns, classes_hold_the_normal_forms_of_their_members) {
    static const PatternCase CASES[] = {
        {"a[…™½]$", "a…", "a."},
        {"^[.…™]{2}$", "™.", "."},
        {"(?<=[…!])a", "…a", ".a"},
        {"^[.…]+$", "…..…", "..............................................................x"},
        {"^[^\\W\\d]+$", "मेरा", "a1"},
        {"a[\\W]", "a+", "aे"},
        {"[\\x{ff01}-\\x{ffef}]|b", "b", "a"},
        {"(?xx)[ ^a]", "b", "a"},
        {"[\\E]a]", "]", "b"},
    };
    check_cases(CASES, COUNT_OF(CASES));
}

TEST(patterns, references_and_modifiers_are_those_of_pcre2) {
    static const PatternCase CASES[] = {
        {"(?|(a)|(b))(?(1)x|y)", "bx", "by"},
        {"(?J)(?:(?<n>a)|(?<n>b))(?(<n>)x|y)", "bx", "by"},
        {"(?J)(?<n>a)(?<n>b)\\k<n>", "aba", "abb"},
        {"(?:(?|(a)|(b)))+c\\1", "abcb", "abca"},
        {"(?|(?<a.b>x)|(?<c>y))\\k<c>", "yy", "xx"},
        {"(?x)a + ?b", "aab", "b"},
        {"a+(?#c)?b", "aab", "b"},
        {"((?(R1)a|b(?1)))", "ba", "bb"},
        {"(?<n>(?(R&n)a|b(?&n)))", "ba", "bb"},
        {"(?C1)a", "a", "b"},
        {"\\b.*é", "- é", "- e"},
    };
    check_cases(CASES, COUNT_OF(CASES));
}

TEST(patterns, a_shape_or_a_definition_is_a_whole_pattern) {
    check_rules("shape x: <(?:a|(?R))*>\nyes: <a<a>>\nno: <a>>");
    check_rules("shape x: (*UCP)a\nyes: a\nno: ab");
    check_rules("define nest: <(?:a|(?R))*>\nintent x: b(?&nest)c\nyes: b<<a>>c\nno: b<<a>c");
    check_rules("list l: Oslo\nintent x: (?|(?-i)(?&l) (a)|(b))\\1\nyes: Oslo aa\nyes: bb\nno: oslo aa");
}

TEST(patterns, backtracking_goes_into_a_call_of_the_whole_pattern) {
    check_rules("intent x: \\At(?R)(?!a)|(?<=t)(?(R)[^a]+|(*F))\nyes: tooa\nno: toa");
}

/* Runs the rule on `head`, `count` times `filler`, and `tail`. */
static void check_long_row(const char *rule, const char *head, const char *filler, int count,
                           const char *tail, SearchResult expected) {
    Error error = {0};
    RuleSet *rules = ruleset_load(test_file("test.rules", str_from(rule)), &error);
    REQUIRE(rules != NULL);
    Buffer row = {0};
    Text text = {0};
    buffer_append(&row, str_from(head));
    for (int i = 0; i < count; i++)
        buffer_append(&row, str_from(filler));
    buffer_append(&row, str_from(tail));
    text_set(&text, buffer_str(&row));
    Matcher *matcher = matcher_create(rules);
    const Matches *matches = matcher_run(matcher, &text);
    const SearchResult result = matches->gave_up.count > 0 ? SEARCH_GAVE_UP
                                : matches->fired.count > 0 ? SEARCH_MATCH
                                                           : SEARCH_NO_MATCH;
    CHECK_THAT(result == expected, "%s on %d times \"%s\" gives %d", rule, count, filler, (int)result);
    matcher_destroy(matcher);
    text_free(&text);
    VECTOR_FREE(row);
    ruleset_destroy(rules);
}

TEST(patterns, linear_patterns_never_give_up) {
    static const char *const RULES[] = {
        "intent x: \\b(pay)\\b.*\\b(bill)\\b", "intent x: pay.*?\\bend$",
        "intent x: ^(?:(?!never).)*end",       "intent x: ^(?=.*bill)(?=.*my)(?!.*never)",
        "intent x: ^(?:\\w+ )*bill",           "intent x: (?:\\w+ ){0,9}end",
        "slot: (?<x>pay|my)(?=.*bill)",        "list l: bill | okay then\nintent x: pay.*(?&l)",
    };
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        check_long_row(RULES[i], "pay my bill", " okay", 5000, " end", SEARCH_MATCH);
        check_long_row(RULES[i], "pay my bill", " oké", 30000, " end", SEARCH_MATCH);
    }
    check_long_row(RULES[0], "bill pay pay pay", " okay", 200000, "", SEARCH_NO_MATCH);
    check_long_row(RULES[2], "pay my bill", " okay", 200000, " end", SEARCH_MATCH);
}

TEST(patterns, worse_ones_give_up) {
    check_long_row("intent x: ^(\\w{1,20} ?){1,50}$", "", "okay ", 200000, "!", SEARCH_GAVE_UP);
    check_long_row("intent x: (\\w+ ?)+$", "", "a", 5000, "!", SEARCH_GAVE_UP);
    check_long_row("intent x: ^(?:a|\\w){50}b", "", "a", 60, "b", SEARCH_GAVE_UP);
    check_long_row("intent x: ^(a(?1)|\\w(?1)|!b)", "", "a", 60, "!a!b", SEARCH_GAVE_UP);
    check_long_row("intent x: pay(?=.*\\bbill)", "bill", " pay", 20000, " all", SEARCH_GAVE_UP);
    check_long_row("intent x: a(?=[^b]*+bc)", "bc", "a", 200000, "bbc", SEARCH_GAVE_UP);
    check_long_row("slot: (?<x>pay)(?=.*\\bbill)", "", "pay ", 40000, "bill okay", SEARCH_GAVE_UP);
}

TEST(patterns, types_are_built_in_definitions) {
    static const PatternCase CASES[] = {
        {"\\bby (?&date)$", "by the third of next month", "by the third of us"},
        {"^pay (?&money) now", "pay £1,200.50 now", "pay 1,200.50 now"},
        {"^(?&number) dollars", "forty uh nine dollars", "forty nine euros"},
        {"(?=nine)(?&money)", "é nine dollars", "forty nine dollars"},
        {"(?&number) nine", "fourth, 4 nine", "forty nine"},
        {"^(?&date) at (?&time)$", "Friday at half past two", "friday at half past"},
        {"^(?&date) the", "friday the 13th", "fried the 13th"},
        {"(?-i)At (?&datetime)", "At 9AM TOMORROW", "at 9am tomorrow"},
        {"^(?:(?&digits), ){2}(?!(?&digits))", "12, 34, x", "12, x, x"},
        {"(?|(?&number) (a)|(b))\\1", "two aa", "two a"},
    };
    check_cases(CASES, COUNT_OF(CASES));
    check_rules("shape x: (?&money)\nyes: five grand\nno: five grand piano");
    check_long_row("slot: (?<x>(?&money))", "", "on may 5 at 9:30 ", 20000, "pay $5", SEARCH_MATCH);
    check_long_row("slot: (?<x>(?&date)) x", "", "friday ", 20000, "x", SEARCH_MATCH);
}

TEST(patterns, a_name_of_the_user_s_hides_a_built_in_definition_but_not_from_itself) {
    static const PatternCase CASES[] = {
        {"(?<date>x\\d) (?&date)", "x1 x2", "x1 friday"},
        {"^(?<number>\\d(?&number)?)$", "123", "1 two"},
        {"(?<date>(?&date)) to (?&date)", "monday to friday", "monday to you"},
        {"(?<date>(?:on (?&date)))", "on friday", "on fire"},
        {"(?<date>payday|\\b(?&date))", "friday", "fried"},
    };
    check_cases(CASES, COUNT_OF(CASES));
    check_rules("list date: fig\nintent x: (?&date)\nyes: fig\nno: friday");
    check_rules("intent x: (?&time)\nyes: tick\nno: noon\ndefine time: tick");
    check_rules("define date: (?&date)|payday\nintent x: (?&date)\nyes: payday\nyes: friday\nno: fried");
}
