/* Part of body.h: products of matrices as they lie. Training's are too small to repay the packing that BLAS
 * does. */
#include "kernel/body_math.h"

enum {
    TILE_VECTORS = TILE_REGISTERS >= 24 ? 4 : 3,
    TILE_ROWS = TILE_REGISTERS >= 24 ? 6 : 4,
    STRIP_ROWS = 240, /* of `a`, which stay in the second-level cache */
    COPY_DEPTH = 256,
    LINE_FLOATS = MEMORY_ALIGNMENT / sizeof(float)
};

/* Some columns of c. The last vector starts at `last`, and may overlap the one before it. */
typedef struct {
    const MatrixProduct *product;
    size_t row_step, depth_step; /* in `a` */
    int column, last;
    Matrix right; /* those columns of b */
    int right_last;
} Strip;

/* Callers pass constants for the shape. Only a matrix narrower than one vector has fewer lanes. */
INLINE void strip_tile(const Strip *strip, int row, int rows, int vectors, int lanes) {
    const MatrixProduct *product = strip->product;
    const size_t row_step = strip->row_step, depth_step = strip->depth_step;
    const size_t right_step = (size_t)strip->right.stride;
    const float *left = product->a.data + (size_t)row * row_step;
    const float *right = strip->right.data;
    size_t places[TILE_VECTORS];
    Floats sums[TILE_ROWS][TILE_VECTORS];
    UNROLL for (int v = 0; v < vectors; v++) places[v] =
        (size_t)(v + 1 < vectors ? v * WIDTH : strip->right_last);
    UNROLL for (int r = 0; r < rows; r++) UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = v_set(0);
    UNROLL for (int r = 0; r < rows; r++) { /* the addends arrive while the sums are made */
        const float *from =
            (product->addends != NULL ? product->addends[row + r] : matrix_row(product->c, row + r)) +
            strip->column;
        UNROLL for (int line = 0; line < vectors * WIDTH + LINE_FLOATS - 1; line += LINE_FLOATS)
            __builtin_prefetch(from + line);
    }
    TWICE for (int depth = product->b.rows; depth > 0; depth--, left += depth_step, right += right_step) {
        Floats weights[TILE_VECTORS];
        UNROLL for (int v = 0; v < vectors; v++) weights[v] = load_some(right + places[v], lanes);
        UNROLL for (int r = 0; r < rows; r++) {
            const Floats factor = v_set(left[(size_t)r * row_step]);
            UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = v_fma(factor, weights[v], sums[r][v]);
        }
    }
    const Matrix c = matrix_columns(product->c, strip->column, 0);
    const float *const *addends = product->addends;
    const int column = strip->column;
    places[vectors - 1] = (size_t)strip->last;
    UNROLL for (int r = 0; r < rows; r++) {
        float *to = matrix_row(c, row + r);
        const float *from = addends != NULL ? addends[row + r] + column : to;
        UNROLL for (int v = 0; v < vectors; v++) sums[r][v] =
            v_add(load_some(from + places[v], lanes), sums[r][v]);
        UNROLL for (int v = 0; v < vectors; v++) store_some(to + places[v], sums[r][v], lanes);
    }
}

typedef void StripTile(const Strip *strip, int row);

#define STRIP_TILE(rows, vectors)                                                                     \
    OUTLINE void strip_tile_##rows##_##vectors(const Strip *strip, int row) {                         \
        if ((rows) <= TILE_ROWS && (vectors) <= TILE_VECTORS)                                         \
            strip_tile(strip, row, rows, vectors, (vectors) > 1 ? WIDTH : strip->product->c.columns); \
    }
#define STRIP_TILES(rows) STRIP_TILE(rows, 1) STRIP_TILE(rows, 2) STRIP_TILE(rows, 3) STRIP_TILE(rows, 4)
#define STRIP_ROW(rows) \
    { strip_tile_##rows##_1, strip_tile_##rows##_2, strip_tile_##rows##_3, strip_tile_##rows##_4 }
STRIP_TILES(1)
STRIP_TILES(2)
STRIP_TILES(3)
STRIP_TILES(4)
STRIP_TILES(5)
STRIP_TILES(6)
static StripTile *const TILES[][4] = {STRIP_ROW(1), STRIP_ROW(2), STRIP_ROW(3),
                                      STRIP_ROW(4), STRIP_ROW(5), STRIP_ROW(6)};

/* The next piece, where `rest` is cut into as few and as even pieces as `most` allows. */
INLINE int even_piece(int rest, int most) {
    return rest >= most * (most - 1) ? most : DIVIDE_UP(rest, DIVIDE_UP(rest, most));
}

/* A load that straddles two cache lines costs twice as much, so columns that many tiles read are aligned
 * first. */
INLINE void align_strip(Strip *strip, int vectors, Floats copy[COPY_DEPTH][TILE_VECTORS]) {
    const Matrix right = strip->right;
    for (int r = 0; r < right.rows; r++)
        for (int v = 0; v < vectors; v++)
            copy[r][v] = v_load(matrix_row(right, r) + (v + 1 < vectors ? v * WIDTH : strip->last));
    strip->right = (Matrix){(float *)copy, right.rows, right.columns, TILE_VECTORS * WIDTH};
    strip->right_last = (vectors - 1) * WIDTH;
}

static void run_strips(const MatrixProduct *product) {
    const Matrix c = product->c, b = product->b;
    const size_t stride = (size_t)product->a.stride;
    const bool aligned = ((uintptr_t)b.data | (size_t)b.stride * sizeof(float)) % sizeof(Floats) == 0;
    Strip strip = {.product = product,
                   .row_step = product->transposed ? 1 : stride,
                   .depth_step = product->transposed ? stride : 1};
    Floats copy[COPY_DEPTH][TILE_VECTORS];
    for (int start = 0; start < c.rows; start += STRIP_ROWS) {
        const int end = MIN(start + STRIP_ROWS, c.rows);
        for (strip.column = 0; strip.column < c.columns;) {
            const int vectors = even_piece(DIVIDE_UP(c.columns - strip.column, WIDTH), TILE_VECTORS);
            strip.right_last = strip.last = MAX(MIN(vectors * WIDTH, c.columns - strip.column) - WIDTH, 0);
            strip.right = matrix_columns(b, strip.column, 0);
            if ((!aligned || strip.last % WIDTH != 0) && vectors > 1 && b.rows <= COPY_DEPTH &&
                end - start > 4 * TILE_ROWS)
                align_strip(&strip, vectors, copy);
            for (int row = start, rows = 0; row < end; row += rows) {
                rows = even_piece(end - row, TILE_ROWS);
                TILES[rows - 1][vectors - 1](&strip, row);
            }
            strip.column += vectors * WIDTH;
        }
    }
}

/* A single column is also a single row, which fills the vectors. */
static void general_product(const MatrixProduct *product) {
    const Matrix c = product->c;
    if (product->transposed && c.stride == 1 && product->addends == NULL)
        run_strips(&(MatrixProduct){matrix_of(c.data, 1, c.rows), product->b, product->a, true, NULL});
    else
        run_strips(product);
}

static void multiply(Matrix c, Matrix a, Matrix b) {
    general_product(&(MatrixProduct){.c = c, .a = a, .b = b});
}

static void transpose(Matrix to, Matrix from) {
#ifdef SQUARE
    if (from.rows >= SQUARE && from.columns >= SQUARE) { /* the last squares overlap */
        for (int r = 0; r < from.rows; r += SQUARE)
            for (int c = 0; c < from.columns; c += SQUARE) {
                const int row = MIN(r, from.rows - SQUARE);
                const int column = MIN(c, from.columns - SQUARE);
                transpose_square(matrix_row(to, column) + row, (size_t)to.stride,
                                 matrix_row(from, row) + column, (size_t)from.stride);
            }
        return;
    }
#endif
    for (int c = 0; c < from.columns; c++)
        for (int r = 0; r < from.rows; r++)
            matrix_row(to, c)[r] = matrix_row(from, r)[c];
}
