/* The output level: rule evidence on the logits, softmax and cross-entropy. */
#include <math.h>

#include "nn/layers.h"

float nn_softmax(float *values, int count) {
    const Kernels *set = kernels();
    const float top = values[set->argmax(values, count)];
    float sums[4] = {0};
    set->exp(values, top, count);
    for (int i = 0; i < count; i++)
        sums[i % 4] += values[i];
    const float total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    /* Subnormal probabilities would slow every product that they enter. */
    for (int i = 0; i < count; i++)
        values[i] = values[i] * (float)(values[i] > 1e-20F) / total;
    return top + logf(total);
}

static float channel_sign(int channel) {
    return channel == CHANNEL_AGAINST ? -1 : 1;
}

float nn_evidence_weight(Matrix offsets, Matrix shared, int id) {
    if (shared.data == NULL)
        return offsets.data[id];
    const int channel = id / offsets.columns;
    const double x = (double)shared.data[channel];
    return offsets.data[id] + channel_sign(channel) * (float)(MAX(x, 0) + log1p(exp(-fabs(x))));
}

typedef struct {
    Tensor y, logits, offsets, shared;
    Bags evidence;
} Evidence;

static void evidence_backward(Tape *tape, const void *operands) {
    const Evidence *op = operands;
    const int n = op->y.value.columns;
    for (int r = 0; r < op->y.value.rows; r++) {
        const float *dy = matrix_row(op->y.gradient, r);
        tape->kernels->add_scaled(matrix_row(op->logits.gradient, r), dy, 1, n);
        for (int i = 0; i < bags_size(op->evidence, r); i++) {
            const int id = bags_ids(op->evidence, r)[i];
            op->offsets.gradient.data[id] += dy[id % n];
            if (tensor_exists(op->shared))
                op->shared.gradient.data[id / n] +=
                    channel_sign(id / n) * dy[id % n] / (1 + expf(-op->shared.value.data[id / n]));
        }
    }
}

Tensor nn_add_evidence(Tape *tape, Tensor logits, Bags evidence, Tensor offsets, Tensor shared) {
    const int n = logits.value.columns;
    const Evidence op = {tape_tensor(tape, logits.value.rows, n), logits, offsets, shared, evidence};
    for (int r = 0; r < logits.value.rows; r++) {
        float *y = matrix_row(op.y.value, r);
        memory_copy(y, matrix_row(logits.value, r), (size_t)n * sizeof *y);
        for (int i = 0; i < bags_size(evidence, r); i++)
            y[bags_ids(evidence, r)[i] % n] +=
                nn_evidence_weight(offsets.value, shared.value, bags_ids(evidence, r)[i]);
    }
    tape_record(tape, evidence_backward, &op, sizeof op);
    return op.y;
}

/* The gradient, softmax - target, is known at once, so nothing is recorded. */
void nn_cross_entropy(Tape *tape, Tensor logits, const int *labels, double smoothing) {
    const int n = logits.value.columns;
    const float even = (float)smoothing / (float)n;
    const float peak = (float)(1 - smoothing);
    float *difference = ARENA_ARRAY(&tape->arena, float, n);
    for (int r = 0; r < logits.value.rows; r++) {
        const float *row = matrix_row(logits.value, r);
        if (labels[r] == NONE)
            continue;
        memory_copy(difference, row, (size_t)n * sizeof *row);
        tape->loss += (double)nn_softmax(difference, n) - (double)(peak * row[labels[r]]);
        difference[labels[r]] -= peak;
        for (int k = 0; smoothing > 0 && k < n; k++) {
            tape->loss -= (double)(even * row[k]);
            difference[k] -= even;
        }
        if (tape->gradients != NULL)
            tape->kernels->add_scaled(matrix_row(logits.gradient, r), difference, 1, n);
    }
}
