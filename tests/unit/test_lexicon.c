/* Word numbers, the caches that they index, and shapes. */
#include "base/random.h"
#include "model/shape.h"
#include "model/word_cache.h"
#include "test.h"

/* A row holds the word that it was made for. Common words, new ones and overlong ones come mixed, until the
 * lexicon has started afresh several times and the cache many. */
TEST(lexicon, a_cache_never_gives_the_row_of_another_word) {
    enum { DRAWS = 12 * LEXICON_WORDS, COMMON = 50 };
    Lexicon lexicon = {0};
    Arena arena = {0};
    Text text = {0};
    Random random = {4};
    WordCache cache;
    word_cache_init(&cache, 1, 1 << 16, 1);
    int found = 0;
    int wrong = 0;
    int most_words = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        const int word = draw % 2 == 0 ? random_below(&random, COMMON) : COMMON + draw;
        const int width = word % 101 == 100 ? LEXICON_WORD_BYTES + 1 : 1 + word % (TEXT_PADDING + 2);
        arena_reset(&arena);
        text_set(&text, arena_printf(&arena, "%0*d, and so on", width, word));
        const WordNumber number = *lexicon_read(&lexicon, &text);
        const float *row = word_cache_find(&cache, number);
        found += row != NULL;
        wrong += number == WORD_EDGE || (row != NULL && *row != (float)word);
        if (row == NULL) {
            word_cache_make_room(&cache, 1);
            *word_cache_add(&cache, number) += (float)word;
        }
        most_words = MAX(most_words, dict_count(&lexicon.words));
    }
    CHECK_EQUAL(wrong, 0);
    CHECK(found > 0.95 * DRAWS / 2);
    CHECK_EQUAL(most_words, LEXICON_WORDS);
    word_cache_free(&cache);
    lexicon_free(&lexicon);
    text_free(&text);
    arena_free(&arena);
}

TEST(lexicon, shapes_keep_the_spellings_of_saved_models) {
    char shape[SHAPE_BYTES];
    CHECK_TEXT(word_shape(STR("abcd12xy"), 1, shape), "a00a");
    CHECK_TEXT(word_shape(STR("abcd12xy"), 3, shape), "aaa00a");
    CHECK_TEXT(word_shape(STR("1abc"), 3, shape), "0aa");
    CHECK_TEXT(word_shape(STR("1234567890123456"), 1, shape), "000000000000");
    CHECK_TEXT(word_shape(STR(""), 3, shape), "");
}

/* Short keys are known by their tags alone, and longer ones by their bytes. */
TEST(lexicon, a_dict_tells_apart_keys_that_differ_in_one_byte_or_in_size) {
    enum { LONGEST = 10 };
    Dict dict = {0};
    for (int pass = 0, id = 0; pass < 2; pass++, id = 0)
        for (size_t size = 0; size <= LONGEST; size++)
            for (unsigned bits = 0; bits < 1U << size; bits++, id++) {
                char key[LONGEST];
                for (size_t i = 0; i < size; i++)
                    key[i] = (bits >> i & 1) != 0 ? '\xFF' : '\0';
                CHECK_EQUAL(dict_find(&dict, (Str){key, size}), pass == 0 ? NONE : id);
                CHECK_EQUAL(dict_add(&dict, (Str){key, size}), id);
            }
    for (size_t size = LONGEST + 1; size <= 40; size++)
        for (size_t place = 0; place < size; place++) {
            char key[40] = {0};
            key[place] = 1;
            const int id = dict_count(&dict);
            CHECK_EQUAL(dict_add(&dict, (Str){key, size}), id);
            CHECK_EQUAL(dict_find(&dict, (Str){key, size}), id);
        }
    dict_free(&dict);
}
