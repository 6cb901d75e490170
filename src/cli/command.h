/* The commands. Each is one file that defines a Command; command.c lists them. */
#ifndef RETAG_CLI_COMMAND_H
#define RETAG_CLI_COMMAND_H

#include "config/arguments.h"
#include "par/par.h"

typedef struct {
    Signature signature;
    const char *summary, *example;
    bool collective; /* every rank runs it, and all return the same; otherwise rank 0 runs it alone */
    /* Fails with STATUS_PARTIAL if it did its work, but not on all of the input. */
    bool (*run)(const Arguments *arguments, const Par *par, Error *error);
    void (*write_more_help)(Buffer *help);             /* may be NULL */
    void (*before_launch)(const Arguments *arguments); /* before --ranks starts mpirun; may be NULL */
} Command;

#define OPTIONS(...)          \
    (const Option *const[]) { \
        __VA_ARGS__, NULL     \
    }

extern const Command COMMAND_PEEK, COMMAND_TRAIN, COMMAND_ANNOTATE, COMMAND_EVAL, COMMAND_EXPLAIN,
    COMMAND_QUEUE, COMMAND_DISCOVER, COMMAND_EXPORT, COMMAND_DIFF, COMMAND_REPORT, COMMAND_PUBLISH,
    COMMAND_INFO, COMMAND_VERIFY, COMMAND_RULES_TEST, COMMAND_RULES_STATS, COMMAND_RULES_GREP,
    COMMAND_RULES_SUGGEST, COMMAND_RULES_IMPORT, COMMAND_RUN, COMMAND_SWEEP;

extern const Command *const COMMANDS[]; /* ends with NULL */

const Command *command_find(Str name, Error *error); /* NULL on failure */

/* Collective, whether or not the command is. */
bool command_run(const Command *command, const Arguments *arguments, const Par *par, Error *error);

#endif
