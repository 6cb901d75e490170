#include <cblas.h>

#include "kernel/kernel.h"

void kernel_blas(Matrix c, Matrix a, Matrix b, BlasForm form) {
    static bool configured;
    if (!configured) {
        openblas_set_num_threads(1);
        configured = true;
    }
    const int depth = form == BLAS_TRANSPOSE_A ? a.rows : a.columns;
    if (c.rows > 0 && c.columns > 0 && depth > 0)
        cblas_sgemm(CblasRowMajor, form == BLAS_TRANSPOSE_A ? CblasTrans : CblasNoTrans,
                    form == BLAS_TRANSPOSE_B ? CblasTrans : CblasNoTrans, c.rows, c.columns, depth, 1, a.data,
                    a.stride, b.data, b.stride, 1, c.data, c.stride);
}
