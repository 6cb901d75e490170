/* What the rules say by themselves: labels with no model, and the results of their own tests. */
#include "rules/rules.h"

Labels matches_labels(const Matches *matches, const RuleSet *rules, const Text *text, Arena *arena) {
    Span *spans = ARENA_ARRAY(arena, Span, matches->hits.count);
    size_t count = 0;
    for (size_t i = 0; i < matches->hits.count; i++) {
        const SlotHit *hit = &matches->hits.items[i];
        const Range origin = text_origin_of_bytes(text, hit->bytes);
        if (hit->wins)
            spans[count++] = (Span){dict_key(&rules->slots, hit->label), origin.start, origin.end, false};
    }
    memory_sort(spans, count, sizeof *spans, span_compare);

    /* One character, such as a ligature, can become several, and so belong to two matches. */
    int kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || spans[i].start >= spans[kept - 1].end)
            spans[kept++] = spans[i];
    return (Labels){matches->intent != NONE ? dict_key(&rules->intents, matches->intent) : STR(""), spans,
                    kept};
}

static bool contains(const IntVector *values, int value) {
    for (size_t i = 0; i < values->count; i++)
        if (values->items[i] == value)
            return true;
    return false;
}

static SearchResult try_rule(Matcher *matcher, const RuleSet *rules, int rule, const Text *text) {
    if (rules->rules.items[rule].kind == RULE_SHAPE)
        return matcher_run_shape(matcher, rule, text);
    const Matches *matches = matcher_run(matcher, text);
    return contains(&matches->gave_up, rule) ? SEARCH_GAVE_UP
           : contains(&matches->fired, rule) ? SEARCH_MATCH
                                             : SEARCH_NO_MATCH;
}

int ruleset_run_tests(const RuleSet *rules, Buffer *report) {
    Matcher *matcher = matcher_create(rules);
    Text text = {0};
    int failures = 0;
    for (size_t i = 0; i < rules->tests.count; i++) {
        const RuleTest *test = &rules->tests.items[i];
        text_set(&text, test->text);
        const SearchResult result = try_rule(matcher, rules, test->rule, &text);
        const bool gave_up = result == SEARCH_GAVE_UP;
        if (!gave_up && (result == SEARCH_MATCH) == test->should_match)
            continue;
        const char *outcome = gave_up              ? "gives up on"
                              : test->should_match ? "should match, but does not:"
                                                   : "should not match, but does:";
        buffer_printf(report, "%s:%d: the rule on line %d %s %.*s\n", rules->path, test->line,
                      rules->rules.items[test->rule].line, outcome, STR_ARGS(test->text));
        failures++;
    }
    text_free(&text);
    matcher_destroy(matcher);
    return failures;
}
