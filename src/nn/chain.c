/* The loss of a whole sequence of slot tags: a conditional random field whose only transition scores
 * are the BIO constraint. It trains the network for the decoder that it will meet.
 *
 * With p_t the softmax of token t's logits, a valid sequence has the weight prod_t p_t[tag_t]. Forwards,
 * a_t[O or B] = p_t and a_t[I-x] = p_t (a_{t-1}[B-x] + a_{t-1}[I-x]), each row divided by its sum z_t. The
 * loss is sum_t (log z_t - log p_t[right tag]), and its gradient is the marginals minus the right tags. */
#include <math.h>

#include "nn/layers.h"

/* Keeps z above 0 where all of a token's mass lies on an impossible tag. */
static const float FLOOR = 1e-12F;

typedef struct {
    Tape *tape;
    int sentence, labels;
    Matrix p, a;  /* [steps, tags] */
    float *sums;  /* z, by step */
    float *later; /* by label: the weight of what follows a tag of that label; then that after O */
} Chain;

static void chain_forward(const Chain *chain, Tensor logits, const int *tags) {
    const Layout *layout = &chain->tape->layout;
    const int labels = chain->labels;
    for (int t = 0; t < layout->lengths[chain->sentence]; t++) {
        const int row = layout_row(layout, chain->sentence, t);
        float *p = matrix_row(chain->p, t);
        float *restrict a = matrix_row(chain->a, t);
        const float *restrict before = matrix_row(chain->a, MAX(t - 1, 0)) + 1;
        memory_copy(p, matrix_row(logits.value, row), (size_t)logits.value.columns * sizeof *p);
        chain->tape->loss +=
            (double)(nn_softmax(p, logits.value.columns) - matrix_row(logits.value, row)[tags[row]]);
        p[0] = MAX(p[0], FLOOR);
        memory_copy(a, p, (size_t)(1 + labels) * sizeof *a);
        for (int l = 0; l < labels; l++)
            a[1 + labels + l] = t > 0 ? p[1 + labels + l] * (before[l] + before[labels + l]) : 0;
        float sum = 0;
        for (int tag = 0; tag < logits.value.columns; tag++)
            sum += a[tag];
        for (int tag = 0; tag < logits.value.columns; tag++)
            a[tag] = a[tag] * (float)(a[tag] > 1e-17F * sum) / sum;
        chain->sums[t] = sum;
        chain->tape->loss += log((double)sum);
    }
}

static void chain_backward(const Chain *chain, Tensor logits, const int *tags) {
    const Layout *layout = &chain->tape->layout;
    const int labels = chain->labels;
    float *restrict later = chain->later;
    for (int l = 0; l <= labels; l++)
        later[l] = 1;
    for (int t = layout->lengths[chain->sentence] - 1; t >= 0; t--) {
        const int row = layout_row(layout, chain->sentence, t);
        const float *restrict p = matrix_row(chain->p, t);
        const float *restrict a = matrix_row(chain->a, t);
        float *restrict gradient = matrix_row(logits.gradient, row);
        gradient[0] += a[0] * later[labels];
        for (int l = 0; l < labels; l++) {
            gradient[1 + l] += a[1 + l] * later[l];
            gradient[1 + labels + l] += a[1 + labels + l] * later[l];
        }
        gradient[tags[row]] -= 1;
        const float fresh = p[0] * later[labels] + nn_dot(p + 1, later, labels);
        for (int l = 0; l < labels; l++)
            later[l] = MIN((fresh + p[1 + labels + l] * later[l]) / chain->sums[t], 1e17F);
        later[labels] = MIN(fresh / chain->sums[t], 1e17F);
    }
}

void nn_chain_loss(Tape *tape, Tensor logits, const int *tags) {
    const int count = logits.value.columns;
    Chain chain = {.tape = tape,
                   .labels = count / 2,
                   .p = tape_scratch(tape, tape->layout.steps, count),
                   .a = tape_scratch(tape, tape->layout.steps, count),
                   .sums = tape_scratch(tape, 1, tape->layout.steps).data,
                   .later = tape_scratch(tape, 1, count / 2 + 1).data};
    for (; chain.sentence < tape->layout.sentences; chain.sentence++) {
        if (tags[layout_row(&tape->layout, chain.sentence, 0)] == NONE)
            continue;
        chain_forward(&chain, logits, tags);
        if (tape->gradients != NULL)
            chain_backward(&chain, logits, tags);
    }
}
