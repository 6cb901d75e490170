/* A token is looked up once, and is a number from then on. Whatever is worked out from a word alone is kept
 * under that number, in a WordCache.
 *
 * Both are bounded, and start afresh when full. A number is never given to a second word, so forgetting
 * needs no safe moment and no notice: a forgotten word comes back under a new number, and is worked out
 * again. */
#ifndef RETAG_MODEL_LEXICON_H
#define RETAG_MODEL_LEXICON_H

#include "base/dict.h"
#include "kernel/kernel.h"

typedef uint64_t WordNumber;

enum {
    WORD_EDGE = 0, /* the number of the empty word beyond each end of a text */
    LEXICON_WORDS = 1 << 15,
    LEXICON_WORD_BYTES = 64, /* a longer word is not kept, and gets a new number each time */
    WORD_CACHE_PLACES = 2 * LEXICON_WORDS
};

/* All zeros is empty. */
typedef struct {
    Dict words;
    WordNumber forgotten, overlong; /* how many words were */
} Lexicon;

/* A number for each word. They live in `arena`, and stay true for as long as that. */
const WordNumber *lexicon_number(Lexicon *lexicon, const Str *words, int count, Arena *arena);
void lexicon_free(Lexicon *lexicon);

static inline WordNumber word_number_at(const WordNumber *numbers, int length, int token) {
    return token >= 0 && token < length ? numbers[token] : WORD_EDGE;
}

/* A row of floats for each word of one lexicon. */
typedef struct {
    void *block;
    Matrix rows;               /* in the order they were added */
    VECTOR(WordNumber) owners; /* of the rows in use */
    IntVector places;          /* by number, modulo WORD_CACHE_PLACES: the row that it may own */
} WordCache;

/* It takes at most `bytes`, unless `least` rows need more. */
void word_cache_init(WordCache *cache, int width, size_t bytes, int least);
void word_cache_free(WordCache *cache);

/* Empties the cache unless `count` more rows fit, and tells whether it did. Nothing else ends a row's life.
 */
bool word_cache_make_room(WordCache *cache, int count);

/* A zeroed row for the caller to fill, for which there must be room: the word's, or one of no word. */
float *word_cache_add(WordCache *cache, WordNumber number);
float *word_cache_add_unowned(WordCache *cache);

static inline int word_cache_count(const WordCache *cache) {
    return (int)cache->owners.count;
}

/* The word's row, or NULL. */
static inline float *word_cache_find(const WordCache *cache, WordNumber number) {
    const size_t place = number % WORD_CACHE_PLACES;
    if (place >= cache->places.count)
        return NULL;
    const int row = cache->places.items[place];
    return row < word_cache_count(cache) && cache->owners.items[row] == number ? matrix_row(cache->rows, row)
                                                                               : NULL;
}

#endif
