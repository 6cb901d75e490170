/* Part of body.h: functions of one vector. */
#ifndef RETAG_KERNEL_BODY_MATH_H
#define RETAG_KERNEL_BODY_MATH_H

#include <math.h>

#include "kernel/sets.h"

/* `count` may exceed WIDTH; lanes past it read as 0. */
INLINE Floats load_some(const float *from, int count) {
    return count >= WIDTH ? v_load(from) : v_load_part(from, count);
}

INLINE void store_some(float *to, Floats value, int count) {
    if (count >= WIDTH)
        v_store(to, value);
    else
        v_store_part(to, value, count);
}

/* A minimax rational function on [-7.5, 7.5]; absolute error 8e-7. NaN stays NaN. */
INLINE Floats tanh_fine(Floats x) {
    x = v_max(v_set(-7.5F), v_min(v_set(7.5F), x));
    const Floats u = v_mul(x, x);
    Floats p = v_fma(u, v_set(-6.64307396e-09F), v_set(7.42283126e-06F));
    p = v_fma(u, v_fma(u, v_fma(u, p, v_set(0.0027292664F)), v_set(0.127437422F)), v_set(0.999999457F));
    const Floats q = v_fma(
        u, v_fma(u, v_fma(u, v_set(0.000201069078F), v_set(0.0229877894F)), v_set(0.460768695F)), v_set(1));
    return v_div(v_mul(x, p), q);
}

/* The same on [-5, 5], for int8; absolute error 5e-5. */
INLINE Floats tanh_coarse(Floats x) {
    x = v_max(v_set(-5), v_min(v_set(5), x));
    const Floats u = v_mul(x, x);
    const Floats p = v_fma(u, v_fma(u, v_set(0.000654935793F), v_set(0.101722867F)), v_set(0.999810126F));
    const Floats q = v_fma(u, v_fma(u, v_set(0.0126390992F), v_set(0.43450375F)), v_set(1));
    return v_div(v_mul(x, p), q);
}

/* sigmoid(2x) from tanh(x). */
INLINE Floats to_sigmoid(Floats tanh_of_half) {
    return v_fma(tanh_of_half, v_set(0.5F), v_set(0.5F));
}

INLINE Floats sigmoid(Floats x) {
    return to_sigmoid(tanh_fine(v_mul(x, v_set(0.5F))));
}

/* For x <= 0: 2^n times a polynomial in x - n ln 2. */
INLINE Floats exp_negative(Floats x) {
    x = v_max(v_set(-87), x);
    const Ints n = v_round(v_mul(x, v_set(1.44269504F)));
    const Floats r =
        v_fma(v_from_ints(n), v_set(2.12194440e-4F), v_fma(v_from_ints(n), v_set(-0.693359375F), x));
    Floats p = v_fma(r, v_fma(r, v_set(0.00829172265F), v_set(0.0419150704F)), v_set(0.16667663F));
    p = v_fma(r, v_fma(r, v_fma(r, p, v_set(0.499988987F)), v_set(0.999999666F)), v_set(1));
    return v_mul(p, v_power_of_two(n));
}

#endif
