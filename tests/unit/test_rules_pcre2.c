/* Random patterns through retag's parser, rewriter and prefilter, against the same patterns given
 * straight to PCRE2's interpreter. There a list is spelt out as a choice, longest entry first. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/random.h"
#include "rules/rules.h"
#include "test.h"

enum { RULES = 40, TEXTS = 120, ROUNDS = 40 };

static const char *const WORDS[] = {"a", "to", "Top",   "stop", "new", "new york", "york", "12",
                                    "7", "é",  "École", "σας",  "-",   "x.y",      "k"};
static const char LIST[] = "list place: new | new york | top | école\n";
static const char LIST_SPELT_OUT[] = "(?i:\\b(?:new york|école|new|top)\\b)";

#define PICK(random, array) (array)[random_below(random, COUNT_OF(array))]

/* The two spellings of one pattern. */
typedef struct {
    Random random;
    Buffer ours, plain;
} Maker;

static void add(Maker *maker, const char *text) {
    buffer_append(&maker->ours, str_from(text));
    buffer_append(&maker->plain, str_from(text));
}

static void add_choice(Maker *maker, int depth);

static void add_item(Maker *maker, int depth) {
    static const char *const CLASSES[] = {".",     "\\d",   "\\w",   "\\s",          "\\W",     "[ts]",
                                          "[^a ]", "[0-9]", "[a-é]", "[\\d-]",       "\\p{Lu}", "\\x74",
                                          "\\.",   " ",     "o",     "[[:digit:]k]", "[ÉΣ]"};
    static const char *const MARKERS[] = {"\\b",
                                          "\\b",
                                          "\\b",
                                          "\\B",
                                          "^",
                                          "$",
                                          "(?<=o)",
                                          "(?<!w )",
                                          "o(?#note)",
                                          "\\Qx.y\\E",
                                          "(?-i:T)",
                                          "(?x: t o )",
                                          "(?:(\\w)\\g{-1})",
                                          "(?:(t)?(?(-1)o|a))",
                                          "(?|(k)|(7))",
                                          "(?:(op?)|s(?-1))"};
    static const char *const OPENINGS[] = {"(?:", "(?:", "(?:", "(", "(?>", "(?=", "(?!"};
    static const char *const QUANTIFIERS[] = {"",   "",   "",    "",      "?",    "*", "+",
                                              "??", "+?", "{2}", "{0,2}", "{1,}", "++"};
    Random *random = &maker->random;
    const int kind = random_below(random, depth > 0 ? 12 : 9);
    if (kind < 4) {
        add(maker, PICK(random, WORDS));
    } else if (kind < 6) {
        const char *class = PICK(random, CLASSES);
        add(maker, class[0] == ' ' ? "[ ]" : class);
    } else if (kind < 8) {
        add(maker, PICK(random, MARKERS));
        return;
    } else if (kind == 8) {
        buffer_append(&maker->ours, STR("(?&place)"));
        buffer_append(&maker->plain, str_from(LIST_SPELT_OUT));
    } else {
        const char *opening = PICK(random, OPENINGS);
        add(maker, opening);
        add_choice(maker, depth - 1);
        add(maker, ")");
        if (strchr(opening, '=') != NULL || strchr(opening, '!') != NULL)
            return;
    }
    add(maker, PICK(random, QUANTIFIERS));
}

static void add_choice(Maker *maker, int depth) {
    for (int branches = 1 + random_below(&maker->random, 5) / 2; branches > 0; branches--) {
        for (int items = 1 + random_below(&maker->random, 3); items > 0; items--) {
            add_item(maker, depth);
            add(maker, items > 1 && random_below(&maker->random, 3) == 0 ? " " : "");
        }
        add(maker, branches > 1 ? "|" : "");
    }
}

static void make_text(Random *random, Text *text) {
    Buffer original = {0};
    for (int words = 1 + random_below(random, 6); words > 0; words--)
        buffer_printf(&original, "%s%s", PICK(random, WORDS), random_below(random, 5) > 0 ? " " : "");
    text_set(text, buffer_str(&original));
    VECTOR_FREE(original);
}

/* The first match without the spaces at its ends, as a clue is; {NONE, NONE} if there is none. */
static Range plain_match(const pcre2_code *code, pcre2_match_data *data, Str normal) {
    if (pcre2_match(code, (PCRE2_SPTR)normal.data, normal.size, 0, 0, data, NULL) < 0)
        return (Range){NONE, NONE};
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(data);
    const Str match = str_trim(str_slice(normal, ends[0], ends[1]));
    const int start = (int)(match.data - normal.data);
    return match.size > 0 ? (Range){start, start + (int)match.size} : (Range){0, 0};
}

static Range our_match(const Matches *matches, int rule) {
    for (size_t i = 0; i < matches->clues.count; i++)
        if (matches->clues.items[i].rule == rule)
            return matches->clues.items[i].bytes;
    for (size_t i = 0; i < matches->fired.count; i++)
        if (matches->fired.items[i] == rule)
            return (Range){0, 0};
    return (Range){NONE, NONE};
}

/* Returns the number of matches. */
static int compare(Random *random, const RuleSet *rules, pcre2_code *const *codes) {
    Matcher *matcher = matcher_create(rules);
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    Text text = {0};
    int found = 0;
    int failures = 0;
    for (int t = 0; t < TEXTS; t++) {
        make_text(random, &text);
        const Matches *matches = matcher_run(matcher, &text);
        for (int rule = 0; rule < RULES; rule++) {
            const Range plain = plain_match(codes[rule], data, buffer_str(&text.normal));
            const Range ours = our_match(matches, rule);
            found += plain.start != NONE;
            /* After an empty match, the first clue is that of a group in a look-ahead. */
            const bool same =
                plain.end == 0 ? ours.start != NONE : plain.start == ours.start && plain.end == ours.end;
            if (!same && ++failures == 1)
                CHECK_THAT(false, "%.*s on \"%.*s\": %d-%d, but PCRE2 gives %d-%d",
                           STR_ARGS(rules->rules.items[rule].source), STR_ARGS(buffer_str(&text.normal)),
                           ours.start, ours.end, plain.start, plain.end);
        }
    }
    text_free(&text);
    pcre2_match_data_free(data);
    matcher_destroy(matcher);
    return found;
}

/* The outer group makes the whole match the first clue. */
static pcre2_code *make_rule(Maker *maker, Buffer *source) {
    maker->ours.count = maker->plain.count = 0;
    add(maker, "(");
    add_choice(maker, 2);
    add(maker, ")");
    buffer_printf(source, "intent x: %s\n", buffer_terminated(&maker->ours));
    int error = 0;
    PCRE2_SIZE offset = 0;
    const uint32_t options =
        PCRE2_UTF | PCRE2_UCP | PCRE2_CASELESS | PCRE2_NO_START_OPTIMIZE | PCRE2_NO_AUTO_POSSESS;
    return pcre2_compile((PCRE2_SPTR)maker->plain.items, maker->plain.count, options, &error, &offset, NULL);
}

TEST(rules, matching_equals_plain_pcre2) {
    Maker maker = {.random = {2018}};
    Buffer source = {0};
    int found = 0;
    for (int round = 0; round < ROUNDS; round++) {
        pcre2_code *codes[RULES];
        source.count = 0;
        buffer_append(&source, str_from(LIST));
        for (int rule = 0; rule < RULES; rule++)
            codes[rule] = make_rule(&maker, &source);
        Error error = {0};
        RuleSet *rules = ruleset_load(test_file("random.rules", buffer_str(&source)), &error);
        CHECK_THAT(rules != NULL, "%s", error.message);
        found += rules != NULL ? compare(&maker.random, rules, codes) : 0;
        ruleset_destroy(rules);
        for (int rule = 0; rule < RULES; rule++)
            pcre2_code_free(codes[rule]);
    }
    const int pairs = ROUNDS * RULES * TEXTS;
    CHECK_THAT(found > pairs / 10 && found < pairs - pairs / 10,
               "%d of %d pairs match: too one-sided to tell", found, pairs);
    VECTOR_FREE(source);
    VECTOR_FREE(maker.ours);
    VECTOR_FREE(maker.plain);
}
