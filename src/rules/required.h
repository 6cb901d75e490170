/* What a text must contain for a pattern to have any chance of matching it. */
#ifndef RETAG_RULES_REQUIRED_H
#define RETAG_RULES_REQUIRED_H

#include "rules/syntax.h"

/* An atom is a string. Most are folded text with MARK_BOUNDARY at each word boundary; the others
 * start with a mark, which normal text never contains. */
enum {
    MARK_BOUNDARY = 1,
    MARK_DIGIT = 2, /* any digit */
    MARK_LIST = 3,  /* then the list's id in decimal: any of its entries */
};

/* At least one of the atoms occurs. */
typedef struct {
    const Str *atoms;
    int count;
    int strength; /* of its weakest atom; a stronger clause holds for fewer texts */
} Clause;

enum { CLAUSE_LIMIT = 6 };

/* All of the clauses hold, strongest first. With none, the pattern can match any text. */
typedef struct {
    Clause clauses[CLAUSE_LIMIT];
    int count;
} Required;

/* With the first, an ASCII string is cut at the tokens' edges, so that a word always has the same atoms.
 * Whole strings hold for fewer texts. */
typedef enum { ATOMS_IN_TOKENS, ATOMS_WHOLE } AtomExtent;

Required required_derive(const Syntax *syntax, AtomExtent extent, Arena *arena);

#endif
