/* Operations across the tokens of a sentence: pooling and attention. */
#include "nn/layers.h"

typedef struct {
    Tensor y, x;
} Unary;

/* The first of equal maxima takes the gradient. */
static void max_pool_backward(Tape *tape, const void *operands) {
    const Unary *op = operands;
    const Layout *layout = &tape->layout;
    for (int s = 0; s < layout->sentences; s++)
        for (int t = 0; t < layout->lengths[s]; t++)
            tape->kernels->claim_max(matrix_row(op->x.gradient, layout_row(layout, s, t)),
                                     matrix_row(op->y.gradient, s),
                                     matrix_row(op->x.value, layout_row(layout, s, t)),
                                     matrix_row(op->y.value, s), op->x.value.columns);
}

Tensor nn_max_pool(Tape *tape, Tensor x) {
    const Layout *layout = &tape->layout;
    const Unary op = {tape_tensor(tape, layout->sentences, x.value.columns), x};
    for (int s = 0; s < layout->sentences; s++) {
        float *top = matrix_row(op.y.value, s);
        memory_copy(top, matrix_row(x.value, s), (size_t)x.value.columns * sizeof *top);
        for (int t = 1; t < layout->lengths[s]; t++)
            tape->kernels->state_max(top, matrix_row(x.value, layout_row(layout, s, t)), x.value.columns,
                                     PRECISION_FP32);
    }
    tape_record(tape, max_pool_backward, &op, sizeof op);
    return op.y;
}

static void spread_backward(Tape *tape, const void *operands) {
    const Unary *op = operands;
    for (int s = 0; s < tape->layout.sentences; s++)
        for (int t = 0; t < tape->layout.lengths[s]; t++)
            tape->kernels->add_scaled(matrix_row(op->x.gradient, s),
                                      matrix_row(op->y.gradient, layout_row(&tape->layout, s, t)), 1,
                                      op->x.value.columns);
}

Tensor nn_spread(Tape *tape, Tensor x) {
    const Layout *layout = &tape->layout;
    const Unary op = {tape_tensor(tape, layout->tokens, x.value.columns), x};
    for (int s = 0; s < layout->sentences; s++)
        for (int t = 0; t < layout->lengths[s]; t++)
            memory_copy(matrix_row(op.y.value, layout_row(layout, s, t)), matrix_row(x.value, s),
                        (size_t)x.value.columns * sizeof(float));
    tape_record(tape, spread_backward, &op, sizeof op);
    return op.y;
}

/* One softmax over a sentence. Turns scores into weights; with targets, adds -sum t log alpha to
 * the loss and leaves its gradient, alpha sum(t) - t, in their place. */
static void weigh(Tape *tape, float *scores, float *targets, int length) {
    float mass = 0;
    for (int i = 0; targets != NULL && i < length; i++) {
        mass += targets[i];
        tape->loss -= (double)(targets[i] * scores[i]);
    }
    tape->loss += (double)(mass * nn_softmax(scores, length));
    for (int i = 0; targets != NULL && i < length; i++)
        targets[i] = scores[i] * mass - targets[i];
}

static inline float *cell(Matrix matrix, const Layout *layout, int sentence, int token, int column) {
    return matrix_row(matrix, layout_row(layout, sentence, token)) + column;
}

typedef struct {
    Tensor y, scores, values;
    Matrix alpha;
} Attend;

/* d values[i] = alpha[i] dy;  d scores[i] = alpha[i] (values[i] - y) dy */
static void attend_backward(Tape *tape, const void *operands) {
    const Attend *op = operands;
    const Layout *layout = &tape->layout;
    const int step = op->alpha.columns > 1;
    for (int s = 0; s < layout->sentences; s++)
        for (int t = 0; t < layout->lengths[s]; t++) {
            const int row = layout_row(layout, s, t);
            for (int k = 0, a = 0; k < op->y.value.columns; k++, a += step) {
                const float weighted = matrix_row(op->alpha, row)[a] * matrix_row(op->y.gradient, s)[k];
                matrix_row(op->values.gradient, row)[k] += weighted;
                matrix_row(op->scores.gradient, row)[a] +=
                    weighted * (matrix_row(op->values.value, row)[k] - matrix_row(op->y.value, s)[k]);
            }
        }
}

static void attention_weights(Tape *tape, const Attend *op, Matrix targets) {
    const Layout *layout = &tape->layout;
    float *weights = ARENA_ARRAY(&tape->arena, float, layout->steps);
    float *wanted = targets.data != NULL ? ARENA_ARRAY(&tape->arena, float, layout->steps) : NULL;
    for (int s = 0; s < layout->sentences; s++)
        for (int k = 0; k < op->alpha.columns; k++) {
            for (int t = 0; t < layout->lengths[s]; t++) {
                weights[t] = *cell(op->scores.value, layout, s, t, k);
                if (wanted != NULL)
                    wanted[t] = *cell(targets, layout, s, t, k);
            }
            weigh(tape, weights, wanted, layout->lengths[s]);
            for (int t = 0; t < layout->lengths[s]; t++) {
                *cell(op->alpha, layout, s, t, k) = weights[t];
                if (wanted != NULL && tape->gradients != NULL)
                    *cell(op->scores.gradient, layout, s, t, k) += wanted[t];
            }
        }
}

Tensor nn_attend(Tape *tape, Tensor scores, Tensor values, Matrix targets) {
    const Layout *layout = &tape->layout;
    const Attend op = {tape_tensor(tape, layout->sentences, values.value.columns), scores, values,
                       tape_matrix(tape, layout->tokens, scores.value.columns)};
    const int step = op.alpha.columns > 1;
    attention_weights(tape, &op, targets);
    for (int s = 0; s < layout->sentences; s++)
        for (int t = 0; t < layout->lengths[s]; t++)
            for (int k = 0, a = 0; k < values.value.columns; k++, a += step)
                matrix_row(op.y.value, s)[k] +=
                    *cell(op.alpha, layout, s, t, a) * *cell(values.value, layout, s, t, k);
    tape_record(tape, attend_backward, &op, sizeof op);
    return op.y;
}

typedef struct {
    Tensor y, queries, x;
    Matrix alpha, d_scores; /* [T, steps]; d_scores starts as the attention loss's gradient */
} AttendWords;

float nn_dot(const float *a, const float *b, int count) {
    enum { LANES = 8 };
    float sums[LANES] = {0};
    int i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    float total = 0;
    for (; i < count; i++)
        total += a[i] * b[i];
    for (int lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

static void attend_words_backward(Tape *tape, const void *operands) {
    const AttendWords *op = operands;
    const Layout *layout = &tape->layout;
    const int n = op->x.value.columns;
    for (int s = 0; s < layout->sentences; s++)
        for (int t = 0; t < layout->lengths[s]; t++) {
            const int i = layout_row(layout, s, t);
            const float *dy = matrix_row(op->y.gradient, i);
            const float mean = nn_dot(dy, matrix_row(op->y.value, i), n);
            for (int u = 0; u < layout->lengths[s]; u++) {
                const int j = layout_row(layout, s, u);
                const float alpha = matrix_row(op->alpha, i)[u];
                const float d_score = matrix_row(op->d_scores, i)[u] +
                                      alpha * (nn_dot(dy, matrix_row(op->x.value, j), n) - mean);
                tape->kernels->add_scaled(matrix_row(op->x.gradient, j), dy, alpha, n);
                tape->kernels->add_scaled(matrix_row(op->x.gradient, j), matrix_row(op->queries.value, i),
                                          d_score, n);
                tape->kernels->add_scaled(matrix_row(op->queries.gradient, i), matrix_row(op->x.value, j),
                                          d_score, n);
            }
        }
}

Tensor nn_attend_words(Tape *tape, Tensor queries, Tensor x, Matrix targets) {
    const Layout *layout = &tape->layout;
    const int n = x.value.columns;
    const AttendWords op = {tape_tensor(tape, layout->tokens, n), queries, x,
                            tape_matrix(tape, layout->tokens, layout->steps),
                            tape_matrix(tape, layout->tokens, layout->steps)};
    if (targets.data != NULL)
        memory_copy(op.d_scores.data, targets.data,
                    (size_t)layout->tokens * (size_t)layout->steps * sizeof(float));
    for (int s = 0; s < layout->sentences; s++)
        for (int t = 0; t < layout->lengths[s]; t++) {
            const int i = layout_row(layout, s, t);
            float *alpha = matrix_row(op.alpha, i);
            for (int u = 0; u < layout->lengths[s]; u++)
                alpha[u] = nn_dot(matrix_row(queries.value, i), cell(x.value, layout, s, u, 0), n);
            weigh(tape, alpha, matrix_row(op.d_scores, i), layout->lengths[s]);
            for (int u = 0; u < layout->lengths[s]; u++)
                tape->kernels->add_scaled(matrix_row(op.y.value, i), cell(x.value, layout, s, u, 0), alpha[u],
                                          n);
        }
    tape_record(tape, attend_words_backward, &op, sizeof op);
    return op.y;
}
