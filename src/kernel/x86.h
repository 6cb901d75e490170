/* The x86 intrinsics. Tests define RETAG_EMULATE and supply stand-ins, to run a set on a CPU that
 * lacks it. */
#ifndef RETAG_KERNEL_X86_H
#define RETAG_KERNEL_X86_H

#ifndef RETAG_EMULATE
#include <immintrin.h>
#endif

#include "kernel/sets.h"

INLINE int32_t load_quad(const char *from) {
    int32_t quad = 0;
    memcpy(&quad, from, sizeof quad);
    return quad;
}

INLINE float largest_of_eight(__m256 a) {
    __m128 top = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    top = _mm_max_ps(top, _mm_movehl_ps(top, top));
    return _mm_cvtss_f32(_mm_max_ss(top, _mm_shuffle_ps(top, top, 1)));
}

#define SQUARE 8

/* Each half of a vector turns over four rows by four columns. */
INLINE void transpose_square(float *to, size_t to_stride, const float *from, size_t from_stride) {
    UNROLL for (size_t half = 0; half < SQUARE; half += 4) {
        __m256 rows[4];
        UNROLL for (size_t r = 0; r < 4; r++) rows[r] =
            _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(from + r * from_stride + half)),
                                 _mm_loadu_ps(from + (r + 4) * from_stride + half), 1);
        const __m256 low[] = {_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3])};
        const __m256 high[] = {_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])};
        _mm256_storeu_ps(to + half * to_stride, _mm256_shuffle_ps(low[0], low[1], 0x44));
        _mm256_storeu_ps(to + (half + 1) * to_stride, _mm256_shuffle_ps(low[0], low[1], 0xEE));
        _mm256_storeu_ps(to + (half + 2) * to_stride, _mm256_shuffle_ps(high[0], high[1], 0x44));
        _mm256_storeu_ps(to + (half + 3) * to_stride, _mm256_shuffle_ps(high[0], high[1], 0xEE));
    }
}

#endif
