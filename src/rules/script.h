/* A call written on one line: `agent: and your zip code? // customer@12-15: 10027`. */
#ifndef RETAG_RULES_SCRIPT_H
#define RETAG_RULES_SCRIPT_H

#include "rules/rules.h"

typedef struct {
    Str speaker, text; /* both point into the line, and may be empty */
    double start, end; /* seconds, or NaN */
} ScriptTurn;

/* All zeros is empty. */
typedef struct {
    VECTOR(ScriptTurn) turns;
    const char *fault; /* after a failure, where in the line */
} Script;

/* Replaces the turns with those of `line`: at least one. What precedes a turn's first colon is its speaker if
 * `rules` names it, or if it is one word or in quotes and a space follows the colon. Only a bad time fails.
 */
bool script_parse(Script *script, Str line, const RuleSet *rules, Error *error);
void script_free(Script *script);

#endif
