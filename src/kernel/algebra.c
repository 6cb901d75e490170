#include "kernel/algebra.h"

#include <math.h>
#include <string.h>

Matrix matrix_create(int rows, int columns) {
    return matrix_of(NEW_ARRAY(float, (size_t)rows *(size_t)columns + 1), rows, columns);
}

float vector_dot(const float *a, const float *b, int count) {
    enum { LANES = 16 };
    float sums[LANES] = {0};
    int i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    float sum = 0;
    for (; i < count; i++)
        sum += a[i] * b[i];
    for (int lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

void vector_scale(float *vector, float factor, int count) {
    for (int i = 0; i < count; i++)
        vector[i] *= factor;
}

float vector_normalise(float *vector, int count) {
    const float length = sqrtf(vector_dot(vector, vector, count));
    vector_scale(vector, length > 1e-5F ? 1 / length : 0, count);
    return length;
}

/* Gram-Schmidt on coefficients: fills `mixes`, whose row j says how to mix the columns into the jth of an
 * orthonormal set, given their products with each other. */
static void find_mixes(Matrix mixes, Matrix gram) {
    const size_t size = (size_t)gram.rows;
    double *mix = NEW_ARRAY(double, size *size);
    for (size_t j = 0; j < size; j++) {
        const float *products = matrix_row(gram, (int)j);
        double *own = mix + j * size;
        double left = (double)products[j];
        own[j] = 1;
        for (size_t k = 0; k < j; k++) {
            double along = 0;
            for (size_t i = 0; i <= k; i++)
                along += mix[k * size + i] * (double)products[i];
            for (size_t i = 0; i <= k; i++)
                own[i] -= along * mix[k * size + i];
            left -= along * along;
        }
        const double scale = left > 1e-4 * (double)products[j] ? 1 / sqrt(left) : 0; /* or it is rounding */
        for (size_t i = 0; i <= j; i++)
            matrix_row(mixes, (int)i)[j] = (float)(own[i] *= scale);
    }
    free(mix);
}

void matrix_orthonormalise(Matrix matrix) {
    enum { TILE = 256 };
    const int width = matrix.columns;
    const Matrix gram = matrix_create(width, width);
    const Matrix mixes = matrix_create(width, width);
    float *scratch = NEW_ARRAY(float, TILE *width);
    for (int first = 0; first < matrix.rows; first += TILE) {
        const Matrix rows = matrix_rows(matrix, first, MIN(TILE, matrix.rows - first));
        const Matrix turned = matrix_of(scratch, width, rows.rows);
        kernel_transpose(turned, rows);
        kernels()->multiply(gram, turned, rows);
    }
    find_mixes(mixes, gram);
    for (int first = 0; first < matrix.rows; first += TILE) {
        const Matrix rows = matrix_rows(matrix, first, MIN(TILE, matrix.rows - first));
        const Matrix old = matrix_of(scratch, rows.rows, width);
        for (int row = 0; row < rows.rows; row++) {
            matrix_copy_row(old, row, rows, row);
            memset(matrix_row(rows, row), 0, (size_t)width * sizeof(float));
        }
        kernels()->multiply(rows, old, mixes);
    }
    free(scratch);
    free(mixes.data);
    free(gram.data);
}

SparseRows sparse_create(void) {
    SparseRows rows = {0};
    VECTOR_RESERVE(rows.entries, 1);
    VECTOR_RESERVE(rows.ends, 1);
    return rows;
}

void sparse_free(SparseRows *rows) {
    VECTOR_FREE(rows->entries);
    VECTOR_FREE(rows->ends);
}

void sparse_multiply(Matrix to, const SparseRows *rows, Matrix from, bool transposed) {
    memset(to.data, 0, (size_t)to.rows * (size_t)to.stride * sizeof(float));
    for (size_t row = 0; row < rows->ends.count; row++)
        for (size_t i = sparse_row_start(rows, row); i < rows->ends.items[row]; i++) {
            const SparseEntry entry = rows->entries.items[i];
            kernels()->add_scaled(matrix_row(to, transposed ? entry.column : (int)row),
                                  matrix_row(from, transposed ? (int)row : entry.column), entry.value,
                                  to.columns);
        }
}
