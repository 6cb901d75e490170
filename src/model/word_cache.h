/* A row of floats for each word of one lexicon. It is bounded, and starts afresh when full. */
#ifndef RETAG_MODEL_WORD_CACHE_H
#define RETAG_MODEL_WORD_CACHE_H

#include "kernel/kernel.h"
#include "text/lexicon.h"

enum { WORD_CACHE_PLACES = 2 * LEXICON_WORDS };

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
static inline bool word_cache_make_room(WordCache *cache, int count) {
    const bool full = (int)cache->owners.count + count > cache->rows.rows;
    if (full)
        cache->owners.count = 0;
    return full;
}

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
