/* AVX-512 without VNNI. pack.c keeps the 16-bit sums from overflowing. */
#include "kernel/vectors_512.h"

INLINE Ints v_dot(Ints sum, Bytes states0, Bytes weights0, Bytes states1, Bytes weights1) {
    const __m512i pairs =
        _mm512_add_epi16(_mm512_maddubs_epi16(states0, weights0), _mm512_maddubs_epi16(states1, weights1));
    return (Ints)_mm512_add_epi32((__m512i)sum, _mm512_madd_epi16(pairs, _mm512_set1_epi16(1)));
}

#define SET KERNELS_AVX512
#define SET_NAME "avx512"
#define SET_SUPPORTED cpu_has_avx512
#include "kernel/body.h"
