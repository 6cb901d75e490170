/* Pretrained word vectors from a text file: a word and its numbers a line, as GloVe writes them,
 * or below a line "COUNT WIDTH", as word2vec and fastText do. The file may be gzipped. */
#ifndef RETAG_READ_VECTORS_H
#define RETAG_READ_VECTORS_H

#include "base/dict.h"

/* Words are normalised and folded like a text's tokens. One that is not a single token could never
 * be looked up, and is left out; of those that fold alike, the first is kept. All zeros is empty. */
typedef struct {
    Dict words;         /* in the file's order: its first `limit`, then those that were sought */
    FloatVector values; /* [words, width] */
    int width, limit;
    Dict sought;
    char *path;
} WordVectors;

/* Replaces the content. Every line is checked, kept or not. Takes over `sought`, leaving it empty. */
bool word_vectors_load(WordVectors *vectors, const char *path, int limit, Dict *sought, Error *error);
void word_vectors_free(WordVectors *vectors);

/* Whether loading with these arguments would find nothing more. */
bool word_vectors_cover(const WordVectors *vectors, const char *path, int limit, const Dict *sought);

static inline const float *word_vectors_row(const WordVectors *vectors, int id) {
    return vectors->values.items + (size_t)id * (size_t)vectors->width;
}

#endif
