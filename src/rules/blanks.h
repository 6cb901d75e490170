/* Blanks are escapes such as \n and \t, for characters that normal text never holds. As in PCRE2 they
 * match nothing there, so [^\n]+ and .+?(?:\n|$) run to the end of the row. But where that would leave a
 * whole branch of the pattern unable to match, as in name:\t\w+, they stand for what the text has instead. */
#ifndef RETAG_RULES_BLANKS_H
#define RETAG_RULES_BLANKS_H

#include "rules/tree.h"

/* Puts stand-ins where they are needed, then makes each run of spaces one. `root` is a choice. */
void blanks_settle(Node *root);

#endif
