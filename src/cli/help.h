#ifndef RETAG_CLI_HELP_H
#define RETAG_CLI_HELP_H

#include "cli/command.h"

/* Appends one command's help, or with NULL the overview. */
void help_write(Buffer *help, const Command *command);

#endif
