/* Left out are the documented differences: characters that normalising changes, runs of spaces, marks,
 * scripts without spaces, {,n}, and blanks that a whole branch needs. */
#include "patterns.h"

#define PICK(random, array) (array)[random_below(random, COUNT_OF(array))]

const char PATTERN_PRELUDE[] = "list place: new | new york | top | école\n"
                               "define twice: (7|-)\\1\n"
                               "define some: (?|(o)|(p))+|(?&place)7\n";

#define PLACE "(?:\\b(?:new\\ york|école|new|top)\\b)"
static const char *const CALLS[][2] = {{"(?&place)", PLACE},
                                       {"(?P>place)", PLACE},
                                       {"(?&twice)", "(?:77|--)"},
                                       {"(?&some)", "(?|[op]+|" PLACE "7)"}};

static const char *const WORDS[] = {"a",    "a",   "b",        "b",    "ab", "aa", "to", "Top", "top",
                                    "stop", "new", "new york", "york", "12", "7",  "77", "é",   "École",
                                    "σας",  "-",   "x.y",      "k",    "B",  "_",  "]",  ","};

static const char *const SETS[] = {".",
                                   ".",
                                   "\\d",
                                   "\\D",
                                   "\\w",
                                   "\\w",
                                   "\\W",
                                   "\\s",
                                   "\\S",
                                   "\\h",
                                   "\\H",
                                   "\\V",
                                   "\\N",
                                   "\\X",
                                   "\\R",
                                   "\\v",
                                   "\\pL",
                                   "\\PL",
                                   "\\p{Lu}",
                                   "\\p{^Ll}",
                                   "\\p{Greek}",
                                   "\\p{Xan}",
                                   "\\x74",
                                   "\\x{e9}",
                                   "\\141",
                                   "\\o{142}",
                                   "\\055",
                                   "\\N{U+61}",
                                   "\\c!",
                                   "(?:\\c )",
                                   "\\.",
                                   "\\-",
                                   "\\é",
                                   "\\Qx.y\\E",
                                   "\\Q]\\E",
                                   "{",
                                   "a{1",
                                   "a{x}",
                                   "}",
                                   "(?:\\n|a)",
                                   "(?:\\t?)",
                                   "(?:\\r\\n|$)",
                                   "(?:\\x{feff}|\\xa0|b)"};

static const char *const MEMBERS[] = {"a",
                                      "b",
                                      "t",
                                      "k",
                                      "É",
                                      "Σ",
                                      "7",
                                      " ",
                                      "-",
                                      "-",
                                      "^",
                                      "[",
                                      ":",
                                      ".",
                                      "a-c",
                                      "0-9",
                                      "A-Z",
                                      "a-é",
                                      "+--",
                                      "\\d",
                                      "\\w",
                                      "\\W",
                                      "\\s",
                                      "\\S",
                                      "\\D",
                                      "\\p{Lu}",
                                      "\\PL",
                                      "\\]",
                                      "\\-",
                                      "\\\\",
                                      "\\b,",
                                      "\\8",
                                      "\\g",
                                      "\\141",
                                      "\\x62",
                                      "\\na",
                                      "\\t\\r7",
                                      "b\\xa0",
                                      "\\x00-\\x1f",
                                      "\\t-\\r",
                                      "\\E",
                                      "\\Q\\E",
                                      "\\Qa-c\\E",
                                      "\\Q]\\E",
                                      "\\Q^\\E",
                                      "[:upper:]",
                                      "[:lower:]",
                                      "[:^upper:]",
                                      "[:alpha:]",
                                      "[:digit:]",
                                      "[:punct:]",
                                      "[:^space:]",
                                      "[:word:]",
                                      "\\x{100}-\\x{200}",
                                      "\\x{ff01}-\\x{ffef}"};

static const char *const FIRST_MEMBERS[] = {"]", "\\E]", "\\Q\\E]"};

static const char *const MARKERS[] = {
    "\\b",    "\\b",     "\\b",       "\\b",      "\\B",       "^",       "$",
    "\\A",    "\\z",     "\\Z",       "\\G",      "\\K",       "[[:<:]]", "[[:>:]]",
    "(?<=o)", "(?<!w )", "(?<=a|to)", "(?<!\\n)", "(?!.*\\t)", "(?i)",    "(?-i)",
    "(?x)",   "(?xx)",   "(?-x)",     "(?n)",     "(?U)",      "(?s)",    "(?m)",
    "(?^)",   "(?^i)",   "(?J)",      "(?)",      "(?C)",      "(?C12)",  "(?C\"a\"\")\")",
    "(?C{)})"};

static const char *const VERBS[] = {"(*ACCEPT)", "(*F)",    "(*FAIL)", "(*COMMIT)", "(*PRUNE)",
                                    "(*SKIP)",   "(*THEN)", "(*:m)",   "(*MARK:m)", "(*SKIP:m)"};

static const char *const REFERENCES[] = {
    "\\1\\E", "(?:\\1)", "\\2\\E", "\\g1",    "\\g{2}",    "\\g-1",     "\\g{-2}",    "\\g{+1}", "\\k<n>",
    "\\k'n'", "\\k{m}",  "\\g{n}", "(?P=n)",  "(?1)",      "(?2)",      "(?-1)",      "(?+1)",   "(?&n)",
    "(?P>m)", "\\g<1>",  "\\g'n'", "\\g<-1>", "(?:a(?R))", "(?:b(?0))", "(?:t\\g<0>)"};

static const char *const OPENINGS[] = {"(",         "(",
                                       "(",         "(",
                                       "(",         "(",
                                       "(?<n>",     "(?<n>",
                                       "(?'n'",     "(?P<m>",
                                       "(?<R>",     "(?:",
                                       "(?:",       "(?|",
                                       "(?|",       "(?|",
                                       "(?>",       "(?=",
                                       "(?!",       "(?<=",
                                       "(?<!",      "(?*",
                                       "(?<*",      "(?i:",
                                       "(?-i:",     "(?x:",
                                       "(?xx:",     "(?U:",
                                       "(?^:",      "(?n:",
                                       "(*pla:",    "(*nla:",
                                       "(*plb:",    "(*negative_lookbehind:",
                                       "(*atomic:", "(*sr:",
                                       "(*asr:"};

static const char *const CONDITIONS[] = {
    "(?(1)",   "(?(1)",     "(?(2)",    "(?(-1)",     "(?(+1)",      "(?(n)",      "(?(<n>)",
    "(?('m')", "(?(R)",     "(?(R0)",   "(?(R1)",     "(?(R&n)",     "(?(DEFINE)", "(?(VERSION>=10.1)",
    "(?(?=a)", "(?(?!\\w)", "(?(?<=b)", "(?(*pla:t)", "(?(?C1)(?=a)"};

static const char *const QUANTIFIERS[] = {"?",   "?",   "*",   "*",     "+",    "+",
                                          "{2}", "{0}", "{1}", "{0,2}", "{1,}", "{1,3}"};
static const char *const FILLERS[] = {"(?#note)", "\\E", "\\Q\\E"};
static const char *const SETTINGS[] = {"(*UTF)",    "(*UCP)",  "(*NOTEMPTY)",     "(*NOTEMPTY_ATSTART)",
                                       "(*NO_JIT)", "(*CRLF)", "(*NO_START_OPT)", "(*BSR_ANYCRLF)"};

static bool one_in(PatternMaker *maker, int count) {
    return random_below(&maker->random, count) == 0;
}

static void add(PatternMaker *maker, const char *text) {
    buffer_append(&maker->ours, str_from(text));
    buffer_append(&maker->plain, str_from(text));
}

static void add_quantifier(PatternMaker *maker) {
    add(maker, one_in(maker, 12) ? PICK(&maker->random, FILLERS) : "");
    add(maker, PICK(&maker->random, QUANTIFIERS));
    add(maker, one_in(maker, 12) ? PICK(&maker->random, FILLERS) : "");
    add(maker, one_in(maker, 4) ? "?" : one_in(maker, 6) ? "+" : one_in(maker, 40) ? "{2}" : "");
}

static void add_class(PatternMaker *maker) {
    add(maker, one_in(maker, 3) ? "[^" : "[");
    add(maker, one_in(maker, 8) ? PICK(&maker->random, FIRST_MEMBERS) : "");
    bool maybe_empty = true; /* then ] would be a member, and the class would run on into a call */
    for (int members = 1 + random_below(&maker->random, 3); members > 0 || maybe_empty; members--) {
        const char *member = PICK(&maker->random, MEMBERS);
        maybe_empty &= member[strspn(member, " ^\\QE")] == '\0';
        add(maker, member);
    }
    add(maker, "]");
}

static void add_choice(PatternMaker *maker, int depth, int most_branches);

static void add_item(PatternMaker *maker, int depth) {
    Random *random = &maker->random;
    const int kind = random_below(random, depth > 0 ? 22 : 14);
    if (kind < 5) {
        add(maker, PICK(random, WORDS));
    } else if (kind < 7) {
        add(maker, PICK(random, SETS));
    } else if (kind < 9) {
        add_class(maker);
    } else if (kind < 11) {
        add(maker, one_in(maker, 8) ? PICK(random, VERBS) : PICK(random, MARKERS));
        return;
    } else if (kind < 13 || (kind < 14 && maker->behind)) {
        add(maker, PICK(random, REFERENCES));
    } else if (kind < 14) {
        const char *const *call = PICK(random, CALLS);
        buffer_append(&maker->ours, str_from(call[0]));
        buffer_append(&maker->plain, str_from(call[1]));
    } else {
        const char *opening = kind < 21 ? PICK(random, OPENINGS) : PICK(random, CONDITIONS);
        const bool behind = maker->behind;
        maker->behind |= strstr(opening, "<=") != NULL || strstr(opening, "<!") != NULL ||
                         strstr(opening, "<*") != NULL || strchr(opening, 'b') != NULL;
        add(maker, opening);
        add_choice(maker, depth - 1, kind < 21 ? 3 : 2);
        maker->behind = behind;
        add(maker, ")");
    }
    if (one_in(maker, 3))
        add_quantifier(maker);
}

static void add_everyday_item(PatternMaker *maker, int depth) {
    static const char *const SIMPLE[] = {".",
                                         ".",
                                         "\\d",
                                         "\\w",
                                         "\\W",
                                         "\\s",
                                         "\\S",
                                         "[0-9]",
                                         "[aB ]",
                                         "(?: )",
                                         "t",
                                         "(?:(?!\\bto).)",
                                         "(?:(?=\\w)[ab7])"};
    static const char *const TESTS[] = {
        "\\b", "\\b", "\\b", "\\B", "^", "$", "(?i)", "(?<=o)", "(?<!w )", "(?<=a|\\bto)", "(?<!\\d|\\W\\w)"};
    static const char *const GROUPS[] = {"(", "(", "(", "(?:", "(?:", "(?<n>", "(?=", "(?!"};
    static const char *const ROUNDS[] = {"?",      "?", "??", "{2}", "{0}", "{0,2}",
                                         "{1,3}?", "*", "*?", "+",   "+?",  "{2,}"};
    Random *random = &maker->random;
    const int kind = random_below(random, depth > 0 ? 13 : 10);
    const char *word = PICK(random, WORDS);
    if (kind < 3) {
        add(maker, utf8_is_ascii(str_from(word)) ? word : "new york top");
    } else if (kind < 6) {
        add(maker, PICK(random, SIMPLE));
    } else if (kind < 8) {
        add(maker, PICK(random, TESTS));
        return;
    } else if (kind < 10) {
        buffer_append(&maker->ours, str_from(CALLS[0][0]));
        buffer_append(&maker->plain, str_from(CALLS[0][1]));
    } else {
        const char *opening = PICK(random, GROUPS);
        add(maker, opening);
        add_choice(maker, strpbrk(opening, "=!") != NULL ? 0 : depth - 1, 3);
        add(maker, ")");
    }
    if (one_in(maker, 2)) /* a group's rounds are bounded */
        add(maker, ROUNDS[random_below(random, kind < 6 ? (int)COUNT_OF(ROUNDS) : 7)]);
}

static void add_choice(PatternMaker *maker, int depth, int most_branches) {
    for (int branches = 1 + random_below(&maker->random, most_branches); branches > 0; branches--) {
        for (int items = 1 + random_below(&maker->random, 3); items > 0; items--) {
            (maker->everyday ? add_everyday_item : add_item)(maker, depth);
            add(maker, items > 1 && one_in(maker, 6) ? " " : "");
        }
        add(maker, branches > 1 ? "|" : "");
    }
}

void pattern_make(PatternMaker *maker) {
    maker->ours.count = maker->plain.count = 0;
    add(maker, one_in(maker, 12) && !maker->everyday ? PICK(&maker->random, SETTINGS) : "");
    add(maker, one_in(maker, 3) ? "\\b" : ""); /* as most rules start, which narrows the search */
    add_choice(maker, 2, 2);
}

void pattern_make_text(Random *random, Text *text) {
    Buffer original = {0};
    for (int words = 1 + random_below(random, 7); words > 0; words--) {
        buffer_append(&original, str_from(PICK(random, WORDS)));
        buffer_append(&original, random_below(random, 2) > 0 ? STR(" ") : STR(""));
    }
    text_set(text, buffer_str(&original));
    VECTOR_FREE(original);
}
