/* An Aho-Corasick automaton: finds every occurrence of many strings in one pass. */
#ifndef RETAG_RULES_AUTOMATON_H
#define RETAG_RULES_AUTOMATON_H

#include "base/dict.h"

typedef struct {
    uint8_t classes[256];        /* bytes that no string contains share class 0 */
    size_t class_count, longest; /* of the strings, in bytes */
    IntVector next;   /* [state][class]: twice the place of the next state's row, plus 1 if that has output */
    IntVector string; /* by state: the string that ends there, or NONE */
    IntVector output; /* by state: it or its longest suffix at which a string ends, or 0 */
    IntVector shorter; /* by state: the same, the state itself aside */
} Automaton;

/* `strings` holds valid UTF-8, possibly cut short, so there are fewer than 256 classes. */
void automaton_build(Automaton *automaton, const Dict *strings);
void automaton_free(Automaton *automaton);

/* Sets `ends` to the `output` of each state on the way through the text, zeros aside: in any order. */
void automaton_scan(const Automaton *automaton, Str text, IntVector *ends);

#endif
