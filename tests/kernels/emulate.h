/* The x86 intrinsics through SIMDe, so that a set can run on a CPU that lacks it. Those that SIMDe
 * lacks, or does not round as the instruction does, are built from their 256-bit halves. */
#ifndef RETAG_TESTS_EMULATE_H
#define RETAG_TESTS_EMULATE_H

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#define __m512 simde__m512
#define __m512i simde__m512i

typedef union {
    simde__m512 floats;
    simde__m512i ints;
    __m256 float_halves[2];
    __m256i int_halves[2];
    float float_lanes[16];
    int32_t int_lanes[16];
    uint8_t bytes[64];
} Wide;

#define FLOAT_HALF(vector, half) ((Wide){.floats = (vector)}.float_halves[half])
#define INT_HALF(vector, half) ((Wide){.ints = (vector)}.int_halves[half])

#undef _mm512_fmadd_ps
#define _mm512_fmadd_ps emulated_mm512_fmadd_ps
static inline simde__m512 _mm512_fmadd_ps(simde__m512 a, simde__m512 b, simde__m512 c) {
    return (Wide){.float_halves = {_mm256_fmadd_ps(FLOAT_HALF(a, 0), FLOAT_HALF(b, 0), FLOAT_HALF(c, 0)),
                                   _mm256_fmadd_ps(FLOAT_HALF(a, 1), FLOAT_HALF(b, 1), FLOAT_HALF(c, 1))}}
        .floats;
}

#undef _mm512_cvtps_epi32
#define _mm512_cvtps_epi32(a) \
    ((Wide){.int_halves = {_mm256_cvtps_epi32(FLOAT_HALF(a, 0)), _mm256_cvtps_epi32(FLOAT_HALF(a, 1))}}.ints)
#undef _mm512_cvtepi32_ps
#define _mm512_cvtepi32_ps(a) \
    ((Wide){.float_halves = {_mm256_cvtepi32_ps(INT_HALF(a, 0)), _mm256_cvtepi32_ps(INT_HALF(a, 1))}}.floats)
#undef _mm512_extractf32x8_ps
#define _mm512_extractf32x8_ps(a, half) FLOAT_HALF(a, half)

#undef _mm512_maskz_loadu_ps
#define _mm512_maskz_loadu_ps emulated_mm512_maskz_loadu_ps
static inline simde__m512 _mm512_maskz_loadu_ps(unsigned mask, const float *from) {
    Wide result;
    for (int lane = 0; lane < 16; lane++)
        result.float_lanes[lane] = (mask >> lane & 1) != 0 ? from[lane] : 0;
    return result.floats;
}

#undef _mm512_mask_storeu_ps
#define _mm512_mask_storeu_ps emulated_mm512_mask_storeu_ps
static inline void _mm512_mask_storeu_ps(float *to, unsigned mask, simde__m512 value) {
    for (int lane = 0; lane < 16; lane++)
        if ((mask >> lane & 1) != 0)
            to[lane] = (Wide){.floats = value}.float_lanes[lane];
}

#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#undef _mm512_cvtsepi32_epi8
#define _mm512_cvtsepi32_epi8 simde_mm512_cvtsepi32_epi8

/* AVX-VNNI's instruction is AVX-512's in another encoding. */
#undef _mm256_dpbusd_avx_epi32
#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32

#endif
