/* A file of word vectors. */
#include "read/vectors.h"

#include "fuzz.h"

void fuzz_one(Str input, const char *variant) {
    (void)variant;
    WordVectors vectors = {0};
    Error error;
    if (word_vectors_load(&vectors, fuzz_file("vectors.txt", input), 100, &(Dict){0}, &error))
        REQUIRE(vectors.values.count == (size_t)dict_count(&vectors.words) * (size_t)vectors.width);
    word_vectors_free(&vectors);
}
