/* The parts are a rule file, a text to match, and the list file list.txt. */
#include "rules/rules.h"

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
        ruleset_run_tests(rules, &report);
    }
    ruleset_destroy(rules);
    VECTOR_FREE(report);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        VECTOR_FREE(parts[i]);
}
