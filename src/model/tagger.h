/* A linear model of slot tags, whose logits are added to the network's. It overfits in other ways than the
 * network does, so the two together err less.
 *
 *     logits_t = bias + the weights of the features of words t - 2 to t + 2
 *
 * It is kept as Ngrams with no idf. Saved models depend on how the features are spelt. */
#ifndef RETAG_MODEL_TAGGER_H
#define RETAG_MODEL_TAGGER_H

#include "model/ngrams.h"

/* Each of those words and its shape, and the first and last 2 to 4 characters of the token's own. */
void tagger_visit(const Str *words, int length, int token, NgramVisitor *visit, void *context);

/* The tagger must outlive it, unchanged. All its words are numbered by one lexicon. */
typedef struct TagScorer TagScorer;

TagScorer *tag_scorer_create(const Ngrams *tagger, int tags);
void tag_scorer_destroy(TagScorer *scorer);

/* Adds `weight` times the logits of one token to its scores. */
void tag_scorer_add(TagScorer *scorer, const Str *words, const WordNumber *numbers, int length, int token,
                    float weight, float *scores);

/* The same for each token whose scores are not NULL. */
void tag_scorer_run(TagScorer *scorer, const Str *words, const WordNumber *numbers, int length, float weight,
                    float *const *scores);

/* Sets, for each token, a bound on how far any tag's logit is above that of O. It reads far less memory. */
void tag_scorer_bound(TagScorer *scorer, const Str *words, const WordNumber *numbers, int length,
                      float *leads);

/* The same for one token, over any tag. */
float tag_scorer_bound_over(TagScorer *scorer, const Str *words, const WordNumber *numbers, int length,
                            int token, int tag);

#endif
