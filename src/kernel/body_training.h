/* Part of body.h: the kernels of the layers and the optimiser. */
#include "kernel/body_math.h"

static void add_scaled(float *sum, const float *addend, float scale, int count) {
    int i = 0;
    for (; i + WIDTH <= count; i += WIDTH)
        v_store(sum + i, v_fma(v_load(addend + i), v_set(scale), v_load(sum + i)));
    if (i < count)
        v_store_part(sum + i,
                     v_fma(v_load_part(addend + i, count - i), v_set(scale), v_load_part(sum + i, count - i)),
                     count - i);
}

/* Some vectors of `to`, from `column` on, stay in registers while all the rows pass. Without scales, it takes
 * maxima. Only the last vector may have fewer lanes. */
INLINE void fold_columns(float *to, const float *const *rows, const float *scales, int count, int column,
                         int vectors, int lanes) {
    Floats totals[PANEL_VECTORS];
    UNROLL for (int v = 0; v < vectors; v++) totals[v] =
        load_some(to + column + v * WIDTH, v + 1 < vectors ? WIDTH : lanes);
    for (int r = 0; r < count; r++)
        UNROLL for (int v = 0; v < vectors; v++) {
            const Floats value = load_some(rows[r] + column + v * WIDTH, v + 1 < vectors ? WIDTH : lanes);
            totals[v] = scales != NULL ? v_fma(value, v_set(scales[r]), totals[v]) : v_max(totals[v], value);
        }
    UNROLL for (int v = 0; v < vectors; v++)
        store_some(to + column + v * WIDTH, totals[v], v + 1 < vectors ? WIDTH : lanes);
}

INLINE void fold_rows(float *to, const float *const *rows, const float *scales, int count, int columns) {
    int column = 0;
    for (; column + PANEL_VECTORS * WIDTH <= columns; column += PANEL_VECTORS * WIDTH)
        fold_columns(to, rows, scales, count, column, PANEL_VECTORS, WIDTH);
    for (; column + WIDTH < columns; column += 2 * WIDTH)
        fold_columns(to, rows, scales, count, column, 2, columns - column - WIDTH);
    if (column < columns)
        fold_columns(to, rows, scales, count, column, 1, columns - column);
}

__attribute__((nonnull)) static void add_rows(float *sum, const float *const *addends, const float *scales,
                                              int rows, int count) {
    fold_rows(sum, addends, scales, rows, count);
}

static void max_rows(float *top, const float *const *values, int rows, int count) {
    fold_rows(top, values, NULL, rows, count);
}

static void drop(float *restrict sum, const float *restrict addend, const uint16_t *restrict draws,
                 uint16_t threshold, float scale, int count, bool add) {
    for (int i = 0; add && i < count; i++)
        sum[i] += addend[i] * (draws[i] >= threshold ? scale : 0);
    for (int i = 0; !add && i < count; i++)
        sum[i] = addend[i] * (draws[i] >= threshold ? scale : 0);
}

static void claim_max(float *restrict gradient, float *restrict unclaimed, const float *restrict values,
                      const float *restrict top, int count) {
    for (int i = 0; i < count; i++) {
        const float claimed = values[i] == top[i] ? unclaimed[i] : 0;
        gradient[i] += claimed;
        unclaimed[i] -= claimed;
    }
}

static void tanh_all(float *values, int count) {
    for (int i = 0; i < count; i += WIDTH)
        store_some(values + i, tanh_fine(load_some(values + i, count - i)), count - i);
}

static void sigmoid_all(float *values, int count) {
    for (int i = 0; i < count; i += WIDTH)
        store_some(values + i, sigmoid(load_some(values + i, count - i)), count - i);
}

static void exp_all(float *values, float shift, int count) {
    for (int i = 0; i < count; i += WIDTH)
        store_some(values + i,
                   exp_negative(v_min(v_set(0), v_sub(load_some(values + i, count - i), v_set(shift)))),
                   count - i);
}

/* c = f c' + i g;  h = o tanh(c) */
static void lstm_forward(float *output, float *cell, float *gates, const float *previous_cell, int units) {
    for (int u = 0; u < units; u += WIDTH) {
        const int lanes = units - u;
        Floats gate[LSTM_GATES];
        UNROLL for (int g = 0; g < LSTM_GATES; g++) {
            float *place = gates + (size_t)g * (size_t)units + u;
            gate[g] = g == 2 ? tanh_fine(load_some(place, lanes)) : sigmoid(load_some(place, lanes));
            store_some(place, gate[g], lanes);
        }
        store_some(cell + u, v_fma(gate[1], load_some(previous_cell + u, lanes), v_mul(gate[0], gate[2])),
                   lanes);
    }
    const float *output_gate = gates + 3 * (size_t)units;
    for (int u = 0; u < units; u += WIDTH)
        store_some(output + u,
                   v_mul(load_some(output_gate + u, units - u), tanh_fine(load_some(cell + u, units - u))),
                   units - u);
}

INLINE Floats sigmoid_slope(Floats y) {
    return v_mul(y, v_sub(v_set(1), y));
}

INLINE Floats tanh_slope(Floats y) {
    return v_sub(v_set(1), v_mul(y, y));
}

static void lstm_backward(float *d_gates, float *d_cell, const float *d_output, const float *gates,
                          const float *cell, const float *previous_cell, int units) {
    const size_t n = (size_t)units;
    for (int u = 0; u < units; u += WIDTH) {
        const int lanes = units - u;
        const Floats i = load_some(gates + u, lanes);
        const Floats f = load_some(gates + n + u, lanes);
        const Floats g = load_some(gates + 2 * n + u, lanes);
        const Floats o = load_some(gates + 3 * n + u, lanes);
        const Floats squashed = tanh_fine(load_some(cell + u, lanes));
        const Floats dh = load_some(d_output + u, lanes);
        const Floats dc = v_fma(v_mul(dh, o), tanh_slope(squashed), load_some(d_cell + u, lanes));
        store_some(d_gates + u, v_mul(v_mul(dc, g), sigmoid_slope(i)), lanes);
        store_some(d_gates + n + u, v_mul(v_mul(dc, load_some(previous_cell + u, lanes)), sigmoid_slope(f)),
                   lanes);
        store_some(d_gates + 2 * n + u, v_mul(v_mul(dc, i), tanh_slope(g)), lanes);
        store_some(d_gates + 3 * n + u, v_mul(v_mul(dh, squashed), sigmoid_slope(o)), lanes);
        store_some(d_cell + u, v_mul(dc, f), lanes);
    }
}

/* Near 1.5 * 2^52 a double's low bits are an integer. Converting that way lets the compiler
 * vectorise on CPUs that have no instruction for it. */
typedef union {
    double real;
    int64_t bits;
} Magic;

static const Magic MAGIC = {0x1.8p52};

static bool to_fixed(int64_t *restrict sums, float *restrict gradient, size_t count) {
    int bad = 0;
    for (size_t i = 0; i < count; i++) {
        const Magic shifted = {(double)gradient[i] * (1 << FIXED_POINT_BITS) + MAGIC.real};
        bad |= !(fabsf(gradient[i]) < FIXED_POINT_LIMIT);
        sums[i] = (int64_t)((uint64_t)sums[i] + (uint64_t)shifted.bits - (uint64_t)MAGIC.bits);
        gradient[i] = 0;
    }
    return !bad;
}

static double join_gradients(float *restrict gradient, float *restrict other, size_t count) {
    enum { LANES = 32 };
    float squares[LANES] = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        UNROLL for (size_t lane = 0; lane < LANES; lane += WIDTH) {
            Floats sum = v_load(gradient + i + lane);
            if (other != NULL) {
                sum = v_add(sum, v_load(other + i + lane));
                v_store(gradient + i + lane, sum);
                v_store(other + i + lane, v_set(0));
            }
            v_store(squares + lane, v_fma(sum, sum, v_load(squares + lane)));
        }
    double total = 0;
    for (; i < count; i++) {
        if (other != NULL) {
            gradient[i] += other[i];
            other[i] = 0;
        }
        total += (double)(gradient[i] * gradient[i]);
    }
    for (size_t lane = 0; lane < LANES; lane++)
        total += (double)squares[lane];
    return total;
}

static double from_fixed(float *restrict gradient, int64_t *restrict sums, size_t count) {
    const int64_t limit = (int64_t)1 << 50;
    for (size_t i = 0; i < count; i++) {
        const Magic shifted = {.bits = MAX(-limit, MIN(limit, sums[i])) + MAGIC.bits};
        gradient[i] = (float)((shifted.real - MAGIC.real) / (1 << FIXED_POINT_BITS));
        sums[i] = 0;
    }
    return join_gradients(gradient, NULL, count);
}

/* Moments of an unused weight decay for ever; the floors keep them out of the slow subnormals. */
static void adam(float *weights, float *mean, float *variance, float *gradient, size_t count,
                 const AdamStep *step) {
    const AdamStep s = *step;
    for (size_t i = 0; i < count; i += WIDTH) {
        const int lanes = (int)MIN(count - i, WIDTH);
        const Floats g = v_mul(load_some(gradient + i, lanes), v_set(s.scale));
        const Floats m =
            v_fma(load_some(mean + i, lanes), v_set(s.beta1), v_fma(g, v_set(1 - s.beta1), v_set(1e-25F)));
        const Floats v = v_fma(load_some(variance + i, lanes), v_set(s.beta2),
                               v_fma(v_mul(g, g), v_set(1 - s.beta2), v_set(1e-30F)));
        const Floats change = v_div(m, v_add(v_sqrt(v), v_set(s.epsilon)));
        store_some(weights + i, v_fma(change, v_set(-s.rate), load_some(weights + i, lanes)), lanes);
        store_some(mean + i, m, lanes);
        store_some(variance + i, v, lanes);
        store_some(gradient + i, v_set(0), lanes);
    }
}
