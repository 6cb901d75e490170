/* The rule file that a result carries, as entries to compare. */
#ifndef RETAG_INSPECT_DIFF_BOOK_H
#define RETAG_INSPECT_DIFF_BOOK_H

#include "inspect/diff_pairs.h"
#include "rules/conditions.h"
#include "rules/statement.h"

typedef struct {
    Str name, source;
    Statement statement;
    uint64_t meaning;
    int partner; /* on the other side, or NONE */
    int change;  /* or NONE */
    int relies;  /* the change to its speaker's names, or to the cue that it comes after; or NONE */
    ConditionVector conditions; /* of a flag */
} RuleEntry;

/* The rules, followed by the statements that hold for every row, such as `default`. */
typedef struct {
    VECTOR(RuleEntry) entries;
    size_t rules;
    Dict definitions, cues;
    VECTOR(uint64_t) meanings; /* by definition: a hash of it and of all that it calls */
} RuleBook;

void rule_book_read(RuleBook *book, const ResultHeader *header, Arena *arena);
void rule_book_free(RuleBook *book);
/* The first list or definition that `source` calls and whose meaning differs; or empty. */
Str rule_books_changed_call(const RuleBook books[SIDES], Str source);

bool names_include(Str list, Str name); /* the list is written `a | "b" | c` */
bool statement_names_speaker(const Statement *statement, Str speaker);

#endif
