/* Word lists. All lists share one trie over tokens, which is walked once a row. */
#ifndef RETAG_RULES_LISTS_H
#define RETAG_RULES_LISTS_H

#include "rules/rules.h"

enum { LIST_ENTRY_LIMIT = 1000 }; /* code points */

typedef struct {
    int longest, most_tokens; /* of an entry; the first in code points */
    bool open_start;          /* some entry starts with neither letter nor digit */
    bool open_end;
} ListShape;

Lists *lists_create(void);
void lists_destroy(Lists *lists);
int lists_declare(Lists *lists, Str name);    /* its id */
int lists_find(const Lists *lists, Str name); /* or NONE */
const Dict *lists_names(const Lists *lists);
ListShape lists_shape(const Lists *lists, int list);
bool lists_add_entry(Lists *lists, int list, Str entry, Error *error);

typedef struct {
    int list;
    Range bytes;    /* in Text.normal */
    bool same_case; /* as the entry is written */
} ListHit;

/* The trie's node for an entry's first word, or NONE. */
typedef struct {
    WordNumber word;
    int node;
} ListRoot;

/* The entries found in one text, in order of their start and then of their end. All zeros is empty. */
typedef struct {
    VECTOR(ListHit) hits;
    IntVector longest; /* for each byte of the text, 1 + the last hit that starts there, or 0 */
    IntVector last;    /* for each list, the byte at which its last hit starts, or NONE */
    ListRoot *roots;   /* by word_place */
    Buffer key;
} ListHits;

/* `found` is always given the same lists, and numbers from the same lexicon. */
void lists_scan(const Lists *lists, const Text *text, const WordNumber *numbers, ListHits *found);
void list_hits_free(ListHits *found);

/* Whether an entry of `list` covers `bytes`; with bytes.end NONE, whether one starts there. */
bool list_hits_contain(const ListHits *found, int list, Range bytes, bool match_case);

#endif
