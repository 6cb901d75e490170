/* The plain C set: vectors of one lane. It runs anywhere, and is the twin that tests hold the
 * other sets against. */
#include <float.h>
#include <math.h>

#include "kernel/sets.h"

enum { WIDTH = 1, TILE_REGISTERS = 14, BYTE_ROWS = 2, BYTE_VECTORS = 4, STATE_OFFSET = 0 };

typedef float Floats;
typedef int32_t Ints;
typedef const int8_t *Bytes;

INLINE Floats v_set(float value) {
    return value;
}
INLINE Floats v_load(const float *from) {
    return *from;
}
INLINE void v_store(float *to, Floats value) {
    *to = value;
}
INLINE Floats v_load_part(const float *from, int lanes) {
    return lanes > 0 ? *from : 0;
}
INLINE void v_store_part(float *to, Floats value, int lanes) {
    if (lanes > 0)
        *to = value;
}
INLINE Floats v_add(Floats a, Floats b) {
    return a + b;
}
INLINE Floats v_sub(Floats a, Floats b) {
    return a - b;
}
INLINE Floats v_mul(Floats a, Floats b) {
    return a * b;
}
INLINE Floats v_div(Floats a, Floats b) {
    return a / b;
}
INLINE Floats v_sqrt(Floats a) {
    return sqrtf(a);
}
/* Both give b if it is NaN. */
INLINE Floats v_min(Floats a, Floats b) {
    return a < b ? a : b;
}
INLINE Floats v_max(Floats a, Floats b) {
    return a > b ? a : b;
}
INLINE float v_largest(Floats a) {
    return a;
}
INLINE unsigned v_equal_lanes(Floats a, Floats b) {
    return a == b;
}

/* a b + c, rounded once. Without the instruction fmaf is very slow, so it gets only the sums that
 * rounding twice could change: those halfway between two floats, and subnormal ones. */
INLINE Floats v_fma(Floats a, Floats b, Floats c) {
    const double sum = (double)a * (double)b + (double)c;
    uint64_t bits = 0;
    memcpy(&bits, &sum, sizeof bits);
    const bool delicate = (bits & 0x1FFFFFFF) == 0x10000000 || (sum != 0 && fabs(sum) < (double)FLT_MIN);
    return delicate ? fmaf(a, b, c) : (float)sum;
}

/* Ties go to even. */
INLINE Ints v_round(Floats a) {
    return (Ints)lrintf(a);
}
INLINE Floats v_from_ints(Ints a) {
    return (float)a;
}
INLINE Floats v_power_of_two(Ints exponent) {
    return ldexpf(1, exponent);
}
INLINE Ints v_load_ints(const int32_t *from) {
    return *from;
}
INLINE Bytes v_load_bytes(const int8_t *from) {
    return from;
}
INLINE Bytes v_set_quad(const char *from) {
    return (Bytes)from;
}
INLINE void v_store_states(char *to, Ints value) {
    *(int8_t *)to = (int8_t)(value + STATE_OFFSET);
}

/* Adds two products of a quad of states and a quad of weights. */
INLINE Ints v_dot(Ints sum, Bytes states0, Bytes weights0, Bytes states1, Bytes weights1) {
    for (int i = 0; i < QUAD; i++)
        sum += states0[i] * weights0[i] + states1[i] * weights1[i];
    return sum;
}

static bool always(void) {
    return true;
}

#define SET KERNELS_PLAIN
#define SET_NAME "plain"
#define SET_SUPPORTED always
#include "kernel/body.h"
