/* Part of body.h: the fused kernels of the inference engine. */
#include "kernel/body_tiles.h"

INLINE Floats squash(Floats x, Precision precision) {
    return precision == PRECISION_INT8 ? tanh_coarse(x) : tanh_fine(x);
}

INLINE Floats gate_at(const LstmStep *step, PanelRow *products, int sentence, int column, int gate,
                      Precision precision) {
    const size_t place = (size_t)column + (size_t)gate * WIDTH;
    return squash(v_add(v_add(v_load(step->words[sentence] + place), v_load(step->tags[sentence] + place)),
                        products[sentence][gate]),
                  precision);
}

/* A panel is the four gates of WIDTH units, so it goes from the product to h within the first-level
 * cache. That is a long chain of dependent operations, which the CPU overlaps better in two loops. */
INLINE void lstm_cells(const LstmStep *given, PanelRow *products, int column, Precision precision) {
    const LstmStep step = *given;
    const size_t unit = (size_t)column / LSTM_GATES;
    const size_t units = (size_t)step.weights->columns / LSTM_GATES;
    for (int s = 0; s < step.sentences; s++) {
        float *cell = step.cells + (size_t)s * units + unit;
        const Floats fresh = v_mul(to_sigmoid(gate_at(&step, products, s, column, 0, precision)),
                                   gate_at(&step, products, s, column, 2, precision));
        v_store(cell, step.previous.data == NULL
                          ? fresh
                          : v_fma(to_sigmoid(gate_at(&step, products, s, column, 1, precision)), v_load(cell),
                                  fresh));
    }
    for (int s = 0; s < step.sentences; s++) {
        UNROLL for (int line = 0; line < PANEL; line += 16) {
            __builtin_prefetch(step.words[s] + column + PANEL + line);
            __builtin_prefetch(step.tags[s] + column + PANEL + line);
        }
        const Floats output = gate_at(&step, products, s, column, 3, precision);
        const Floats cell = squash(v_load(step.cells + (size_t)s * units + unit), precision);
        char *next = step.next.data + (size_t)s * step.next.stride + unit * state_bytes(precision);
        if (precision == PRECISION_INT8)
            v_store_states(
                next,
                v_round(v_mul(v_fma(output, v_set(STATE_SCALE / 2.0F), v_set(STATE_SCALE / 2.0F)), cell)));
        else
            v_store((float *)(void *)next, v_mul(to_sigmoid(output), cell));
    }
}

static void lstm_step(const LstmStep *step) {
    PanelRow products[STEP_SENTENCES];
    if (step->previous.data == NULL)
        memset(products, 0, (size_t)step->sentences * sizeof products[0]);
    for (int column = 0; column < step->weights->columns; column += PANEL) {
        if (step->previous.data != NULL)
            packed_panel(products, step->previous, step->weights, column, step->sentences);
        if (step->weights->precision == PRECISION_INT8)
            lstm_cells(step, products, column, PRECISION_INT8);
        else
            lstm_cells(step, products, column, PRECISION_FP32);
    }
}

static void project_floats(Matrix out, States states, const Packed *weights, const float *const *biases) {
    PanelRow products[BLOCK_ROWS];
    for (int start = 0; start < out.rows; start += BLOCK_ROWS) {
        const int rows = MIN(BLOCK_ROWS, out.rows - start);
        for (int column = 0; column < weights->columns; column += PANEL) {
            packed_panel(products, (States){states.data + (size_t)start * states.stride, states.stride},
                         weights, column, rows);
            for (int r = 0; r < rows; r++) {
                const float *bias = biases[start + r] + column;
                float *to = matrix_row(out, start + r) + column;
                UNROLL for (size_t v = 0; v < PANEL_VECTORS; v++)
                    v_store(to + v * WIDTH, v_add(products[r][v], v_load(bias + v * WIDTH)));
            }
        }
    }
}

static void project(Matrix out, States states, const Packed *weights, const float *const *biases) {
    if (weights->precision == PRECISION_FP32)
        project_floats(out, states, weights, biases);
    else
        for (int column = 0; column < weights->columns; column += PANEL)
            byte_panel(&(PanelTarget){out.data + column, (size_t)out.stride, biases}, states, weights, column,
                       out.rows);
}

INLINE Floats load_scores(const float *scores, int column, int lanes, bool shared) {
    return shared ? v_set(*scores) : load_some(scores + column, lanes);
}

static void attend(float *out, const float *const *rows, int length, int scores, int values, int columns,
                   bool shared) {
    for (int c = 0; c < columns; c += WIDTH) {
        const int lanes = columns - c;
        Floats top = v_set(-INFINITY);
        Floats total = v_set(0);
        Floats sum = v_set(0);
        for (int t = 0; t < length; t++)
            top = v_max(top, load_scores(rows[t] + scores, c, lanes, shared));
        for (int t = 0; t < length; t++) {
            const Floats weight = exp_negative(v_sub(load_scores(rows[t] + scores, c, lanes, shared), top));
            total = v_add(total, weight);
            sum = v_fma(weight, load_some(rows[t] + values + c, lanes), sum);
        }
        store_some(out + c, v_div(sum, total), lanes);
    }
}

/* The last vector overlaps the one before it. */
INLINE float largest_of_many(const float *values, int count) {
    Floats top = v_load(values + count - WIDTH);
    for (int i = 0; i < count - WIDTH; i += WIDTH)
        top = v_max(top, v_load(values + i));
    return v_largest(top);
}

static int argmax(const float *values, int count) {
    if (count < WIDTH) {
        int best = 0;
        for (int i = 1; i < count; i++)
            best = values[i] > values[best] ? i : best;
        return best;
    }
    const int last = count - WIDTH;
    const Floats top = v_set(largest_of_many(values, count));
    for (int i = 0; i < count; i += WIDTH) {
        const unsigned equal = v_equal_lanes(v_load(values + MIN(i, last)), top);
        if (equal != 0)
            return MIN(i, last) + __builtin_ctz(equal);
    }
    return 0;
}

static float largest(const float *values, int count) {
    return count < WIDTH ? values[argmax(values, count)] : largest_of_many(values, count);
}

static void state_max(void *restrict maximum, const void *restrict state, int count, Precision precision) {
    if (precision == PRECISION_FP32) {
        float *top = maximum;
        for (int i = 0; i < count; i += WIDTH)
            store_some(top + i,
                       v_max(load_some(top + i, count - i), load_some((const float *)state + i, count - i)),
                       count - i);
        return;
    }
    uint8_t *top = maximum;
    const uint8_t *bytes = state;
    const uint8_t flip = STATE_OFFSET == 0 ? 0x80 : 0; /* orders signed bytes as unsigned ones */
    for (int i = 0; i < count; i++)
        top[i] = (uint8_t)(top[i] ^ flip) > (uint8_t)(bytes[i] ^ flip) ? top[i] : bytes[i];
}
