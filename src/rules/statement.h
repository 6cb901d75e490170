/* One line of a rule file, split into its parts. Every Str points into the line. */
#ifndef RETAG_RULES_STATEMENT_H
#define RETAG_RULES_STATEMENT_H

#include "rules/rules.h"

typedef enum {
    STATEMENT_LIST,
    STATEMENT_DEFINE,
    STATEMENT_INTENT,
    STATEMENT_SLOT,
    STATEMENT_SHAPE,
    STATEMENT_DEFAULT,
    STATEMENT_YES,
    STATEMENT_NO,
    STATEMENT_SPEAKER,
    STATEMENT_FILLER,
    STATEMENT_CUE,
    STATEMENT_FLAG,
    STATEMENT_TYPE,
} StatementKind;

typedef struct {
    StatementKind kind;
    Str line;
    int number;
    Str subject;              /* the name that it declares, an intent, or the slot label of a shape or type */
    Str name, speaker, after; /* from [name=...] and the like; empty without */
    Force force;
    bool from_file; /* `body` names a list file */
    Str body;
    const char *fault; /* after a failure, where in the line */
} Statement;

/* `line` is neither blank nor a comment. */
bool statement_parse(Statement *statement, Str line, int number, Error *error);

int statement_column(const Statement *statement, const char *place); /* in characters, from 1 */

#endif
