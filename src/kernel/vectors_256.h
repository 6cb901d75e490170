/* The operations of plain.c on 256-bit vectors, v_dot aside. */
#include "kernel/x86.h"

enum { WIDTH = 8, TILE_REGISTERS = 14, BYTE_ROWS = 3, BYTE_VECTORS = 2, STATE_OFFSET = 128 };

typedef __m256 Floats;
typedef int32_t Ints __attribute__((vector_size(32))); /* as __m256i, GCC copies each sum at each product */
typedef __m256i Bytes;

INLINE __m256i first_lanes(int lanes) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(lanes), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
INLINE Floats v_set(float value) {
    return _mm256_set1_ps(value);
}
INLINE Floats v_load(const float *from) {
    return _mm256_loadu_ps(from);
}
INLINE void v_store(float *to, Floats value) {
    _mm256_storeu_ps(to, value);
}
INLINE Floats v_load_part(const float *from, int lanes) {
    return _mm256_maskload_ps(from, first_lanes(lanes));
}

/* The masked store is very slow on AMD. */
INLINE void v_store_part(float *to, Floats value, int lanes) {
    __m128 part = _mm256_castps256_ps128(value);
    if (lanes & 4) {
        _mm_storeu_ps(to, part);
        part = _mm256_extractf128_ps(value, 1);
        to += 4;
    }
    for (int i = 0; i < (lanes & 3); i++, part = _mm_shuffle_ps(part, part, 0x39))
        _mm_store_ss(to + i, part);
}

INLINE Floats v_add(Floats a, Floats b) {
    return _mm256_add_ps(a, b);
}
INLINE Floats v_sub(Floats a, Floats b) {
    return _mm256_sub_ps(a, b);
}
INLINE Floats v_mul(Floats a, Floats b) {
    return _mm256_mul_ps(a, b);
}
INLINE Floats v_div(Floats a, Floats b) {
    return _mm256_div_ps(a, b);
}
INLINE Floats v_sqrt(Floats a) {
    return _mm256_sqrt_ps(a);
}
INLINE Floats v_min(Floats a, Floats b) {
    return _mm256_min_ps(a, b);
}
INLINE Floats v_max(Floats a, Floats b) {
    return _mm256_max_ps(a, b);
}
INLINE Floats v_fma(Floats a, Floats b, Floats c) {
    return _mm256_fmadd_ps(a, b, c);
}
INLINE float v_largest(Floats a) {
    return largest_of_eight(a);
}
INLINE unsigned v_equal_lanes(Floats a, Floats b) {
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_EQ_OQ));
}
INLINE Ints v_round(Floats a) {
    return (Ints)_mm256_cvtps_epi32(a);
}
INLINE Floats v_from_ints(Ints a) {
    return _mm256_cvtepi32_ps((__m256i)a);
}
INLINE Floats v_power_of_two(Ints exponent) {
    return _mm256_castsi256_ps(
        _mm256_slli_epi32(_mm256_add_epi32((__m256i)exponent, _mm256_set1_epi32(127)), 23));
}
INLINE Ints v_load_ints(const int32_t *from) {
    return (Ints)_mm256_loadu_si256((const void *)from);
}
INLINE Bytes v_load_bytes(const int8_t *from) {
    return _mm256_load_si256((const void *)from);
}
INLINE Bytes v_set_quad(const char *from) {
    return _mm256_set1_epi32(load_quad(from));
}

INLINE void v_store_states(char *to, Ints value) {
    const __m128i words =
        _mm_packs_epi32(_mm256_castsi256_si128((__m256i)value), _mm256_extracti128_si256((__m256i)value, 1));
    _mm_storel_epi64((void *)to, _mm_xor_si128(_mm_packs_epi16(words, words), _mm_set1_epi8(-STATE_OFFSET)));
}
