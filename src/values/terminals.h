/* The terminals of the forms: each reads a word or a small number into one field. */
#ifndef RETAG_VALUES_TERMINALS_H
#define RETAG_VALUES_TERMINALS_H

#include "values/when.h"
#include "values/words.h"

typedef struct {
    const char *name;
    WhenField field;
    int least, most;
    bool (*take)(PhraseCursor *cursor, int64_t *value); /* it may move the cursor even if it fails */
    WordClass kind;                                     /* what is taken, where there is no `take` */
    bool divisible; /* it may end inside a number, as the day does in "may twenty two thousand nine" */
} FormTerminal;

const FormTerminal *terminal_find(Str name); /* or NULL */

/* The classes that its first word can be of. */
uint32_t terminal_starts(const FormTerminal *terminal);

/* The cursor moves past whatever can be read, even if that is out of range and so fails. */
bool terminal_take(const FormTerminal *terminal, PhraseCursor *cursor, int *value);

#endif
