/* Parses the parts of a pattern that stand for characters: literals, escapes and classes. */
#ifndef RETAG_RULES_ATOMS_H
#define RETAG_RULES_ATOMS_H

#include "rules/parser.h"

/* Each returns NULL after a failure. */
Node *parse_literal(Parser *parser);
Node *parse_escape(Parser *parser);
Node *parse_class(Parser *parser);

#endif
