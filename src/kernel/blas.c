#include <cblas.h>
#include <sched.h>

#include "kernel/kernel.h"

/* As it loads, OpenBLAS starts a spinning thread for each CPU that the process may use: on a large
 * node, thousands over all ranks. The environment cannot be changed that early, so the process is
 * held to one CPU while its libraries load. */
static cpu_set_t allowed_cpus;

static void narrow_cpus(void) {
    const int current = sched_getcpu();
    if (current < 0 || sched_getaffinity(0, sizeof allowed_cpus, &allowed_cpus) != 0)
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)current, &one);
    sched_setaffinity(0, sizeof one, &one);
}

#if !defined(__PIC__) || defined(__PIE__) /* a shared object, as SimGrid builds, has no such hook */
__attribute__((section(".preinit_array")))
#endif
__attribute__((used)) static void (*const BEFORE_LIBRARIES)(void) = narrow_cpus;

__attribute__((constructor)) static void after_libraries(void) {
    if (CPU_COUNT(&allowed_cpus) > 0)
        sched_setaffinity(0, sizeof allowed_cpus, &allowed_cpus);
    openblas_set_num_threads(1);
}

void kernel_blas(Matrix c, Matrix a, Matrix b, BlasForm form) {
    const int depth = form == BLAS_TRANSPOSE_A ? a.rows : a.columns;
    if (c.rows > 0 && c.columns > 0 && depth > 0)
        cblas_sgemm(CblasRowMajor, form == BLAS_TRANSPOSE_A ? CblasTrans : CblasNoTrans,
                    form == BLAS_TRANSPOSE_B ? CblasTrans : CblasNoTrans, c.rows, c.columns, depth, 1, a.data,
                    a.stride, b.data, b.stride, 1, c.data, c.stride);
}
