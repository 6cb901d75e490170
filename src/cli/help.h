#ifndef RETAG_CLI_HELP_H
#define RETAG_CLI_HELP_H

#include "cli/command.h"

/* Appends one command's help, or with NULL the overview. */
void help_write(Buffer *help, const Command *command);

/* These append the same, for all commands, in roff and as a bash script. */
void help_write_man_page(Buffer *out);
void help_write_completion(Buffer *out);

#endif
