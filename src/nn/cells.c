/* The cells: one step forward and one backward. A prime marks the previous step. */
#include "nn/recurrent.h"

/* h = f(x W + h' U + b). Feed-forward, Elman and Jordan layers differ only in U. */
static void simple_forward(const CellStep *step) {
    for (int u = 0; u < step->units; u++)
        step->output[u] = step->activation == ACTIVATION_RELU ? MAX(step->gates[u], 0) : step->gates[u];
    if (step->activation == ACTIVATION_TANH)
        step->kernels->tanh(step->output, step->units);
}

static void simple_backward(const CellStep *step, const CellGradients *d) {
    for (int u = 0; u < step->units; u++) {
        const float h = step->output[u];
        const float slope = step->activation == ACTIVATION_TANH
                                ? 1 - h * h
                                : (float)(step->activation == ACTIVATION_LINEAR || h > 0);
        d->gates[u] = d->output[u] * slope;
    }
}

static void lstm_forward(const CellStep *step) {
    step->kernels->lstm_forward(step->output, step->memory, step->gates, step->previous_memory, step->units);
}

static void lstm_backward(const CellStep *step, const CellGradients *d) {
    step->kernels->lstm_backward(d->gates, d->memory, d->output, step->gates, step->memory,
                                 step->previous_memory, step->units);
}

/* r, z = sigmoid(x W + b + h' U);  n = tanh(x W + b + r (h' U));  h = (1 - z) n + z h' */
static void gru_forward(const CellStep *step) {
    const int units = step->units;
    float *r = step->gates;
    const float *z = r + units;
    float *n = r + 2 * (size_t)units;
    const float *recurrent_n = step->recurrent + 2 * (size_t)units;
    step->kernels->add_scaled(r, step->recurrent, 1, 2 * units);
    step->kernels->sigmoid(r, 2 * units);
    for (int u = 0; u < units; u++)
        n[u] += r[u] * recurrent_n[u];
    step->kernels->tanh(n, units);
    for (int u = 0; u < units; u++)
        step->output[u] = n[u] + z[u] * (step->previous_output[u] - n[u]);
}

static void gru_backward(const CellStep *step, const CellGradients *d) {
    const size_t units = (size_t)step->units;
    for (size_t u = 0; u < units; u++) {
        const float r = step->gates[u];
        const float z = step->gates[units + u];
        const float n = step->gates[2 * units + u];
        const float dn = d->output[u] * (1 - z) * (1 - n * n);
        d->gates[u] = d->recurrent[u] = dn * step->recurrent[2 * units + u] * r * (1 - r);
        d->gates[units + u] = d->recurrent[units + u] =
            d->output[u] * (step->previous_output[u] - n) * z * (1 - z);
        d->gates[2 * units + u] = dn;
        d->recurrent[2 * units + u] = dn * r;
        d->previous_output[u] += d->output[u] * z;
    }
}

const Cell CELLS[CELL_COUNT] = {
    [CELL_FEEDFORWARD] = {1, false, simple_forward, simple_backward},
    [CELL_ELMAN] = {1, false, simple_forward, simple_backward},
    [CELL_JORDAN] = {1, false, simple_forward, simple_backward},
    [CELL_LSTM] = {LSTM_GATES, false, lstm_forward, lstm_backward},
    [CELL_GRU] = {3, true, gru_forward, gru_backward},
};
