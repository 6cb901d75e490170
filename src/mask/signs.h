/* What English words say about the numbers and words near them. */
#ifndef RETAG_MASK_SIGNS_H
#define RETAG_MASK_SIGNS_H

#include "values/words.h"

enum {
    SIGN_SECRET = 1 << 0,      /* pin: names a secret number */
    SIGN_HOLDER = 1 << 1,      /* account: has such a number, and amounts and dates too */
    SIGN_GENERIC = 1 << 2,     /* number: the word before it says of what */
    SIGN_BIRTH = 1 << 3,       /* names a secret date */
    SIGN_PHRASE = 1 << 4,      /* password: names a secret word */
    SIGN_EMAIL = 1 << 5,       /* names an address */
    SIGN_SPELL = 1 << 6,       /* letters are likely to follow */
    SIGN_QUANTITY = 1 << 7,    /* budget, when: asks for a number that is no secret */
    SIGN_ASK = 1 << 8,         /* makes a request of its turn */
    SIGN_MEASURE = 1 << 9,     /* owe, since: comes before such a number */
    SIGN_LABEL = 1 << 10,      /* flight: likewise, even with "number" after it */
    SIGN_PLACE = 1 << 11,      /* at: more often comes before one than before a secret */
    SIGN_UNIT = 1 << 12,       /* comes after one */
    SIGN_GAP = 1 << 13,        /* may stand inside a number */
    SIGN_LINK = 1 << 14,       /* may stand between the pieces of one */
    SIGN_BE = 1 << 15,         /* joins a name to its value */
    SIGN_HOMOPHONE = 1 << 16,  /* sounds like a digit */
    SIGN_STOP = 1 << 17,       /* ends a clause */
    SIGN_DETERMINER = 1 << 18, /* the */
    SIGN_JOINER = 1 << 19,     /* dot: stands inside a mailbox's name */
    SIGN_UPKEEP = 1 << 20,     /* reset: a password is talked about, and not asked for */
    SIGN_COMMON = 1 << 21,     /* any other word that gives nobody away */
    SIGN_LETTER = 1 << 22,     /* b, bravo */
    SIGN_SCRAP = 1 << 23,      /* a, DP: letters, if there are others around it */
    SIGN_NUMERAL = 1 << 24,    /* has a digit */
    SIGN_WORD = 1 << 25,       /* is no punctuation */
};

enum { SIGNS_ORDINARY = SIGN_LETTER - 1 };

/* Reused from text to text; all zeros is empty. */
typedef struct {
    const Text *text;
    Words words;            /* one for each token */
    VECTOR(uint32_t) known; /* by id in the glossary */
    VECTOR(uint32_t) list;  /* by token */
    uint32_t any;           /* those of all tokens together */
} Signs;

void signs_set(Signs *signs, const Text *text);
void signs_free(Signs *signs);

uint32_t signs_of_word(const Signs *signs, Str folded); /* after the first signs_set */

static inline int signs_length(const Signs *signs) {
    return (int)signs->list.count;
}

/* These take any token, and beyond the text find nothing. */
static inline bool signs_at(const Signs *signs, int token, uint32_t wanted) {
    return (size_t)token < signs->list.count && (signs->list.items[token] & wanted) != 0;
}

static inline bool signs_class_at(const Signs *signs, int token, uint32_t classes) {
    return (size_t)token < signs->list.count && (signs->words.list.items[token].classes & classes) != 0;
}

static inline bool signs_attached(const Signs *signs, int token) {
    return (size_t)token < signs->list.count && signs->words.list.items[token].attached;
}

static inline Str signs_key(const Signs *signs, int token) {
    return (size_t)token < signs->list.count ? signs->words.list.items[token].key : STR("");
}

/* A word that the tables do not know, and so perhaps a name. */
static inline bool signs_unknown(const Signs *signs, int token) {
    return signs_at(signs, token, SIGN_WORD) && !signs_at(signs, token, SIGNS_ORDINARY);
}

bool signs_among(const Signs *signs, int token, const char *spellings);           /* bars divide them */
bool signs_near(const Signs *signs, int token, int reach, const char *spellings); /* on either side */

#endif
