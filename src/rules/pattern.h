/* A pattern compiled for PCRE2, and running it. */
#ifndef RETAG_RULES_PATTERN_H
#define RETAG_RULES_PATTERN_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "rules/direct.h"
#include "rules/meter.h"
#include "rules/phrase_hits.h"
#include "rules/shortcuts.h"

typedef struct {
    pcre2_code *code;
    enum { JIT_UNTRIED, JIT_READY, JIT_UNAVAILABLE } jit; /* compiled at first use */
} Executable;

typedef struct {
    Executable plain;
    Executable metered; /* the same with a callout at each of `steps`; see program_metered */
    Buffer source;
    IntVector steps; /* the places in `source` that any backtracking must pass */
    uint32_t options;
} Program;

/* Compiles it at first use. NULL if the callouts make it too large for PCRE2. */
Executable *program_metered(Program *program);

/* A group of the rule's own pattern. */
typedef struct {
    int capture;
    int label; /* in RuleSet.slots, or NONE for an unnamed group */
} PatternGroup;

struct Pattern {
    Move *moves; /* for direct_search, or NULL */
    int capture_count;
    bool nests_repeats; /* it has a repeat inside an unbounded one */
    Shortcuts shortcuts;
    VECTOR(PatternGroup) groups;
    Program narrow; /* quicker, for ASCII text; has no code if the pattern needs Unicode */
    Program wide;
    int weight;        /* about the most steps that one pass over a text takes at a character */
    bool has_settings; /* such as (*NOTEMPTY), which PCRE2's short way into its JIT overlooks */
};

/* Returns NULL on failure, and sets syntax->error_offset. */
Pattern *pattern_compile(Syntax *syntax, const Definitions *definitions, Error *error);
void pattern_destroy(Pattern *pattern);

/* PCRE2's working memory, and the text that callouts look at. */
typedef struct {
    pcre2_match_data *data;
    PCRE2_SIZE *ends; /* within `data` */
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    size_t stack_bytes;
    uint32_t steps_a_start; /* before a search is metered; 0 meters it at once */
    const Pattern *metered; /* the pattern that `meter` is running for in this text, or NULL */
    Meter meter;
    const Text *text;
    const ListHits *lists;
    bool is_direct; /* the text is one for direct_search */
    unsigned char symbols[DIRECT_TEXT_LIMIT + 1];
    PhraseHits phrases;
    OpeningFinder openings;
    int captured; /* one past the last capture that the last match set */
} Search;

void search_init(Search *search, int capture_count);
void search_free(Search *search);
void search_set_text(Search *search, const Text *text, const ListHits *lists);
SearchResult search_run(Search *search, Pattern *pattern, size_t start);

/* After a match: capture 0 is all of it. A group that took no part is empty. */
static inline Range search_capture(const Search *search, int capture) {
    const PCRE2_SIZE *ends = search->ends + 2 * (size_t)capture;
    if (capture >= search->captured || ends[0] == PCRE2_UNSET)
        return (Range){0, 0};
    return (Range){(int)MIN(ends[0], ends[1]), (int)ends[1]};
}

/* A callout without a string is a step. The others have one of these letters, and a list's id or a phrase's
 * type. */
enum {
    CALLOUT_BOUNDARY = 'b',
    CALLOUT_NO_BOUNDARY = 'B',
    CALLOUT_LIST_START = 's',
    CALLOUT_LIST_END = 'e',
    CALLOUT_LIST_END_CASED = 'E',
    CALLOUT_PHRASE_START = 'p',
    CALLOUT_PHRASE_END = 'P',
};

#endif
