/* Part of body.h: the products of packed weights, a panel of columns at a time. Each tile shape is a small
 * function of its own; inlined into a large one, the compiler spills its sums to memory. */
#ifndef RETAG_KERNEL_BODY_TILES_H
#define RETAG_KERNEL_BODY_TILES_H

#include "kernel/body_math.h"

enum { PANEL = PANEL_VECTORS * WIDTH, MOST_ROWS = 6, BLOCK_ROWS = STEP_SENTENCES };

/* One row of a panel. A block of BLOCK_ROWS of them stays in the first-level cache. */
typedef Floats PanelRow[PANEL_VECTORS];

typedef struct {
    const float *left, *right;
    size_t left_stride, right_stride;
    int depth;
} FloatProduct;

/* `vectors` columns of vectors from `first` on. Callers pass constants, so that
 * the loops unroll and the sums stay in registers. */
INLINE void float_sums(PanelRow *out, const FloatProduct *product, int row, int rows, int first,
                       int vectors) {
    const size_t stride = product->left_stride;
    const float *left = product->left + (size_t)row * stride;
    const float *column = product->right + (size_t)first * WIDTH;
    Floats sums[MOST_ROWS][PANEL_VECTORS];
    UNROLL for (int r = 0; r < rows; r++) UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = v_set(0);
    for (const float *end = left + product->depth; left < end; left++, column += product->right_stride) {
        Floats right[PANEL_VECTORS];
        UNROLL for (int v = 0; v < vectors; v++) right[v] = v_load(column + (size_t)v * WIDTH);
        UNROLL for (int r = 0; r < rows; r++) {
            const Floats factor = v_set(left[(size_t)r * stride]);
            UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = v_fma(factor, right[v], sums[r][v]);
        }
    }
    UNROLL for (int r = 0; r < rows; r++) UNROLL for (int v = 0; v < vectors; v++) out[row + r][first + v] =
        sums[r][v];
}

#define FLOAT_TILE(rows)                                                                               \
    OUTLINE void float_tile_##rows(PanelRow *out, const FloatProduct *product, int row) {              \
        const int vectors = (rows)*PANEL_VECTORS > TILE_REGISTERS ? PANEL_VECTORS / 2 : PANEL_VECTORS; \
        ROLLED for (int first = 0; first < PANEL_VECTORS; first += vectors)                            \
            float_sums(out, product, row, rows, first, vectors);                                       \
    }
FLOAT_TILE(1)
FLOAT_TILE(2)
FLOAT_TILE(4)
FLOAT_TILE(5)
FLOAT_TILE(6)

/* out = left right, for a whole panel. */
static void float_panel(PanelRow *out, const FloatProduct *product, int rows) {
    int row = 0;
    for (; rows - row >= 6 && rows - row != 7; row += 6)
        float_tile_6(out, product, row);
    for (; rows - row >= 5; row += 5)
        float_tile_5(out, product, row);
    for (; rows - row >= 4; row += 4)
        float_tile_4(out, product, row);
    for (; rows - row >= 2; row += 2)
        float_tile_2(out, product, row);
    if (row < rows)
        float_tile_1(out, product, row);
}

/* Where a panel's rows go. With `addends`, each row has its own added, from the panel's column on. */
typedef struct {
    float *data;
    size_t stride;
    const float *const *addends;
} PanelTarget;

INLINE void byte_sums(const PanelTarget *target, States states, const Packed *weights, int column, int row,
                      int rows, int first, int vectors) {
    const size_t quad_bytes = (size_t)PANEL * QUAD;
    const size_t place = (size_t)column + (size_t)first * WIDTH;
    const int8_t *panel = (const int8_t *)weights->panels + (size_t)column * (size_t)weights->depth +
                          (size_t)first * WIDTH * QUAD;
    const char *left = states.data + (size_t)row * states.stride;
    Ints sums[MOST_ROWS][PANEL_VECTORS];
    UNROLL for (int r = 0; r < rows; r++) UNROLL for (int v = 0; v < vectors; v++) sums[r][v] =
        v_load_ints(weights->starts + place + (size_t)v * WIDTH);
    for (const char *end = left + weights->depth; left < end; left += DEPTH_STEP, panel += 2 * quad_bytes) {
        Bytes right[PANEL_VECTORS][2];
        UNROLL for (int v = 0; v < vectors; v++) {
            right[v][0] = v_load_bytes(panel + (size_t)v * WIDTH * QUAD);
            right[v][1] = v_load_bytes(panel + quad_bytes + (size_t)v * WIDTH * QUAD);
        }
        UNROLL for (int r = 0; r < rows; r++) {
            const Bytes low = v_set_quad(left + (size_t)r * states.stride);
            const Bytes high = v_set_quad(left + (size_t)r * states.stride + QUAD);
            UNROLL for (int v = 0; v < vectors; v++) sums[r][v] =
                v_dot(sums[r][v], low, right[v][0], high, right[v][1]);
        }
    }
    const PanelTarget out = *target;
    Floats scales[PANEL_VECTORS];
    UNROLL for (int v = 0; v < vectors; v++) scales[v] = v_load(weights->scales + place + (size_t)v * WIDTH);
    UNROLL for (int r = 0; r < rows; r++) {
        float *to = out.data + (size_t)(row + r) * out.stride + (size_t)first * WIDTH;
        const float *addend = out.addends != NULL ? out.addends[row + r] + place : NULL;
        UNROLL for (size_t v = 0; v < (size_t)vectors; v++) {
            const Floats value = v_mul(v_from_ints(sums[r][v]), scales[v]);
            v_store(to + v * WIDTH, out.addends != NULL ? v_add(value, v_load(addend + v * WIDTH)) : value);
        }
    }
}

#define BYTE_TILE(name, rows, vectors)                                                                     \
    OUTLINE void name(const PanelTarget *out, States states, const Packed *weights, int column, int row) { \
        ROLLED for (int first = 0; first < PANEL_VECTORS; first += (vectors))                              \
            byte_sums(out, states, weights, column, row, rows, first, vectors);                            \
    }
BYTE_TILE(byte_tile, BYTE_ROWS, BYTE_VECTORS)
BYTE_TILE(byte_row, 1, PANEL_VECTORS)

static void byte_panel(const PanelTarget *out, States states, const Packed *weights, int column, int rows) {
    int row = 0;
    for (; row + BYTE_ROWS <= rows; row += BYTE_ROWS)
        byte_tile(out, states, weights, column, row);
    for (; row < rows; row++)
        byte_row(out, states, weights, column, row);
}

/* out = states weights, for the panel at `column`, in real units. */
static void packed_panel(PanelRow *out, States states, const Packed *weights, int column, int rows) {
    if (weights->precision == PRECISION_FP32) {
        const FloatProduct product = {(const float *)(const void *)states.data,
                                      (const float *)weights->panels +
                                          (size_t)column * (size_t)weights->depth,
                                      states.stride / sizeof(float), PANEL, weights->depth};
        float_panel(out, &product, rows);
    } else {
        byte_panel(&(PanelTarget){(float *)out, PANEL, NULL}, states, weights, column, rows);
    }
}

#endif
