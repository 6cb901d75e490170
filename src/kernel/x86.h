/* The x86 intrinsics. With RETAG_EMULATE, SIMDe's portable versions stand in, so that tests can run
 * a set on a CPU that lacks it. */
#ifndef RETAG_KERNEL_X86_H
#define RETAG_KERNEL_X86_H

#ifdef RETAG_EMULATE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#else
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
