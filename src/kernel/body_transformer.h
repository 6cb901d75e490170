/* Part of body.h: the kernels of a transformer. */
#include "kernel/body_tiles.h"

/* A transformer's weights are far larger than the caches, so its product takes a panel in slices. A slice
 * stays in the cache while the rows pass by, and meanwhile the next one is fetched. Sums wait in `out`
 * between slices, so the cuts change no bit. */
enum { SLICE_DEPTH = 384, SLICE_ROWS = 16 * MOST_ROWS, SLICE_UNROLL = 4 };

typedef struct {
    Matrix out, in;       /* a panel's columns, and a slice's */
    const float *weights; /* [in.columns][PANEL] */
    const float *bias;    /* where the first slice's sums start; NULL for the others */
    const float *ahead;   /* how far the next slice has been fetched */
} SliceProduct;

INLINE void slice_step(Floats (*sums)[PANEL_VECTORS], const float *left, size_t stride, const float *weights,
                       int rows, int vectors) {
    Floats right[PANEL_VECTORS];
    UNROLL for (int v = 0; v < vectors; v++) right[v] = v_load(weights + (size_t)v * WIDTH);
    UNROLL for (int r = 0; r < rows; r++) {
        const Floats factor = v_set(left[(size_t)r * stride]);
        UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = v_fma(factor, right[v], sums[r][v]);
    }
}

INLINE void slice_sums(SliceProduct *product, int row, int rows, int column, int vectors) {
    const Matrix out = matrix_columns(matrix_rows(product->out, row, rows), column, vectors * WIDTH);
    const float *start = product->bias != NULL ? product->bias + column : out.data;
    const size_t start_stride = product->bias != NULL ? 0 : (size_t)out.stride;
    const size_t stride = (size_t)product->in.stride;
    const float *left = matrix_row(product->in, row);
    const float *end = left + product->in.columns;
    const float *weights = product->weights + column;
    const float *ahead = product->ahead;
    const int pace = MAX(1, SLICE_UNROLL * vectors * WIDTH * MOST_ROWS / SLICE_ROWS); /* a slice in all */
    Floats sums[MOST_ROWS][PANEL_VECTORS];
    UNROLL for (int r = 0; r < rows; r++) UNROLL for (int v = 0; v < vectors; v++) sums[r][v] =
        v_load(start + (size_t)r * start_stride + (size_t)v * WIDTH);
    for (; end - left >= SLICE_UNROLL; ahead += pace) {
        __builtin_prefetch(ahead, 0, 2);
        UNROLL for (int k = 0; k < SLICE_UNROLL; k++, left++, weights += PANEL)
            slice_step(sums, left, stride, weights, rows, vectors);
    }
    for (; left < end; left++, weights += PANEL)
        slice_step(sums, left, stride, weights, rows, vectors);
    UNROLL for (int r = 0; r < rows; r++) UNROLL for (int v = 0; v < vectors; v++)
        v_store(matrix_row(out, r) + (size_t)v * WIDTH, sums[r][v]);
    product->ahead = ahead;
}

#define SLICE_TILE(rows)                                                                               \
    OUTLINE void slice_tile_##rows(SliceProduct *product, int row) {                                   \
        const int vectors = (rows)*PANEL_VECTORS > TILE_REGISTERS ? PANEL_VECTORS / 2 : PANEL_VECTORS; \
        ROLLED for (int column = 0; column < PANEL; column += vectors * WIDTH)                         \
            slice_sums(product, row, rows, column, vectors);                                           \
    }
SLICE_TILE(1)
SLICE_TILE(6)

static void affine_rows(Matrix out, Matrix in, const Packed *weights, const float *bias) {
    const float *slice = weights->panels;
    for (int column = 0; column < weights->columns; column += PANEL)
        for (int k = 0; k < weights->depth; k += SLICE_DEPTH) {
            const int depth = MIN(SLICE_DEPTH, weights->depth - k);
            const float *next = slice + (size_t)depth * PANEL;
            SliceProduct product = {matrix_columns(out, column, PANEL), matrix_columns(in, k, depth), slice,
                                    k == 0 ? bias + column : NULL, next};
            int row = 0;
            for (; row + MOST_ROWS <= out.rows; row += MOST_ROWS)
                slice_tile_6(&product, row);
            for (; row < out.rows; row++)
                slice_tile_1(&product, row);
            slice = next;
        }
}

static void affine(Matrix out, Matrix in, const Packed *weights, const float *bias) {
    const int share = ROUND_UP(DIVIDE_UP(out.rows, MAX(1, out.rows / SLICE_ROWS)), MOST_ROWS);
    for (int row = 0; row < out.rows; row += share) {
        const int rows = MIN(share, out.rows - row);
        affine_rows(matrix_rows(out, row, rows), matrix_rows(in, row, rows), weights, bias);
    }
}

/* A sum runs in this many lanes whatever the vectors' width, so that every set adds in one order. */
enum { SUM_LANES = 16, SUM_VECTORS = SUM_LANES / WIDTH };

/* The sum of the values, or of their squares. */
INLINE float sum_in_lanes(const float *values, int count, bool squares) {
    float lanes[SUM_LANES];
    for (int v = 0; v < SUM_VECTORS; v++) {
        Floats sum = v_set(0);
        for (int i = v * WIDTH; i < count; i += SUM_LANES) {
            const Floats value = load_some(values + i, count - i);
            sum = squares ? v_fma(value, value, sum) : v_add(value, sum);
        }
        v_store(lanes + (size_t)v * WIDTH, sum);
    }
    UNROLL for (int half = SUM_LANES / 2; half > 0; half /= 2) {
        UNROLL for (int i = 0; i < half; i++) lanes[i] += lanes[i + half];
    }
    return lanes[0];
}

/* x Phi(x) = max(x, 0) - |x| Phi(-|x|). The tail is formula 26.2.17 of Abramowitz and Stegun. It is
 * held at |x| = 8, where it no longer counts, so that it never becomes a slow subnormal. */
static void gelu(float *values, int count) {
    for (int i = 0; i < count; i += WIDTH) {
        const Floats x = load_some(values + i, count - i);
        const Floats size = v_min(v_set(8), v_max(x, v_sub(v_set(0), x)));
        const Floats t = v_div(v_set(1), v_fma(size, v_set(0.2316419F), v_set(1)));
        Floats p = v_fma(t, v_fma(t, v_set(-0.530702715F), v_set(0.726576014F)), v_set(-0.710706871F));
        p = v_fma(t, v_fma(t, p, v_set(0.142248368F)), v_set(-0.127414796F));
        const Floats bell = exp_negative(v_mul(v_mul(size, size), v_set(-0.5F)));
        store_some(values + i, v_fma(v_mul(v_mul(size, t), p), bell, v_max(v_set(0), x)), count - i);
    }
}

/* The floor on a score likewise keeps weights and their products out of the subnormals. */
static void softmax(float *values, int count) {
    const Floats top = v_set(largest(values, count));
    for (int i = 0; i < count; i += WIDTH)
        store_some(values + i, exp_negative(v_max(v_set(-50), v_sub(load_some(values + i, count - i), top))),
                   count - i);
    const Floats scale = v_set(1 / sum_in_lanes(values, count, false));
    for (int i = 0; i < count; i += WIDTH)
        store_some(values + i, v_mul(load_some(values + i, count - i), scale), count - i);
}

static void layer_norm(float *values, const float *gain, const float *bias, float epsilon, int count) {
    const Floats mean = v_set(sum_in_lanes(values, count, false) / (float)count);
    for (int i = 0; i < count; i += WIDTH)
        store_some(values + i, v_sub(load_some(values + i, count - i), mean), count - i);
    const Floats scale = v_set(1 / sqrtf(sum_in_lanes(values, count, true) / (float)count + epsilon));
    for (int i = 0; i < count; i += WIDTH)
        store_some(values + i,
                   v_fma(v_mul(load_some(values + i, count - i), scale), load_some(gain + i, count - i),
                         load_some(bias + i, count - i)),
                   count - i);
}
