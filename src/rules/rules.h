/* Rule files, and matching them against text. docs/rules.md and docs/call-rules.md define the language. */
#ifndef RETAG_RULES_RULES_H
#define RETAG_RULES_RULES_H

#include "base/span.h"
#include "text/lexicon.h"

typedef enum { RULE_INTENT, RULE_SLOT, RULE_SHAPE, RULE_CUE } RuleKind;

/* The first two are evidence that the network weighs; the others bind, and the network never sees them. */
typedef enum { FORCE_FOR, FORCE_AGAINST, FORCE_HARD, FORCE_VETO } Force;

static inline bool force_binds(Force force) {
    return force >= FORCE_HARD;
}

static inline Str force_name(Force force) {
    static const char *const NAMES[] = {"for", "against", "hard", "veto"};
    return str_from(NAMES[force]);
}

typedef struct Pattern Pattern;
typedef struct Lists Lists;
typedef struct Values Values;
typedef struct Prefilter Prefilter;
typedef struct Condition Condition;

typedef struct {
    RuleKind kind;
    Force force; /* a shape's is FORCE_VETO */
    int intent;  /* in RuleSet.intents; NONE for the other kinds */
    Str shaped;  /* a shape's slot label */
    int cue;     /* in RuleSet.cues; NONE for the other kinds */
    int party;   /* [speaker=...], in RuleSet.speakers; or NONE */
    int after;   /* [after=...], in RuleSet.cues; or NONE */
    bool muted;  /* matchers pass over it, as if its line were not there */
    int line;
    Str name;   /* its [name=...], or else file and line */
    Str source; /* its line, as written */
    Pattern *pattern;
} Rule;

/* Such a rule never holds of a lone text. */
static inline bool rule_needs_call(const Rule *rule) {
    return rule->party != NONE || rule->after != NONE;
}

/* One of a flag's alternatives. */
typedef struct {
    int flag; /* in RuleSet.flags */
    int line;
    Str source;
    const Condition *conditions; /* all must hold */
    int condition_count;
} FlagLine;

typedef enum { MENTION_INTENT, MENTION_SLOT, MENTION_FILLER } MentionKind;

/* A label that a flag or `filler` names, and that something else must give. */
typedef struct {
    MentionKind kind;
    Str label;
    int line, column;
} Mention;

typedef struct {
    int rule, flag; /* what is tested; the other is NONE */
    int line;
    bool should_match;
    bool is_call; /* `text` is for script_parse */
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
    IntVector shapes;   /* those among them */
    VECTOR(RuleTest) tests;
    Dict intents, slots;                /* the labels that rules name */
    IntVector intent_lines, slot_lines; /* where each is first named */
    int default_intent;                 /* or NONE */
    Dict cues, flags, fillers;
    Dict speakers;               /* folded: every name in a `speaker` line or a [speaker=...] */
    IntVector parties;           /* by speaker: its party's own name, in `speakers` */
    VECTOR(FlagLine) flag_lines; /* by flag, then in file order */
    VECTOR(Mention) mentions;
    Lists *lists;
    Values *values;
    Prefilter *prefilter;
    Arena arena;
} RuleSet;

/* Both return NULL on failure. A NULL path, or no files, gives the empty rule set. */
RuleSet *ruleset_load(const char *path, Error *error);
RuleSet *ruleset_restore(const RuleFiles *files, Error *error);

/* Of a rule file that is only in memory, and names no other. `name` is for messages. */
static inline RuleSet *ruleset_from_text(Str name, Str text, Error *error) {
    return ruleset_restore(&(RuleFiles){{&name, 1, 1}, {&text, 1, 1}}, error);
}
void ruleset_destroy(RuleSet *rules);
uint64_t ruleset_hash(const RuleSet *rules); /* of its files */

/* Adds the intents and the slot labels that rules of this force name. A default counts as FORCE_FOR. */
void ruleset_list_labels(const RuleSet *rules, Force force, Dict *intents, Dict *slots);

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
    const WordNumber *words; /* of the tokens, from the matcher's own lexicon */
    IntVector fired;
    IntVector gave_up; /* rules that ran out of their work budget */
    VECTOR(Clue) clues;
    VECTOR(SlotHit) hits, binding_hits; /* of plain rules; of hard rules and vetoes */
    int intent;                         /* the plain rules' answer, in RuleSet.intents, or NONE */
    int decider;                        /* the rule that gave it; NONE for the default */
    bool binds;                         /* a hard rule or a veto fired */
} Matches;

/* The working memory for matching one rule set, which must outlive it. */
typedef struct Matcher Matcher;

Matcher *matcher_create(const RuleSet *rules);
void matcher_destroy(Matcher *matcher);

/* From now on, adds each rule's matching time to seconds[rule]. */
void matcher_time_rules(Matcher *matcher, double *seconds);

/* The caller will not read Matches.words, so an empty rule set need not keep a lexicon. */
void matcher_forgo_words(Matcher *matcher);

/* Matches a lone text; rules/calls.h matches a turn. The result is valid until the matcher's next use. */
const Matches *matcher_run(Matcher *matcher, const Text *text);

typedef enum { SEARCH_NO_MATCH, SEARCH_MATCH, SEARCH_GAVE_UP } SearchResult;

/* Whether the whole text has that shape. */
SearchResult matcher_run_shape(Matcher *matcher, int rule, const Text *text);

/* Marks the range as taken, unless any of it already is. */
bool range_claim(bool *taken, Range range);

/* The labels that the plain rules give with no model. Spans are allocated in `arena`. */
Labels matches_labels(const Matches *matches, const RuleSet *rules, const Text *text, Arena *arena);

/* Runs the yes: and no: lines, appends a line to `report` for each failure, and counts those. */
int ruleset_run_tests(const RuleSet *rules, Buffer *report);

#endif
