/* Parses the parts of a pattern that stand for single characters: literals and escapes. */
#ifndef RETAG_RULES_ATOMS_H
#define RETAG_RULES_ATOMS_H

#include "rules/parser.h"

/* Each returns NULL after a failure. */
Node *parse_literal(Parser *parser);
Node *parse_escape(Parser *parser);

/* After a backslash: the character that the escape stands for, or NONE if it means something else. */
int32_t parse_escaped_code(Parser *parser);
int32_t parse_digits(Parser *parser, int base, int most);

/* Moves past the letter of an escape such as \d, and past the property of \p{Lu} or \pL. */
void parse_set_escape(Parser *parser);

/* What normal text has in place of the character. */
Str parser_normal_form(Parser *parser, int32_t code);

#endif
