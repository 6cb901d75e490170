/* Rule files, and matching them against text. docs/rules.md defines the language. */
#ifndef RETAG_RULES_RULES_H
#define RETAG_RULES_RULES_H

#include "base/dict.h"
#include "base/span.h"
#include "text/text.h"

typedef enum { RULE_INTENT, RULE_SLOT } RuleKind;

typedef struct Pattern Pattern;
typedef struct Lists Lists;
typedef struct Prefilter Prefilter;

typedef struct {
    RuleKind kind;
    int intent;   /* in RuleSet.intents; NONE for a slot rule */
    bool against; /* evidence against its intent, not for it */
    bool muted;   /* matchers pass over it, as if its line were not there */
    int line;
    Str name;   /* its [name=...], or else file and line */
    Str source; /* its line, as written */
    Pattern *pattern;
} Rule;

typedef struct {
    int rule, line;
    bool should_match;
    Str text;
} RuleTest;

/* Everything that a rule set is built from, so that a model can carry it: the rule file under its
 * bare name, then each list file under the name that the rule file gives it. */
typedef struct {
    StrVector names, contents;
} RuleFiles;

typedef struct {
    const char *path; /* for messages */
    RuleFiles files;
    VECTOR(Rule) rules; /* in file order, which is their priority */
    VECTOR(RuleTest) tests;
    Dict intents, slots;                /* the labels that rules name */
    IntVector intent_lines, slot_lines; /* where each is first named */
    int default_intent;                 /* or NONE */
    Lists *lists;
    Prefilter *prefilter;
    Arena arena;
} RuleSet;

/* Both return NULL on failure. A NULL path, or no files, gives the empty rule set. */
RuleSet *ruleset_load(const char *path, Error *error);
RuleSet *ruleset_restore(const RuleFiles *files, Error *error);
void ruleset_destroy(RuleSet *rules);
uint64_t ruleset_hash(const RuleSet *rules); /* of its files */

typedef struct {
    int rule;
    Range bytes; /* in Text.normal */
} Clue;

typedef struct {
    int rule;
    int label;          /* in RuleSet.slots */
    Range bytes, match; /* in Text.normal: the group, and the whole match around it */
    bool wins;          /* no earlier winner overlaps it */
} SlotHit;

/* What the rules found in one text, each part in rule order. */
typedef struct {
    IntVector fired;
    IntVector gave_up; /* rules that ran out of their work budget */
    VECTOR(Clue) clues;
    VECTOR(SlotHit) hits;
    int intent; /* the rules' own answer, in RuleSet.intents, or NONE */
} Matches;

/* The working memory for matching one rule set, which must outlive it. */
typedef struct Matcher Matcher;

Matcher *matcher_create(const RuleSet *rules);
void matcher_destroy(Matcher *matcher);

/* From now on, adds each rule's matching time to seconds[rule]. */
void matcher_time_rules(Matcher *matcher, double *seconds);

/* The result is valid until the matcher's next use. */
const Matches *matcher_run(Matcher *matcher, const Text *text);

/* The labels that the rules give with no model. Spans are allocated in `arena`. */
Labels matches_labels(const Matches *matches, const RuleSet *rules, const Text *text, Arena *arena);

/* Runs the yes: and no: lines, appends a line to `report` for each failure, and counts those. */
int ruleset_run_tests(const RuleSet *rules, Buffer *report);

#endif
