/* The operations of plain.c on 512-bit vectors, v_dot aside. */
#include "kernel/x86.h"

enum { WIDTH = 16, TILE_REGISTERS = 26, BYTE_ROWS = 4, BYTE_VECTORS = 4, STATE_OFFSET = 128 };

typedef __m512 Floats;
typedef int32_t Ints __attribute__((vector_size(64))); /* as __m512i, GCC copies each sum at each product */
typedef __m512i Bytes;

INLINE uint16_t first_lanes(int lanes) {
    return (uint16_t)((1U << lanes) - 1);
}
INLINE Floats v_set(float value) {
    return _mm512_set1_ps(value);
}
INLINE Floats v_load(const float *from) {
    return _mm512_loadu_ps(from);
}
INLINE void v_store(float *to, Floats value) {
    _mm512_storeu_ps(to, value);
}
INLINE Floats v_load_part(const float *from, int lanes) {
    return _mm512_maskz_loadu_ps(first_lanes(lanes), from);
}
INLINE void v_store_part(float *to, Floats value, int lanes) {
    _mm512_mask_storeu_ps(to, first_lanes(lanes), value);
}
INLINE Floats v_add(Floats a, Floats b) {
    return _mm512_add_ps(a, b);
}
INLINE Floats v_sub(Floats a, Floats b) {
    return _mm512_sub_ps(a, b);
}
INLINE Floats v_mul(Floats a, Floats b) {
    return _mm512_mul_ps(a, b);
}
INLINE Floats v_div(Floats a, Floats b) {
    return _mm512_div_ps(a, b);
}
INLINE Floats v_sqrt(Floats a) {
    return _mm512_sqrt_ps(a);
}
INLINE Floats v_min(Floats a, Floats b) {
    return _mm512_min_ps(a, b);
}
INLINE Floats v_max(Floats a, Floats b) {
    return _mm512_max_ps(a, b);
}
INLINE Floats v_fma(Floats a, Floats b, Floats c) {
    return _mm512_fmadd_ps(a, b, c);
}
INLINE float v_largest(Floats a) {
    return largest_of_eight(_mm256_max_ps(_mm512_castps512_ps256(a), _mm512_extractf32x8_ps(a, 1)));
}
INLINE unsigned v_equal_lanes(Floats a, Floats b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ);
}
INLINE Ints v_round(Floats a) {
    return (Ints)_mm512_cvtps_epi32(a);
}
INLINE Floats v_from_ints(Ints a) {
    return _mm512_cvtepi32_ps((__m512i)a);
}
INLINE Floats v_power_of_two(Ints exponent) {
    return _mm512_castsi512_ps(
        _mm512_slli_epi32(_mm512_add_epi32((__m512i)exponent, _mm512_set1_epi32(127)), 23));
}
INLINE Ints v_load_ints(const int32_t *from) {
    return (Ints)_mm512_loadu_si512(from);
}
INLINE Bytes v_load_bytes(const int8_t *from) {
    return _mm512_load_si512(from);
}
INLINE Bytes v_set_quad(const char *from) {
    return _mm512_set1_epi32(load_quad(from));
}
INLINE void v_store_states(char *to, Ints value) {
    _mm_storeu_si128((void *)to,
                     _mm_xor_si128(_mm512_cvtsepi32_epi8((__m512i)value), _mm_set1_epi8(-STATE_OFFSET)));
}
