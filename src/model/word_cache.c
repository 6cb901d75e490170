#include "model/word_cache.h"

#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

static const WordNumber NO_WORD = UINT64_MAX / 2; /* no lexicon counts so far, up or down */

void word_cache_init(WordCache *cache, int width, size_t bytes, int least) {
    const size_t fitting = bytes / ((size_t)width * sizeof(float) + sizeof(WordNumber));
    const int capacity = MAX(least, (int)MIN(fitting, LEXICON_WORDS));
    /* One more row, because kernels prefetch past the one they read. */
    const size_t size = (size_t)(capacity + 1) * (size_t)width * sizeof(float);
    /* Each word of a text reads another row, and in small pages each would cost a look-up of its address. */
    char *block = memory_aligned(size + HUGE_PAGE, 1);
    void *values = block + -(uintptr_t)block % HUGE_PAGE;
    madvise(values, size, MADV_HUGEPAGE);
    *cache = (WordCache){.block = block, .rows = matrix_of(values, capacity, width)};
}

void word_cache_free(WordCache *cache) {
    free(cache->block);
    VECTOR_FREE(cache->owners);
    VECTOR_FREE(cache->places);
}

static float *add_row(WordCache *cache, WordNumber owner) {
    float *row = matrix_row(cache->rows, word_cache_count(cache));
    VECTOR_PUSH(cache->owners, owner);
    return memset(row, 0, (size_t)cache->rows.columns * sizeof(float));
}

float *word_cache_add_unowned(WordCache *cache) {
    return add_row(cache, NO_WORD);
}

float *word_cache_add(WordCache *cache, WordNumber number) {
    const size_t place = number % WORD_CACHE_PLACES;
    while (cache->places.count <= place)
        VECTOR_PUSH(cache->places, 0);
    cache->places.items[place] = word_cache_count(cache);
    return add_row(cache, number);
}
