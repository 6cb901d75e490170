#include "model/lexicon.h"

/* Kept words count up from WORD_EDGE, and overlong ones down from this. */
static const WordNumber NO_WORD = UINT64_MAX;

static WordNumber number_of(Lexicon *lexicon, Str word) {
    if (word.size > LEXICON_WORD_BYTES)
        return NO_WORD - ++lexicon->overlong;
    if (dict_count(&lexicon->words) == LEXICON_WORDS) {
        lexicon->forgotten += LEXICON_WORDS;
        dict_clear(&lexicon->words);
    }
    return WORD_EDGE + 1 + lexicon->forgotten + (WordNumber)dict_add(&lexicon->words, word);
}

const WordNumber *lexicon_number(Lexicon *lexicon, const Str *words, int count, Arena *arena) {
    WordNumber *numbers = ARENA_ARRAY(arena, WordNumber, count);
    for (int i = 0; i < count; i++)
        numbers[i] = number_of(lexicon, words[i]);
    return numbers;
}

void lexicon_free(Lexicon *lexicon) {
    dict_free(&lexicon->words);
}

void word_cache_init(WordCache *cache, int width, size_t bytes, int least) {
    const size_t fitting = bytes / ((size_t)width * sizeof(float) + sizeof(WordNumber));
    const int capacity = MAX(least, (int)MIN(fitting, LEXICON_WORDS));
    *cache = (WordCache){
        /* One more row, because kernels prefetch past the one they read. */
        .rows =
            matrix_of(memory_aligned((size_t)(capacity + 1) * (size_t)width, sizeof(float)), capacity, width),
        .owners = NEW_ARRAY(WordNumber, capacity),
        .places = NEW_ARRAY(int, WORD_CACHE_PLACES),
    };
}

void word_cache_free(WordCache *cache) {
    free(cache->rows.data);
    free(cache->owners);
    free(cache->places);
}

bool word_cache_make_room(WordCache *cache, int count) {
    const bool full = cache->count + count > cache->rows.rows;
    if (full)
        cache->count = 0;
    return full;
}

float *word_cache_add_unowned(WordCache *cache) {
    cache->owners[cache->count] = NO_WORD;
    return memset(matrix_row(cache->rows, cache->count++), 0, (size_t)cache->rows.columns * sizeof(float));
}

float *word_cache_add(WordCache *cache, WordNumber number) {
    const int row = cache->count;
    float *values = word_cache_add_unowned(cache);
    cache->owners[row] = number;
    cache->places[number % WORD_CACHE_PLACES] = row;
    return values;
}
