/* A pattern compiled for PCRE2, and running it. */
#ifndef RETAG_RULES_PATTERN_H
#define RETAG_RULES_PATTERN_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "rules/shortcuts.h"

typedef struct {
    pcre2_code *code;
    enum { JIT_UNTRIED, JIT_READY, JIT_UNAVAILABLE } jit; /* compiled at first use */
} Program;

/* A group of the rule's own pattern. */
typedef struct {
    int capture;
    int label; /* in RuleSet.slots, or NONE for an unnamed group */
} PatternGroup;

struct Pattern {
    Program narrow; /* quicker, for ASCII text; has no code if the pattern needs Unicode */
    Program wide;
    Shortcuts shortcuts;
    int capture_count;
    VECTOR(PatternGroup) groups;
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
    const Text *text;
    const ListHits *lists;
    int captured; /* one past the last capture that the last match set */
} Search;

void search_init(Search *search, int capture_count);
void search_free(Search *search);
void search_set_text(Search *search, const Text *text, const ListHits *lists);
SearchResult search_run(Search *search, Pattern *pattern, size_t start);

/* After a match: capture 0 is all of it. A group that took no part is empty. */
Range search_capture(const Search *search, int capture);

/* Callouts are strings: one of these letters, and for a list its id. */
enum {
    CALLOUT_BOUNDARY = 'b',
    CALLOUT_NO_BOUNDARY = 'B',
    CALLOUT_LIST_START = 's',
    CALLOUT_LIST_END = 'e',
    CALLOUT_LIST_END_CASED = 'E',
};

#endif
