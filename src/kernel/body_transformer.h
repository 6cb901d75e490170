/* Part of body.h: what a transformer needs between its products. */
#include "kernel/body_math.h"

/* A sum runs in this many lanes whatever the vectors' width, so that every set adds in one order. */
enum { SUM_LANES = 16, SUM_VECTORS = SUM_LANES / WIDTH };

/* The sum of the values, or of their squares. */
INLINE float sum_in_lanes(const float *values, int count, bool squares) {
    float lanes[SUM_LANES];
    for (int v = 0; v < SUM_VECTORS; v++) {
        Floats sum = v_set(0);
        for (int i = v * WIDTH; i < count; i += SUM_LANES) {
            const Floats value = load_some(values + i, count - i);
            sum = squares ? v_fma(value, value, sum) : v_add(value, sum);
        }
        v_store(lanes + (size_t)v * WIDTH, sum);
    }
    UNROLL for (int half = SUM_LANES / 2; half > 0; half /= 2) {
        UNROLL for (int i = 0; i < half; i++) lanes[i] += lanes[i + half];
    }
    return lanes[0];
}

INLINE float largest(const float *values, int count) {
    Floats top = v_set(values[0]);
    int i = 0;
    for (; i + WIDTH <= count; i += WIDTH)
        top = v_max(top, v_load(values + i));
    float result = v_largest(top);
    for (; i < count; i++)
        result = MAX(result, values[i]);
    return result;
}

/* x Phi(x) = max(x, 0) - |x| Phi(-|x|). The tail is formula 26.2.17 of Abramowitz and Stegun. It is
 * held at |x| = 8, where it no longer counts, so that it never becomes a slow subnormal. */
static void gelu(float *values, int count) {
    for (int i = 0; i < count; i += WIDTH) {
        const Floats x = load_some(values + i, count - i);
        const Floats size = v_min(v_set(8), v_max(x, v_sub(v_set(0), x)));
        const Floats t = v_div(v_set(1), v_fma(size, v_set(0.2316419F), v_set(1)));
        Floats p = v_fma(t, v_fma(t, v_set(-0.530702715F), v_set(0.726576014F)), v_set(-0.710706871F));
        p = v_fma(t, v_fma(t, p, v_set(0.142248368F)), v_set(-0.127414796F));
        const Floats bell = exp_negative(v_mul(v_mul(size, size), v_set(-0.5F)));
        store_some(values + i, v_fma(v_mul(v_mul(size, t), p), bell, v_max(v_set(0), x)), count - i);
    }
}

/* The floor on a score likewise keeps weights and their products out of the subnormals. */
static void softmax(float *values, int count) {
    const Floats top = v_set(largest(values, count));
    for (int i = 0; i < count; i += WIDTH)
        store_some(values + i, exp_negative(v_max(v_set(-50), v_sub(load_some(values + i, count - i), top))),
                   count - i);
    const Floats scale = v_set(1 / sum_in_lanes(values, count, false));
    for (int i = 0; i < count; i += WIDTH)
        store_some(values + i, v_mul(load_some(values + i, count - i), scale), count - i);
}

static void layer_norm(float *values, const float *gain, const float *bias, float epsilon, int count) {
    const Floats mean = v_set(sum_in_lanes(values, count, false) / (float)count);
    for (int i = 0; i < count; i += WIDTH)
        store_some(values + i, v_sub(load_some(values + i, count - i), mean), count - i);
    const Floats scale = v_set(1 / sqrtf(sum_in_lanes(values, count, true) / (float)count + epsilon));
    for (int i = 0; i < count; i += WIDTH)
        store_some(values + i,
                   v_fma(v_mul(load_some(values + i, count - i), scale), load_some(gain + i, count - i),
                         load_some(bias + i, count - i)),
                   count - i);
}
