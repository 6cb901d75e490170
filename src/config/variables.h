/* The ${NAME}s of a job file. Their values come from the command line, then the environment, then the
 * built-ins. */
#ifndef RETAG_CONFIG_VARIABLES_H
#define RETAG_CONFIG_VARIABLES_H

#include "base/dict.h"

/* All zeros is empty. */
typedef struct {
    StrVector given, built_in; /* NAME=VALUE; a name may come again */
    Dict named, used;          /* the names that the file has, and those that were put in somewhere */
    Arena arena;
} Variables;

typedef struct {
    Str text;
    bool from_outside; /* it starts with what the user's command line or environment gave, or with a path */
} Expansion;

typedef VECTOR(Expansion) Expansions;

void variables_define(Variables *variables, const char *name, Str value);

/* Notes the names in a part of the file, whether or not that will be expanded. */
void variables_note(Variables *variables, Str text);
void variables_ignore(Variables *variables, Str name); /* lets it be given, to no effect */

/* Appends the one value of a text with ${NAME} and ${NAME:-fallback} in it, or every value of a text that is
 * just ${NAME...}. What is put in stays text: it is neither split nor expanded. */
bool variables_expand(Variables *variables, Str text, Expansions *values, Error *error);

/* Of those given: fails if the file does not name one, or if `lenient` warns; and warns of each that it names
 * and that was never put in. */
bool variables_check(const Variables *variables, const char *path, bool lenient, Error *error);
void variables_warn_of_unused(const Variables *variables, const char *path);

void variables_free(Variables *variables);

#endif
