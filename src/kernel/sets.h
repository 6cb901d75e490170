/* The kernel sets. Each is one file that defines vector operations and includes body.h. The CPU
 * checks live in dispatch.c, which is compiled for the plainest CPU. */
#ifndef RETAG_KERNEL_SETS_H
#define RETAG_KERNEL_SETS_H

#include "kernel/kernel.h"

extern const Kernels KERNELS_PLAIN, KERNELS_AVX2, KERNELS_AVX_VNNI, KERNELS_AVX512, KERNELS_AVX512_VNNI,
    KERNELS_NEON;

bool cpu_has_avx2(void);
bool cpu_has_avx_vnni(void);
bool cpu_has_avx512(void);
bool cpu_has_avx512_vnni(void);
bool cpu_has_neon(void);

/* int8 products take the depth in steps of two quads. */
enum { PANEL_VECTORS = 4, QUAD = 4, DEPTH_STEP = 2 * QUAD, STATE_SCALE = 127 };

#define INLINE static inline __attribute__((always_inline))
#define OUTLINE static __attribute__((noinline))
#define ROLLED _Pragma("GCC unroll 1")
#define TWICE _Pragma("GCC unroll 2")
#define UNROLL _Pragma("GCC unroll 8")

#endif
