/* Parses a class in square brackets, and normalises its members. */
#ifndef RETAG_RULES_CLASSES_H
#define RETAG_RULES_CLASSES_H

#include "rules/parser.h"

Node *parse_class(Parser *parser); /* NULL after a failure */

#endif
