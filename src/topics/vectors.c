#include "topics/vectors.h"

#include "base/pulse.h"
#include "base/stop.h"

/* A tile of points stays in the cache while every query passes it. Its rows are padded so that they do not
 * all fall in the same cache sets. */
enum { TILE = 256, TILE_STRIDE = TILE + 16, QUERY_BLOCK = 48 };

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
