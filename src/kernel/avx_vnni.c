/* AVX2 with the byte dot product of AVX-VNNI. */
#include "kernel/vectors_256.h"

INLINE Ints v_dot(Ints sum, Bytes states0, Bytes weights0, Bytes states1, Bytes weights1) {
    return (Ints)_mm256_dpbusd_avx_epi32(_mm256_dpbusd_avx_epi32((__m256i)sum, states0, weights0), states1,
                                         weights1);
}

#define SET KERNELS_AVX_VNNI
#define SET_NAME "avx-vnni"
#define SET_SUPPORTED cpu_has_avx_vnni
#include "kernel/body.h"
