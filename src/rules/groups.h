/* Numbers a pattern's groups as PCRE2 will, once lists and definitions have added theirs, and restates
 * each reference in those numbers. What a reference then means is left to PCRE2. */
#ifndef RETAG_RULES_GROUPS_H
#define RETAG_RULES_GROUPS_H

#include "rules/parser.h"

/* Fills syntax->captures and the text of each reference, or fails the parse. */
void groups_resolve(Parser *parser);

#endif
