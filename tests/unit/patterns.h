/* Random patterns over all of PCRE2's syntax, and texts for them. */
#ifndef RETAG_TESTS_PATTERNS_H
#define RETAG_TESTS_PATTERNS_H

#include "base/random.h"
#include "text/text.h"

/* The lists and definitions that the patterns call, as lines of a rule file. */
extern const char PATTERN_PRELUDE[];

/* One pattern in two spellings: for a rule, and for plain PCRE2 with every call written out. */
typedef struct {
    Random random;
    Buffer ours, plain;
    bool everyday; /* only words, lists, choices, gaps and the like */
    bool behind;   /* within a look-behind, where a list cannot be called */
} PatternMaker;

/* Many are not valid. */
void pattern_make(PatternMaker *maker);
void pattern_make_text(Random *random, Text *text);

#endif
