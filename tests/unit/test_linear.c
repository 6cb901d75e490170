/* The scorers keep sums for each word. They are held against sums over a text's features, one by one. */
#include <math.h>

#include "base/random.h"
#include "model/context.h"
#include "model/tagger.h"
#include "test.h"

enum { CLASSES = 11, LONGEST = 7, TEXTS = 200 };

typedef struct {
    Ngrams model;
    Random random;
    Lexicon lexicon;
    Arena arena;
    double sums[NGRAM_KINDS][CLASSES], squares[NGRAM_KINDS];
} Reference;

static int draw_text(Str *words, Random *random) {
    static const char *const WORDS[] = {
        "a",
        "to",
        "boston",
        "k204",
        "né",
        "上",
        "1234567890123456",
        "bostonian",
        "a_word_that_is_too_long_for_the_lexicon_to_keep_and_for_features_to_see_whole"};
    const int length = 1 + random_below(random, LONGEST);
    for (int token = 0; token < length; token++)
        words[token] = str_from(WORDS[random_below(random, COUNT_OF(WORDS))]);
    return length;
}

static void add_row(Reference *reference) {
    for (int k = 0; k < CLASSES; k++)
        VECTOR_PUSH(reference->model.weights, random_uniform(&reference->random) - 0.5F);
}

/* A third of the features stay unknown. */
static void learn(void *context, NgramKind kind, Str key) {
    Reference *reference = context;
    if (str_hash(key, (uint64_t)kind) % 3 == 0 || dict_find(&reference->model.keys, key) != NONE)
        return;
    dict_add(&reference->model.keys, key);
    VECTOR_PUSH(reference->model.idf, 1 + random_uniform(&reference->random));
    add_row(reference);
}

static void add(void *context, NgramKind kind, Str key) {
    Reference *reference = context;
    const int id = dict_find(&reference->model.keys, key);
    if (id == NONE)
        return;
    const double idf = reference->model.idf.count > 0 ? (double)reference->model.idf.items[id] : 1;
    reference->squares[kind] += idf * idf;
    for (int k = 0; k < CLASSES; k++)
        reference->sums[kind][k] += idf * (double)reference->model.weights.items[id * CLASSES + k];
}

/* Compares the sums so far, and starts anew. */
static void check_logits(Reference *reference, const float *logits) {
    const FloatVector *weights = &reference->model.weights;
    for (int k = 0; k < CLASSES; k++) {
        double expected = (double)weights->items[weights->count - CLASSES + (size_t)k];
        for (int kind = 0; kind < NGRAM_KINDS; kind++)
            if (reference->squares[kind] > 0)
                expected += reference->sums[kind][k] /
                            (reference->model.idf.count > 0 ? sqrt(reference->squares[kind]) : 1);
        CHECK_THAT(fabs(expected - (double)logits[k]) < 1e-4, "logit %d is %g, not %g", k, (double)logits[k],
                   expected);
    }
    memset(reference->sums, 0, sizeof reference->sums);
    memset(reference->squares, 0, sizeof reference->squares);
}

/* Now and then the lexicon is flooded first, so that the same words come back under new numbers. */
static const WordNumber *number_text(Reference *reference, const Str *words, int length) {
    const int flood = random_below(&reference->random, 20) == 0 ? LEXICON_WORDS - 3 : 0;
    for (int i = 0; i < flood; i++)
        lexicon_number(&reference->lexicon, STR_OF(i));
    WordNumber *numbers = ARENA_ARRAY(&reference->arena, WordNumber, length);
    for (int token = 0; token < length; token++)
        numbers[token] = lexicon_number(&reference->lexicon, words[token]);
    return numbers;
}

static void reference_free(Reference *reference) {
    ngrams_free(&reference->model);
    lexicon_free(&reference->lexicon);
    arena_free(&reference->arena);
}

TEST(linear, intent_logits_are_the_normalised_sums) {
    const Bags evidence = {(const int[]){0, 3}, (const int[]){0, 12, 21}};
    float sums[4][CLASSES + 1] = {{NAN}, {NAN}, {NAN}, {NAN}};
    const ContextTurn turns[] = {{(const int[]){12, 0, 12}, 3, 1, NULL, sums[0]},
                                 {(const int[]){5}, 1, 2, NULL, sums[1]},
                                 {(const int[]){21, 7}, 2, 2, NULL, sums[2]},
                                 {(const int[]){12, 7, 30}, 3, 1, NULL, sums[3]}};
    const CallView views[] = {{turns + 1, 1, 2}, {turns, 0, 3}, {turns + 3, 2, 0}, {0}};
    Reference reference = {.random = {1}};
    const Bags neighbours = context_neighbours(views[0], &reference.arena);
    Str words[LONGEST];
    for (int i = 0; i < TEXTS / 10; i++)
        ngrams_visit(words, draw_text(words, &reference.random), evidence, neighbours, learn, &reference);
    add_row(&reference);
    NgramScorer *scorer = ngram_scorer_create(&reference.model, CLASSES);
    for (int i = 0; i < TEXTS; i++) {
        float logits[CLASSES];
        const int length = draw_text(words, &reference.random);
        const float familiarity =
            ngram_scorer_run(scorer, words, number_text(&reference, words, length), length, evidence, logits);
        context_add_ngrams(logits, CLASSES, views[i % 4], scorer, &reference.arena);
        CHECK(familiarity >= 0 && familiarity <= 1);
        ngrams_visit(words, length, evidence, context_neighbours(views[i % 4], &reference.arena), add,
                     &reference);
        check_logits(&reference, logits);
    }
    ngram_scorer_destroy(scorer);
    reference_free(&reference);
}

TEST(linear, tag_logits_are_the_sums_and_within_their_bound) {
    Reference reference = {.random = {2}};
    Str words[LONGEST];
    for (int i = 0; i < TEXTS; i++)
        tagger_visit(words, draw_text(words, &reference.random), i % 3, learn, &reference);
    add_row(&reference);
    reference.model.idf.count = 0;
    TagScorer *scorer = tag_scorer_create(&reference.model, CLASSES);
    for (int i = 0; i < TEXTS; i++) {
        float logits[LONGEST][CLASSES] = {{0}};
        float *rows[LONGEST];
        for (int token = 0; token < LONGEST; token++)
            rows[token] = logits[token];
        const int length = draw_text(words, &reference.random);
        const WordNumber *numbers = number_text(&reference, words, length);
        float leads[LONGEST];
        tag_scorer_bound(scorer, words, numbers, length, leads);
        tag_scorer_run(scorer, words, numbers, length, 1, rows);
        for (int token = 0; token < length; token++) {
            tagger_visit(words, length, token, add, &reference);
            check_logits(&reference, logits[token]);
            const float top = kernels()->largest(logits[token], CLASSES);
            CHECK(top - logits[token][0] <= leads[token] + 1e-4F);
            for (int tag = 0; tag < CLASSES; tag++)
                CHECK(top - logits[token][tag] <=
                      tag_scorer_bound_over(scorer, words, numbers, length, token, tag) + 1e-4F);
        }
    }
    tag_scorer_destroy(scorer);
    reference_free(&reference);
}
