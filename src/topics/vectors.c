#include "topics/vectors.h"

#include <math.h>

#include "base/pulse.h"
#include "base/stop.h"

/* A tile of points stays in the cache while every query passes it. Its rows are padded so that they do not
 * all fall in the same cache sets. */
enum { TILE = 256, TILE_STRIDE = TILE + 16, QUERY_BLOCK = 48 };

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

bool products_scan(Matrix queries, Matrix points, ProductVisitor *visit, void *context, void *findings,
                   size_t size, const Par *par, Error *error) {
    const int start = (int)((int64_t)queries.rows * par_rank(par) / par_size(par));
    const int end = (int)((int64_t)queries.rows * (par_rank(par) + 1) / par_size(par));
    float *tile = memory_aligned((size_t)points.columns * TILE_STRIDE, sizeof(float));
    float *block = memory_aligned((size_t)QUERY_BLOCK * TILE, sizeof(float));
    bool ok = true;
    for (int first = 0; start < end && first < points.rows && (ok = stop_check(error)); first += TILE) {
        const int count = MIN(TILE, points.rows - first);
        const Matrix turned = {tile, points.columns, count, TILE_STRIDE};
        kernel_transpose(turned, matrix_rows(points, first, count));
        for (int query = start; query < end; query += QUERY_BLOCK) {
            const Matrix products = {block, MIN(QUERY_BLOCK, end - query), count, TILE};
            memset(block, 0, (size_t)products.rows * TILE * sizeof(float));
            kernels()->multiply(products, matrix_rows(queries, query, products.rows), turned);
            for (int row = 0; row < products.rows; row++)
                visit(context, query + row, first, matrix_row(products, row), count);
        }
        pulse_beat();
    }
    free(block);
    free(tile);
    Buffer all = {0};
    par_gather(par, (Str){(char *)findings + (size_t)start * size, (size_t)(end - start) * size}, &all);
    memory_copy(findings, all.items, all.count);
    VECTOR_FREE(all);
    return par_agree(par, ok, error);
}
