/* A linear model of intents over tf-idf n-grams, whose logits are added to the network's. It is the better
 * judge of rare words and of many fine intents.
 *
 *     logits = bias + sum over the kinds of (sum_g idf_g weights[g]) / sqrt(sum_g idf_g^2)
 *
 * where g runs over the text's known n-grams of that kind. Saved models depend on how they are spelt. */
#ifndef RETAG_MODEL_NGRAMS_H
#define RETAG_MODEL_NGRAMS_H

#include "model/word_cache.h"
#include "nn/bags.h"

typedef enum {
    NGRAM_WORDS,
    NGRAM_CHARACTERS,
    NGRAM_RULES,
    NGRAM_PREVIOUS,
    NGRAM_NEXT,
    NGRAM_AROUND,
    NGRAM_KINDS
} NgramKind;

/* All zeros is none. */
typedef struct {
    Dict keys;
    FloatVector idf;     /* by key */
    FloatVector weights; /* [keys + 1, intents]; the last row is the bias */
} Ngrams;

void ngrams_free(Ngrams *ngrams);

enum { NGRAM_WORD_BYTES = 48 };

Str ngrams_clip(Str word); /* to the part of it that features see */

/* The key lasts only for the call. */
typedef void NgramVisitor(void *context, NgramKind kind, Str key);

/* Every word, each pair of neighbours, each word's runs of 2 to 5 characters, and each id in the one bag of
 * the intent rules' evidence and in the three of context_neighbours. */
void ngrams_visit(const Str *words, int length, Bags evidence, Bags neighbours, NgramVisitor *visit,
                  void *context);

/* The n-grams must outlive it, unchanged. All its words are numbered by one lexicon. */
typedef struct NgramScorer NgramScorer;

NgramScorer *ngram_scorer_create(const Ngrams *ngrams, int intents);
void ngram_scorer_destroy(NgramScorer *scorer);

/* Asks for the memory that a text will need, a little before it is run. */
void ngram_scorer_expect(const NgramScorer *scorer, const WordNumber *numbers, int length);

/* Sets the logits, as of a text with no call. Returns how familiar the text is: the share of its words,
 * weighed by idf, that the model knows. */
float ngram_scorer_run(NgramScorer *scorer, const Str *words, const WordNumber *numbers, int length,
                       Bags evidence, float *logits);

/* For a kind of the call, over some context words: sets `sum` to their weighted rows, and after those their
 * squares. */
void ngram_scorer_sum_words(NgramScorer *scorer, NgramKind kind, const int *words, int count, float *sum);
void ngram_scorer_add_sum(const NgramScorer *scorer, const float *sum, float *logits);

#endif
