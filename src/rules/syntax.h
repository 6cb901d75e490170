/* Parses a pattern into a tree. */
#ifndef RETAG_RULES_SYNTAX_H
#define RETAG_RULES_SYNTAX_H

#include "rules/tree.h"

/* Nodes live in `arena`; the caller frees syntax->captures, also after a failure. */
bool syntax_parse(Syntax *syntax, Str pattern, const Definitions *definitions, Arena *arena, Error *error);

#endif
