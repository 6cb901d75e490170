/* Random patterns through retag's parser, rewriter and prefilter, against the same patterns given straight
 * to PCRE2. PATTERNS=n in the environment asks for a longer run. */
#include "patterns.h"
#include "rules/pattern.h"
#include "test.h"

enum { PATTERNS = 2000, TEXTS = 60, GROUP_LIMIT = 64, REPORT_LIMIT = 10, STEP_LIMIT = 20000 };

/* PCRE2's optimisations and its JIT each change a few results, above all around verbs and recursion. A text
 * counts only where all of these ways to run the plain pattern agree. */
static const struct {
    uint32_t options;
    bool jit;
} WAYS[] = {{PCRE2_NO_START_OPTIMIZE | PCRE2_NO_AUTO_POSSESS, false},
            {0, false},
            {0, true},
            {PCRE2_NO_START_OPTIMIZE | PCRE2_NO_AUTO_POSSESS, true}};

typedef struct {
    SearchResult result;
    Range groups[GROUP_LIMIT]; /* by the author's numbers; empty ones are all zeros */
} PatternOutcome;

typedef struct {
    PatternMaker maker;
    pcre2_code *codes[COUNT_OF(WAYS)];
    pcre2_match_data *data;
    pcre2_match_context *context; /* gives up well before a rule would */
    Text texts[TEXTS];
    int compared, direct, matched, unclear, failures;
} PatternTrial;

static Range without_place(Range range) {
    return range.start < range.end ? range : (Range){0, 0};
}

static PatternOutcome run_plain(const PatternTrial *trial, size_t way, Str text) {
    const int count =
        pcre2_match(trial->codes[way], (PCRE2_SPTR)text.data, text.size, 0, 0, trial->data, trial->context);
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(trial->data);
    PatternOutcome outcome = {.result = count > 0                      ? SEARCH_MATCH
                                        : count == PCRE2_ERROR_NOMATCH ? SEARCH_NO_MATCH
                                                                       : SEARCH_GAVE_UP};
    for (int i = 0; i < count; i++, ends += 2)
        outcome.groups[i] = without_place((Range){(int)ends[0], (int)ends[1]});
    return outcome;
}

/* An intent rule keeps the unnamed groups, in order. */
static PatternOutcome run_ours(Search *search, Pattern *pattern, const IntVector *unnamed) {
    PatternOutcome outcome = {.result = search_run(search, pattern, 0)};
    if (outcome.result == SEARCH_MATCH)
        outcome.groups[0] = without_place(search_capture(search, 0));
    for (size_t i = 0; outcome.result == SEARCH_MATCH && i < MIN(unnamed->count, pattern->groups.count); i++)
        outcome.groups[unnamed->items[i]] =
            without_place(search_capture(search, pattern->groups.items[i].capture));
    return outcome;
}

static IntVector unnamed_groups(const pcre2_code *code) {
    uint32_t groups = 0;
    uint32_t names = 0;
    uint32_t size = 0;
    PCRE2_SPTR table = NULL;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &groups);
    pcre2_pattern_info(code, PCRE2_INFO_NAMECOUNT, &names);
    pcre2_pattern_info(code, PCRE2_INFO_NAMEENTRYSIZE, &size);
    pcre2_pattern_info(code, PCRE2_INFO_NAMETABLE, (void *)&table);
    IntVector unnamed = {0};
    for (uint32_t group = 1; group <= groups && group < GROUP_LIMIT; group++) {
        bool named = false;
        for (size_t i = 0; i < names; i++)
            named |= table[i * size + 1] == group;
        if (!named)
            VECTOR_PUSH(unnamed, (int)group);
    }
    return unnamed;
}

static bool is_clear(const PatternTrial *trial, Str text, PatternOutcome *plain) {
    *plain = run_plain(trial, 0, text);
    bool clear = plain->result != SEARCH_GAVE_UP;
    for (size_t way = 1; clear && way < COUNT_OF(WAYS); way++) {
        const PatternOutcome other = run_plain(trial, way, text);
        clear = memcmp(plain, &other, sizeof other) == 0;
    }
    return clear;
}

static bool agrees(const PatternOutcome *plain, const PatternOutcome *ours, const IntVector *unnamed) {
    bool same = plain->result == ours->result && memcmp(plain->groups, ours->groups, sizeof(Range)) == 0;
    for (size_t i = 0; i < unnamed->count; i++)
        same &=
            memcmp(&plain->groups[unnamed->items[i]], &ours->groups[unnamed->items[i]], sizeof(Range)) == 0;
    return same;
}

static void report(PatternTrial *trial, const char *fault, Str detail) {
    if (++trial->failures <= REPORT_LIMIT)
        CHECK_THAT(false, "%s: %s \"%.*s\"", buffer_terminated(&trial->maker.ours), fault, STR_ARGS(detail));
}

static void compare(PatternTrial *trial, const RuleSet *rules) {
    Pattern *pattern = rules->rules.items[0].pattern;
    Matcher *matcher = matcher_create(rules);
    IntVector unnamed = unnamed_groups(trial->codes[0]);
    ListHits lists = {0};
    Lexicon lexicon = {0};
    Search search = {0};
    search_init(&search, pattern->capture_count);
    const int failures = trial->failures;
    for (const Text *text = trial->texts; text < trial->texts + TEXTS && trial->failures == failures;
         text++) {
        const Str normal = buffer_str(&text->normal);
        PatternOutcome plain;
        if (!is_clear(trial, normal, &plain)) {
            trial->unclear++;
            break;
        }
        lists_scan(rules->lists, text, lexicon_read(&lexicon, text), &lists);
        search_set_text(&search, text, &lists);
        trial->direct += search.is_direct && pattern->moves != NULL;
        const PatternOutcome direct = run_ours(&search, pattern, &unnamed);
        search.is_direct = false;
        const PatternOutcome quick = run_ours(&search, pattern, &unnamed);
        search.steps_a_start = 0;
        const PatternOutcome metered = run_ours(&search, pattern, &unnamed);
        if (!agrees(&plain, &quick, &unnamed) || unnamed.count != pattern->groups.count)
            report(trial, "differs on", normal);
        else if (!agrees(&plain, &direct, &unnamed))
            report(trial, "differs when followed directly on", normal);
        else if (!agrees(&plain, &metered, &unnamed))
            report(trial, "differs when metered on", normal);
        else if ((matcher_run(matcher, text)->fired.count > 0) != (plain.result == SEARCH_MATCH))
            report(trial, "is filtered out of", normal);
        trial->compared++;
        trial->matched += plain.result == SEARCH_MATCH;
    }
    search_free(&search);
    list_hits_free(&lists);
    lexicon_free(&lexicon);
    VECTOR_FREE(unnamed);
    matcher_destroy(matcher);
}

static bool compile_plain(PatternTrial *trial) {
    const Str plain = buffer_str(&trial->maker.plain);
    for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
        int error = 0;
        PCRE2_SIZE offset = 0;
        pcre2_code_free(trial->codes[way]);
        trial->codes[way] =
            pcre2_compile((PCRE2_SPTR)plain.data, plain.size,
                          PCRE2_UTF | PCRE2_UCP | PCRE2_CASELESS | PCRE2_DUPNAMES | WAYS[way].options, &error,
                          &offset, NULL);
        if (trial->codes[way] == NULL)
            return false;
        if (WAYS[way].jit)
            pcre2_jit_compile(trial->codes[way], PCRE2_JIT_COMPLETE);
    }
    return true;
}

/* The interpreter of PCRE2 10.42 does not go back into a call of the whole pattern, as its manual says
 * and retag does. So it is no witness where the JIT declines the pattern. */
static bool lacks_witness(const PatternTrial *trial) {
    const Str plain = buffer_str(&trial->maker.plain);
    size_t size = 0;
    bool recurses = false;
    pcre2_pattern_info(trial->codes[COUNT_OF(WAYS) - 1], PCRE2_INFO_JITSIZE, &size);
    for (Str rest = STR("(?R) (?0) \\g<0>"), call; str_next_word(&rest, &call);)
        recurses |= memmem(plain.data, plain.size, call.data, call.size) != NULL;
    return recurses && size == 0;
}

/* Beside (?|, PCRE2 allows no back-reference in a look-behind, and `twice` has one but for its plain
 * spelling. */
static bool hides_reference(const PatternTrial *trial, const Error *error) {
    const Str ours = buffer_str(&trial->maker.ours);
    const Str plain = buffer_str(&trial->maker.plain);
    return strstr(error->message, "lookbehind") != NULL && str_search(ours, "(?&twice)") < ours.size &&
           str_search(plain, "(?|") < plain.size;
}

/* Whatever PCRE2 compiles must load, but for a named group that can only call itself. */
static void try_pattern(PatternTrial *trial) {
    do
        pattern_make(&trial->maker);
    while (!compile_plain(trial));
    char *source = str_format("%sintent x: %s", PATTERN_PRELUDE, buffer_terminated(&trial->maker.ours));
    Str name = STR("random.rules");
    Str content = str_from(source);
    Error error = {0};
    RuleSet *rules = ruleset_restore(&(RuleFiles){{&name, 1, 1}, {&content, 1, 1}}, &error);
    if (rules != NULL && !lacks_witness(trial))
        compare(trial, rules);
    else if (rules != NULL || hides_reference(trial, &error) ||
             strstr(error.message, "unknown list or definition") != NULL)
        trial->unclear++;
    else
        report(trial, "is refused with", str_from(error.message));
    ruleset_destroy(rules);
    free(source);
}

static void try_patterns(bool everyday) {
    int64_t patterns = PATTERNS;
    if (getenv("PATTERNS") != NULL)
        REQUIRE(str_to_integer(str_from(getenv("PATTERNS")), &patterns));
    PatternTrial trial = {.maker = {.random = {2018}, .everyday = everyday},
                          .data = pcre2_match_data_create(GROUP_LIMIT, NULL),
                          .context = pcre2_match_context_create(NULL)};
    pcre2_set_match_limit(trial.context, STEP_LIMIT);
    for (int64_t i = 0; i < patterns; i++) {
        for (int t = 0; i % TEXTS == 0 && t < TEXTS; t++)
            pattern_make_text(&trial.maker.random, &trial.texts[t]);
        try_pattern(&trial);
    }
    CHECK_EQUAL(trial.failures, 0);
    CHECK_THAT(!everyday || trial.direct > trial.compared / 3, "only %d of %d pairs are followed directly",
               trial.direct, trial.compared);
    CHECK_THAT(trial.unclear < patterns / 20, "PCRE2 leaves %d patterns unclear", trial.unclear);
    CHECK_THAT(trial.matched > trial.compared / 10 && trial.matched < trial.compared - trial.compared / 10,
               "%d of %d pairs match: too one-sided to tell", trial.matched, trial.compared);
    for (int t = 0; t < TEXTS; t++)
        text_free(&trial.texts[t]);
    for (size_t way = 0; way < COUNT_OF(WAYS); way++)
        pcre2_code_free(trial.codes[way]);
    pcre2_match_data_free(trial.data);
    pcre2_match_context_free(trial.context);
    VECTOR_FREE(trial.maker.ours);
    VECTOR_FREE(trial.maker.plain);
}

TEST(rules, matching_equals_plain_pcre2) {
    try_patterns(false);
}

TEST(rules, everyday_patterns_equal_plain_pcre2) {
    try_patterns(true);
}
