/* Where a command's output goes, and what it may not replace. */
#ifndef RETAG_CLI_OUTPUT_H
#define RETAG_CLI_OUTPUT_H

#include "config/arguments.h"

extern const Option OPTION_OUTPUT;

bool print_output(Str text, Error *error);                   /* to standard output */
bool write_output(const char *path, Str text, Error *error); /* the same if `path` is NULL */

/* Fails if the file that `output` names is one that any other path of the command names too. */
bool options_protect_inputs(const Arguments *arguments, const Option *output, Error *error);
bool options_protect_file(const char *output, const char *input, Error *error);

#endif
