/* Word vectors from made-up logs, whose classes of words are known. */
#include <math.h>

#include "base/random.h"
#include "batch/calls.h"
#include "kernel/algebra.h"
#include "test.h"
#include "train/usage.h"

enum { WIDTH = 32, KINDS = 3, VALUES = 20 };

static void add_row(Batch *batch, Str text, Str intent) {
    batch_add_row(batch);
    batch_set_text(batch, COLUMN_TEXT, batch->rows - 1, text);
    batch_set_labels(batch, SET_GOLD, batch->rows - 1, &(Labels){.intent = intent});
}

/* Its letters say nothing of its kind. */
static Str value_of(int kind, int value, Arena *arena) {
    const int number = value * KINDS + kind;
    return arena_printf(arena, "zz%c%c", 'a' + number / 7, 'a' + number % 7);
}

static float cosine(const WordVectors *vectors, Str first, Str second) {
    const float *a = word_vectors_row(vectors, dict_find(&vectors->words, first));
    const float *b = word_vectors_row(vectors, dict_find(&vectors->words, second));
    return vector_dot(a, b, WIDTH) / sqrtf(vector_dot(a, a, WIDTH) * vector_dot(b, b, WIDTH));
}

static WordVectors learn(const Batch *logs, Str rule_text, int limit) {
    Error error;
    RuleSet *rules = ruleset_from_text(STR("test.rules"), rule_text, &error);
    WordVectors vectors = {0};
    usage_learn(&vectors, &logs, 1, rules, WIDTH, limit);
    ruleset_destroy(rules);
    return vectors;
}

TEST(usage, a_word_is_nearest_to_one_that_stands_in_the_same_places) {
    static const char *const BEFORE[KINDS][3] = {{"fly to", "leaving from", "a hotel in"},
                                                 {"my name is", "this is", "ask for"},
                                                 {"order a", "one more", "add"}};
    static const char *const AFTER[] = {"", "please", "today", "thanks"};
    Arena arena = {0};
    Batch logs = {0};
    Random random = {1};
    for (int i = 0; i < KINDS * VALUES * 8; i++)
        add_row(&logs,
                arena_printf(&arena, "%s %s %s", BEFORE[i % KINDS][random_below(&random, 3)],
                             value_of(i % KINDS, i / KINDS % VALUES, &arena).data,
                             AFTER[random_below(&random, 4)]),
                STR(""));
    WordVectors vectors = learn(&logs, STR(""), 1000);
    for (int i = 0; i < KINDS * VALUES; i++) {
        int nearest = NONE;
        float best = -1;
        for (int j = 0; j < KINDS * VALUES; j++) {
            const float likeness = cosine(&vectors, value_of(i % KINDS, i / KINDS, &arena),
                                          value_of(j % KINDS, j / KINDS, &arena));
            if (j != i && likeness > best) {
                best = likeness;
                nearest = j;
            }
        }
        CHECK_EQUAL(nearest % KINDS, i % KINDS);
    }
    word_vectors_free(&vectors);
    batch_free(&logs);
    arena_free(&arena);
}

TEST(usage, slot_rules_join_words_that_their_places_do_not) {
    Batch logs = {0};
    add_row(&logs, STR("red"), STR(""));
    add_row(&logs, STR("blue"), STR(""));
    add_row(&logs, STR("yes"), STR(""));
    add_row(&logs, STR("never"), STR(""));
    WordVectors vectors = learn(&logs, STR("slot: (?<colour>red|blue)\n"), 1000);
    CHECK(cosine(&vectors, STR("red"), STR("blue")) > cosine(&vectors, STR("red"), STR("yes")) + 0.3F);
    word_vectors_free(&vectors);
    batch_free(&logs);
}

TEST(usage, the_limit_keeps_the_commonest_words_of_distinct_texts) {
    Batch logs = {0};
    for (int i = 0; i < 5; i++)
        add_row(&logs, STR("hello"), STR(""));
    add_row(&logs, STR("pay now"), STR(""));
    add_row(&logs, STR("pay later"), STR(""));
    WordVectors vectors = learn(&logs, STR(""), 1);
    CHECK_EQUAL(dict_count(&vectors.words), 1);
    CHECK_TEXT(dict_key(&vectors.words, 0), "pay");
    for (int i = 0; i < WIDTH; i++)
        CHECK(isfinite(vectors.values.items[i]));
    word_vectors_free(&vectors);
    batch_free(&logs);
}
