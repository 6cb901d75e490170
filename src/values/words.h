/* A text's tokens as the grammar sees them, each looked up once. */
#ifndef RETAG_VALUES_WORDS_H
#define RETAG_VALUES_WORDS_H

#include "text/text.h"
#include "values/glossary.h"

typedef struct {
    Str key;               /* folded; the digits alone for 23rd */
    int id;                /* in the glossary, or NONE */
    uint32_t classes;      /* a bit for each WordClass */
    const int8_t *values;  /* by class */
    Range tokens;          /* those that it lies in */
    bool attached;         /* no space comes before it */
    bool continues_token;  /* as "pm" does in 3pm */
    bool continues_number; /* as "nine" does in "forty nine"; phrases.c works it out */
} PhraseWord;

/* Reused from text to text; all zeros is empty. The words borrow from the text. */
typedef struct {
    Glossary glossary;
    VECTOR(PhraseWord) list;
} Words;

/* Parts letters from digits, joins names of several tokens, and leaves out fillers with their commas. */
void words_set(Words *words, const Text *text);
void words_set_verbatim(Words *words, const Text *text); /* one word for each token */
void words_free(Words *words);

/* Whether a token's key is of one of the classes, or holds a digit. */
bool word_may_be(Words *words, Str key, uint32_t classes);

/* How a run of number words is taken. */
typedef enum {
    HEAR_DIGITS,   /* "eight hundred five five five" is 800, 5, 5, 5 */
    HEAR_AMOUNT,   /* "two hundred five ninety" is 205, 90 */
    HEAR_VERBATIM, /* as digits, but only words, and only the scales from hundred to billion */
} Hearing;

/* The words from `at` up to `end`. Copied to look ahead. */
typedef struct {
    const PhraseWord *at, *end;
    Hearing hearing;
    bool ordinal; /* the last word was one, so the number is over */
} PhraseCursor;

static inline PhraseCursor words_cursor(const Words *words, int start, Hearing hearing) {
    return (PhraseCursor){words->list.items + start, words->list.items + words->list.count, hearing, false};
}

static inline bool word_is(const PhraseWord *word, WordClass kind) {
    return (word->classes & WORD_MASK(kind)) != 0;
}

static inline bool word_comes(const PhraseCursor *cursor, WordClass kind) {
    return cursor->at < cursor->end && word_is(cursor->at, kind);
}

static inline bool word_comes_attached(const PhraseCursor *cursor) {
    return cursor->at < cursor->end && cursor->at->attached;
}

/* Each moves on only if it succeeds. `value` may be NULL; bars divide `spellings`. */
bool word_take_class(PhraseCursor *cursor, WordClass kind, int *value);
bool word_take(PhraseCursor *cursor, const char *spellings);

#endif
