/* A token is looked up once, and is a number from then on. Whatever is worked out from a word alone is kept
 * under that number.
 *
 * A lexicon is bounded, and starts afresh when full. A number is never given to a second word, so forgetting
 * needs no safe moment and no notice: a forgotten word comes back under a new number, and is worked out
 * again. */
#ifndef RETAG_TEXT_LEXICON_H
#define RETAG_TEXT_LEXICON_H

#include "base/dict.h"
#include "text/text.h"

typedef uint64_t WordNumber;

enum {
    WORD_EDGE = 0, /* the number of the empty word beyond each end of a text */
    LEXICON_WORDS = 1 << 15,
    LEXICON_WORD_BYTES = 64, /* a longer word is not kept, and gets a new number each time */
};

typedef struct RecentWord RecentWord;

/* All zeros is empty. */
typedef struct {
    Dict words;
    WordNumber forgotten, overlong; /* counts of words */
    RecentWord *recent;
    VECTOR(WordNumber) numbers;
} Lexicon;

WordNumber lexicon_number(Lexicon *lexicon, Str word);

/* A number for each token. They are the lexicon's until its next text. */
const WordNumber *lexicon_read(Lexicon *lexicon, const Text *text);
void lexicon_free(Lexicon *lexicon);

static inline WordNumber word_number_at(const WordNumber *numbers, int length, int token) {
    return token >= 0 && token < length ? numbers[token] : WORD_EDGE;
}

/* Where a table of LEXICON_WORDS places keeps a word. Words that were met close in time lie close. */
static inline size_t word_place(WordNumber number) {
    return number % LEXICON_WORDS;
}

#endif
