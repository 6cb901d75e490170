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

#endif
