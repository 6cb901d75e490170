/* An Aho-Corasick automaton: finds every occurrence of many strings in one pass. */
#ifndef RETAG_RULES_AUTOMATON_H
#define RETAG_RULES_AUTOMATON_H

#include "base/dict.h"

typedef struct {
    uint8_t classes[256]; /* bytes that no string contains share class 0 */
    size_t class_count;
    IntVector next;    /* [state][class] */
    IntVector string;  /* by state: the string that ends there, or NONE */
    IntVector output;  /* by state: it or its longest suffix at which a string ends, or 0 */
    IntVector shorter; /* by state: the same, the state itself aside */
} Automaton;

/* `strings` holds valid UTF-8, possibly cut short, so there are fewer than 256 classes. */
void automaton_build(Automaton *automaton, const Dict *strings);
void automaton_free(Automaton *automaton);

/* Sets `found` to the id of each string that occurs, as often as it does. */
void automaton_scan(const Automaton *automaton, Str text, IntVector *found);

#endif
