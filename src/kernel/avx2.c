/* AVX2 with FMA. pack.c keeps the 16-bit sums from overflowing. */
#include "kernel/vectors_256.h"

INLINE Ints v_dot(Ints sum, Bytes states0, Bytes weights0, Bytes states1, Bytes weights1) {
    const __m256i pairs =
        _mm256_add_epi16(_mm256_maddubs_epi16(states0, weights0), _mm256_maddubs_epi16(states1, weights1));
    return (Ints)_mm256_add_epi32((__m256i)sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}

#define SET KERNELS_AVX2
#define SET_NAME "avx2"
#define SET_SUPPORTED cpu_has_avx2
#include "kernel/body.h"
