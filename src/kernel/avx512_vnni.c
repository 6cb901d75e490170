/* AVX-512 with its byte dot product. */
#include "kernel/vectors_512.h"

INLINE Ints v_dot(Ints sum, Bytes states0, Bytes weights0, Bytes states1, Bytes weights1) {
    return (Ints)_mm512_dpbusd_epi32(_mm512_dpbusd_epi32((__m512i)sum, states0, weights0), states1, weights1);
}

#define SET KERNELS_AVX512_VNNI
#define SET_NAME "avx512-vnni"
#define SET_SUPPORTED cpu_has_avx512_vnni
#include "kernel/body.h"
