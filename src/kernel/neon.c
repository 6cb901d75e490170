/* NEON with the signed byte dot product of Armv8.2. The operations are those of plain.c. */
#include <arm_neon.h>

#include "kernel/sets.h"

enum { WIDTH = 4, TILE_REGISTERS = 26, BYTE_ROWS = 4, BYTE_VECTORS = 4, STATE_OFFSET = 0 };

typedef float32x4_t Floats;
typedef int32x4_t Ints;
typedef int8x16_t Bytes;

INLINE Floats v_set(float value) {
    return vdupq_n_f32(value);
}
INLINE Floats v_load(const float *from) {
    return vld1q_f32(from);
}
INLINE void v_store(float *to, Floats value) {
    vst1q_f32(to, value);
}

INLINE Floats v_load_part(const float *from, int lanes) {
    return (Floats){from[0], lanes > 1 ? from[1] : 0, lanes > 2 ? from[2] : 0, 0};
}

INLINE void v_store_part(float *to, Floats value, int lanes) {
    for (int i = 0; i < lanes; i++)
        to[i] = value[i];
}

INLINE Floats v_add(Floats a, Floats b) {
    return vaddq_f32(a, b);
}
INLINE Floats v_sub(Floats a, Floats b) {
    return vsubq_f32(a, b);
}
INLINE Floats v_mul(Floats a, Floats b) {
    return vmulq_f32(a, b);
}
INLINE Floats v_div(Floats a, Floats b) {
    return vdivq_f32(a, b);
}
INLINE Floats v_sqrt(Floats a) {
    return vsqrtq_f32(a);
}
INLINE Floats v_min(Floats a, Floats b) {
    return vminq_f32(a, b);
}
INLINE Floats v_max(Floats a, Floats b) {
    return vmaxq_f32(a, b);
}
INLINE Floats v_fma(Floats a, Floats b, Floats c) {
    return vfmaq_f32(c, a, b);
}
INLINE float v_largest(Floats a) {
    return vmaxvq_f32(a);
}
INLINE unsigned v_equal_lanes(Floats a, Floats b) {
    return vaddvq_u32(vandq_u32(vceqq_f32(a, b), (uint32x4_t){1, 2, 4, 8}));
}
INLINE Ints v_round(Floats a) {
    return vcvtnq_s32_f32(a);
}
INLINE Floats v_from_ints(Ints a) {
    return vcvtq_f32_s32(a);
}
INLINE Floats v_power_of_two(Ints exponent) {
    return vreinterpretq_f32_s32(vshlq_n_s32(vaddq_s32(exponent, vdupq_n_s32(127)), 23));
}
INLINE Ints v_load_ints(const int32_t *from) {
    return vld1q_s32(from);
}
INLINE Bytes v_load_bytes(const int8_t *from) {
    return vld1q_s8(from);
}

INLINE Bytes v_set_quad(const char *from) {
    int32_t quad = 0;
    memcpy(&quad, from, sizeof quad);
    return vreinterpretq_s8_s32(vdupq_n_s32(quad));
}

INLINE void v_store_states(char *to, Ints value) {
    const int16x4_t words = vmovn_s32(value);
    const int8x8_t bytes = vmovn_s16(vcombine_s16(words, words));
    memcpy(to, &bytes, WIDTH);
}

INLINE Ints v_dot(Ints sum, Bytes states0, Bytes weights0, Bytes states1, Bytes weights1) {
    return vdotq_s32(vdotq_s32(sum, states0, weights0), states1, weights1);
}

#define SET KERNELS_NEON
#define SET_NAME "neon"
#define SET_SUPPORTED cpu_has_neon
#include "kernel/body.h"
