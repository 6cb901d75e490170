/* Parses the parts of a pattern that neither match characters nor hold other parts. */
#ifndef RETAG_RULES_MODIFIERS_H
#define RETAG_RULES_MODIFIERS_H

#include "rules/parser.h"

/* Moves past what matches nothing: \Q and \E, comments, and the spaces of (?x). */
void parse_trivia(Parser *parser);

/* Moves past a quantifier, if one is next, but not past the ? or + after it. */
bool parse_quantifier(Parser *parser, int *least, int *most);

/* After "(?C". A callout does nothing unless a program asks for it, so it is not passed on. */
Node *parse_callout(Parser *parser, size_t start);

/* Moves past the likes of (*UCP) and (*LIMIT_MATCH=9): all that is in capitals, and no verb. */
Str parse_settings(Parser *parser);

#endif
