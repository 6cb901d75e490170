/* Most rules are only words, lists, choices and gaps. PCRE2 can learn of a list's entries only by a callout
 * for each guess, which is most of its time on them. So on short ASCII text such a pattern is followed
 * directly, in PCRE2's order and with its results. Every other pattern and text is PCRE2's. */
#ifndef RETAG_RULES_DIRECT_H
#define RETAG_RULES_DIRECT_H

#include "rules/tree.h"

enum { DIRECT_MOVE_LIMIT = 512, DIRECT_TEXT_LIMIT = 1024 };

/* A place in a text has a symbol: the character there, or 0 at the end, plus AFTER_WORD if a letter, digit or
 * underscore comes before. So a set of symbols can stand for \b and $ too. */
enum { AFTER_WORD = 128 };

typedef struct {
    uint64_t bits[4];
} SymbolSet;

static inline bool symbol_set_has(const SymbolSet *set, unsigned symbol) {
    return set->bits[symbol / 64] >> symbol % 64 & 1;
}

typedef enum {
    MOVE_LETTERS, /* letters, mask; number: how many */
    MOVE_FORK,    /* other: the way to try after `next` */
    MOVE_LIST,    /* number: the list */
    MOVE_RUN,     /* characters, least, most; flag: lazy; other: a look that holds before each, or NONE */
    MOVE_LOOK,    /* other: what is looked for; flag: negated */
    MOVE_BACK,    /* number: by how many characters; with 0 it only carries a mark */
    MOVE_START,
    MOVE_DONE,
} MoveKind;

/* Moves form no circle. */
typedef struct {
    SymbolSet first; /* it fails at any other */
    union {
        uint64_t characters[2];
        struct {
            uint64_t letters, mask;
        };
    };
    int number;
    int16_t mark; /* the end of a capture that lies here, as in PCRE2's vector; or 0 */
    int16_t next, other, least, most;
    uint8_t kind;
    bool flag;
} Move;

/* The entry comes first. NULL if the pattern is not of this kind. The caller frees them. */
Move *direct_build(const Syntax *syntax);

/* For a text that is ASCII, and no longer than DIRECT_TEXT_LIMIT. */
void direct_find_symbols(unsigned char *symbols, const Text *text);

typedef enum { DIRECT_NO_MATCH, DIRECT_MATCH, DIRECT_TOO_SLOW } DirectResult;

typedef struct {
    const Text *text;
    const unsigned char *symbols;
    const ListHits *lists;
    const IntVector *places; /* ascending: the only ones where a match can start; or NULL */
    Range starts;            /* the first and the last byte to try */
    size_t *ends;            /* PCRE2's vector, which a match sets; a capture that took no part is empty */
    int end_count;
} DirectSearch;

DirectResult direct_search(const Move *moves, const DirectSearch *search);

#endif
