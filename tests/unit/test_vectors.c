#include "base/random.h"
#include "read/vectors.h"
#include "test.h"

TEST(vectors, numbers_are_read_as_strtod_reads_them) {
    enum { COUNT = 2000 };
    Buffer line = {0};
    Random random = {1};
    buffer_printf(&line, "word -0 .5 7. +2 1e-05 0.1234567890123456789");
    for (int i = 0; i < COUNT; i++)
        buffer_printf(&line, " %.*f", i % 18, 200 * (double)random_uniform(&random) - 100);
    WordVectors vectors = {0};
    Error error = {0};
    REQUIRE(word_vectors_load(&vectors, test_file("numbers.txt", buffer_str(&line)), 1, &(Dict){0}, &error));
    CHECK_EQUAL(vectors.width, 6 + COUNT);
    char *rest = strchr(buffer_terminated(&line), ' ');
    for (int i = 0; i < vectors.width; i++)
        CHECK_EQUAL(word_vectors_row(&vectors, 0)[i], (float)strtod(rest, &rest));
    word_vectors_free(&vectors);
    VECTOR_FREE(line);
}

TEST(vectors, a_load_serves_again_only_for_what_it_sought) {
    const char *path = test_file("reused.txt", STR("a 0.5\nb 2\nc 3\n"));
    WordVectors vectors = {0};
    Dict words = {0};
    Error error = {0};
    CHECK(!word_vectors_cover(&vectors, path, 1, &words));
    dict_add(&words, STR("c"));
    dict_add(&words, STR("absent"));
    REQUIRE(word_vectors_load(&vectors, path, 1, &words, &error));
    CHECK_EQUAL(dict_count(&vectors.words), 2);
    CHECK_EQUAL(word_vectors_row(&vectors, 1)[0], 3);
    dict_add(&words, STR("absent"));
    CHECK(word_vectors_cover(&vectors, path, 1, &words));
    CHECK(!word_vectors_cover(&vectors, path, 2, &words));
    CHECK(!word_vectors_cover(&vectors, "other.txt", 1, &words));
    dict_add(&words, STR("b"));
    CHECK(!word_vectors_cover(&vectors, path, 1, &words));
    dict_free(&words);
    word_vectors_free(&vectors);
}
