/* Operations on the tape. Shapes are in T tokens and S sentences, as tape->layout orders them.
 * Every backward pass adds to its inputs' gradients. */
#ifndef RETAG_NN_LAYERS_H
#define RETAG_NN_LAYERS_H

#include "nn/bags.h"
#include "nn/tape.h"

/* dense.c */

/* y[r] = the mean of the parameter's rows in bag r, or 0 for an empty bag. */
Tensor nn_embed(Tape *tape, int parameter, Bags bags, int rows);
void nn_mean_of_rows(float *mean, Matrix table, const int *ids, int count);

/* The same with the element-wise maximum. The first of equal maxima takes the gradient. */
Tensor nn_embed_max(Tape *tape, int parameter, Bags bags, int rows);
void nn_max_of_rows(float *top, Matrix table, const int *ids, int count);

/* y[r] = the mean of the rows of x in bag r. */
Tensor nn_mean(Tape *tape, Tensor x, Bags bags, int rows);

/* y = x w + bias. The bias is one row, or does not exist. */
Tensor nn_product(Tape *tape, Tensor x, Tensor w, Tensor bias);
void nn_add_weight_gradient(const Tape *tape, Matrix gradient, Matrix x, Matrix dy); /* += x' dy */

/* y = a + scale b, and y = [a b]. If either does not exist, it counts as empty. */
Tensor nn_add(Tape *tape, Tensor a, Tensor b, float scale);
Tensor nn_concat(Tape *tape, Tensor a, Tensor b);
Tensor nn_rows(Tensor x, int first, int count);    /* a view */
Tensor nn_columns(Tensor x, int first, int count); /* likewise */
Tensor nn_join_rows(Tensor x, int count);          /* a view, in which each `count` rows are one */
Tensor nn_dropout(Tape *tape, Tensor x, double rate);

/* sentence.c */

Tensor nn_max_pool(Tape *tape, Tensor x); /* [T, n] to [S, n] */
Tensor nn_spread(Tape *tape, Tensor x);   /* [S, n] to [T, n], each token getting its sentence's row */

/* y[s, k] = sum_i alpha[i, k] values[i, k], with alpha the softmax of scores over sentence s.
 * One column of scores weighs every column of values. If `targets` has data, shaped like the
 * scores, the loss gains -sum targets log alpha. */
Tensor nn_attend(Tape *tape, Tensor scores, Tensor values, Matrix targets);

/* y[i] = sum_j alpha[i, j] x[j], with alpha[i] the softmax of queries[i] . x[j] over the tokens j
 * of i's sentence. `targets` is [T, steps], and works as above. */
Tensor nn_attend_words(Tape *tape, Tensor queries, Tensor x, Matrix targets);

/* Summed in one order on every CPU. */
float nn_dot(const float *a, const float *b, int count);

/* loss.c */

/* The ways in which rules can speak of a label. */
typedef enum {
    CHANNEL_MATCH,   /* a rule for it matched, or one for a short label that stands for it */
    CHANNEL_WINNER,  /* and the rules alone would give that rule's answer */
    CHANNEL_EXACT,   /* the slot rule that wins there named it in full */
    CHANNEL_AGAINST, /* its shared weight counts negatively */
    CHANNEL_COUNT,
} Channel;

/* The output-level fusion. Id c * n + k in a row's bag adds nn_evidence_weight(c, k) to logit k.
 * `offsets` is [CHANNEL_COUNT, n]; `shared` is [1, CHANNEL_COUNT], or does not exist. */
Tensor nn_add_evidence(Tape *tape, Tensor logits, Bags evidence, Tensor offsets, Tensor shared);
float nn_evidence_weight(Matrix offsets, Matrix shared, int id); /* offset + softplus(shared) */

/* Adds each row's cross-entropy to the loss; a label of NONE adds nothing. The target puts
 * `smoothing` of its mass evenly on all classes. */
void nn_cross_entropy(Tape *tape, Tensor logits, const int *labels, double smoothing);

/* chain.c: the same for each sentence's tags as a whole, among the sequences in which I-x follows only B-x or
 * I-x. The columns are O, B- of each label, then I- of each. A sentence has all its tags or none. */
void nn_chain_loss(Tape *tape, Tensor logits, const int *tags);

/* In place. Returns the log of the sum of exponentials. */
float nn_softmax(float *values, int count);

#endif
