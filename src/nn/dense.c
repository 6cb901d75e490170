/* Operations that treat each row alone. */
#include <assert.h>

#include "nn/layers.h"

#include "nn/row_sum.h"

static void add_matrix(const Tape *tape, Matrix sum, Matrix addend, float scale) {
    for (int r = 0; r < sum.rows; r++)
        tape->kernels->add_scaled(matrix_row(sum, r), matrix_row(addend, r), scale, sum.columns);
}

typedef struct {
    Tensor y, table;
    Bags bags;
    bool sparse;
} Embed;

static void embed_backward(Tape *tape, const void *operands) {
    const Embed *op = operands;
    for (int r = 0; r < op->y.value.rows; r++) {
        const int count = bags_size(op->bags, r);
        const int *ids = bags_ids(op->bags, r);
        for (int i = 0; i < count; i++)
            tape->kernels->add_scaled(matrix_row(op->table.gradient, ids[i]), matrix_row(op->y.gradient, r),
                                      1 / (float)count, op->y.value.columns);
        if (op->sparse)
            VECTOR_APPEND(tape->gradients->rows, ids, count);
    }
}

void nn_mean_of_rows(float *mean, Matrix table, const int *ids, int count) {
    memset(mean, 0, (size_t)table.columns * sizeof *mean);
    for (int i = 0; i < count; i++)
        kernels()->add_scaled(mean, matrix_row(table, ids[i]), 1 / (float)count, table.columns);
}

static Embed embedding_of(Tape *tape, int parameter, Bags bags, int rows) {
    const Tensor table = tape_parameter(tape, parameter);
    return (Embed){tape_output(tape, rows, table.value.columns), table, bags,
                   tape->parameters->list.items[parameter].kind == PARAMETER_TABLE};
}

static Tensor take_means(Tape *tape, Embed op) {
    for (int r = 0; r < op.y.value.rows; r++)
        nn_mean_of_rows(matrix_row(op.y.value, r), op.table.value, bags_ids(op.bags, r),
                        bags_size(op.bags, r));
    tape_record(tape, embed_backward, &op, sizeof op);
    return op.y;
}

Tensor nn_embed(Tape *tape, int parameter, Bags bags, int rows) {
    return take_means(tape, embedding_of(tape, parameter, bags, rows));
}

Tensor nn_mean(Tape *tape, Tensor x, Bags bags, int rows) {
    return take_means(tape, (Embed){tape_output(tape, rows, x.value.columns), x, bags, false});
}

static void embed_max_backward(Tape *tape, const void *operands) {
    const Embed *op = operands;
    for (int r = 0; r < op->y.value.rows; r++) {
        const int count = bags_size(op->bags, r);
        const int *ids = bags_ids(op->bags, r);
        for (int i = 0; i < count; i++)
            tape->kernels->claim_max(matrix_row(op->table.gradient, ids[i]), matrix_row(op->y.gradient, r),
                                     matrix_row(op->table.value, ids[i]), matrix_row(op->y.value, r),
                                     op->y.value.columns);
        if (op->sparse)
            VECTOR_APPEND(tape->gradients->rows, ids, count);
    }
}

void nn_max_of_rows(float *top, Matrix table, const int *ids, int count) {
    const Kernels *set = kernels();
    if (count > 0)
        memory_copy(top, matrix_row(table, ids[0]), (size_t)table.columns * sizeof *top);
    else
        memset(top, 0, (size_t)table.columns * sizeof *top);
    for (int done = 1; done < count;) {
        const float *rows[WAITING_ROWS];
        int waiting = 0;
        while (waiting < WAITING_ROWS && done < count)
            rows[waiting++] = matrix_row(table, ids[done++]);
        set->max_rows(top, rows, waiting, table.columns);
    }
}

Tensor nn_embed_max(Tape *tape, int parameter, Bags bags, int rows) {
    const Embed op = embedding_of(tape, parameter, bags, rows);
    for (int r = 0; r < rows; r++)
        nn_max_of_rows(matrix_row(op.y.value, r), op.table.value, bags_ids(bags, r), bags_size(bags, r));
    tape_record(tape, embed_max_backward, &op, sizeof op);
    return op.y;
}

typedef struct {
    Tensor y, x, w, bias;
} Product;

/* Training packs only weights too large for the cache, through BLAS. */
static bool suits_blas(const Tape *tape, Matrix weights) {
    return tape->gradients != NULL &&
           (size_t)weights.rows * (size_t)weights.columns * sizeof(float) > 1 << 19;
}

void nn_add_weight_gradient(const Tape *tape, Matrix gradient, Matrix x, Matrix dy) {
    if (suits_blas(tape, gradient))
        kernel_blas(gradient, x, dy, BLAS_TRANSPOSE_A);
    else
        tape->kernels->product(&(MatrixProduct){.c = gradient, .a = x, .b = dy, .transposed = true});
}

static void product_backward(Tape *tape, const void *operands) {
    const Product *op = operands;
    if (suits_blas(tape, op->w.value))
        kernel_blas(op->x.gradient, op->y.gradient, op->w.value, BLAS_TRANSPOSE_B);
    else
        tape->kernels->multiply(op->x.gradient, op->y.gradient, tape_transposed(tape, op->w.value));
    nn_add_weight_gradient(tape, op->w.gradient, op->x.value, op->y.gradient);
    if (!tensor_exists(op->bias))
        return;
    RowSum bias;
    row_sum_start(&bias, op->bias.gradient.data, op->y.value.columns);
    for (int r = 0; r < op->y.value.rows; r++)
        row_sum_add(&bias, matrix_row(op->y.gradient, r), 1);
    row_sum_settle(&bias);
}

Tensor nn_product(Tape *tape, Tensor x, Tensor w, Tensor bias) {
    const Product op = {tape_output(tape, x.value.rows, w.value.columns), x, w, bias};
    const float *start = tensor_exists(bias) ? bias.value.data : tape_matrix(tape, 1, w.value.columns).data;
    if (suits_blas(tape, w.value)) {
        for (int r = 0; r < x.value.rows; r++)
            memory_copy(matrix_row(op.y.value, r), start, (size_t)w.value.columns * sizeof *start);
        kernel_blas(op.y.value, x.value, w.value, BLAS_PLAIN);
    } else {
        const float **addends = ARENA_ARRAY(&tape->arena, const float *, x.value.rows);
        for (int r = 0; r < x.value.rows; r++)
            addends[r] = start;
        tape->kernels->product(&(MatrixProduct){op.y.value, x.value, w.value, false, addends});
    }
    tape_record(tape, product_backward, &op, sizeof op);
    return op.y;
}

/* a goes to the first columns of y, and scale b to the last: a sum if both fill y. */
typedef struct {
    Tensor y, a, b;
    float scale;
} Merge;

static Matrix last_columns(Matrix matrix, int count) {
    return matrix_columns(matrix, matrix.columns - count, count);
}

static void merge_backward(Tape *tape, const void *operands) {
    const Merge *op = operands;
    add_matrix(tape, op->a.gradient, op->y.gradient, 1);
    add_matrix(tape, op->b.gradient, last_columns(op->y.gradient, op->b.value.columns), op->scale);
}

static Tensor merge(Tape *tape, Tensor a, Tensor b, float scale, int columns) {
    if (!tensor_exists(b))
        return a;
    if (!tensor_exists(a) && scale == 1)
        return b;
    const Merge op = {tape_tensor(tape, b.value.rows, columns), a, b, scale};
    add_matrix(tape, (Matrix){op.y.value.data, a.value.rows, a.value.columns, columns}, a.value, 1);
    add_matrix(tape, last_columns(op.y.value, b.value.columns), b.value, scale);
    tape_record(tape, merge_backward, &op, sizeof op);
    return op.y;
}

Tensor nn_add(Tape *tape, Tensor a, Tensor b, float scale) {
    return merge(tape, a, b, scale, b.value.columns);
}

Tensor nn_concat(Tape *tape, Tensor a, Tensor b) {
    return merge(tape, a, b, 1, a.value.columns + b.value.columns);
}

Tensor nn_rows(Tensor x, int first, int count) {
    x.value = matrix_rows(x.value, first, count);
    if (x.gradient.data != NULL)
        x.gradient = matrix_rows(x.gradient, first, count);
    return x;
}

Tensor nn_columns(Tensor x, int first, int count) {
    x.value = matrix_columns(x.value, first, count);
    if (x.gradient.data != NULL)
        x.gradient = matrix_columns(x.gradient, first, count);
    return x;
}

Tensor nn_join_rows(Tensor x, int count) {
    assert(x.value.stride == x.value.columns && x.value.rows % count == 0);
    const int rows = x.value.rows / count;
    const int columns = x.value.columns * count;
    return (Tensor){matrix_of(x.value.data, rows, columns), matrix_of(x.gradient.data, rows, columns)};
}

typedef struct {
    Tensor y, x;
    const uint16_t *draws;
    uint16_t threshold; /* a lower draw drops its value */
    float scale;
} Dropout;

static void keep_some(const Tape *tape, const Dropout *op, Matrix to, Matrix from, bool add) {
    for (int r = 0; r < to.rows; r++)
        tape->kernels->drop(matrix_row(to, r), matrix_row(from, r),
                            op->draws + (size_t)r * (size_t)to.columns, op->threshold, op->scale, to.columns,
                            add);
}

static void dropout_backward(Tape *tape, const void *operands) {
    const Dropout *op = operands;
    keep_some(tape, op, op->x.gradient, op->y.gradient, true);
}

Tensor nn_dropout(Tape *tape, Tensor x, double rate) {
    if (tape->gradients == NULL || rate <= 0)
        return x;
    const size_t words = DIVIDE_UP((size_t)x.value.rows * (size_t)x.value.columns, 4);
    uint16_t *draws = ARENA_ARRAY(&tape->arena, uint16_t, 4 * words);
    Random random = {random_next(&tape->random)};
    for (size_t i = 0; i < words; i++) {
        const uint64_t bits = random_next(&random);
        memcpy(draws + 4 * i, &bits, sizeof bits);
    }
    const Dropout op = {tape_output(tape, x.value.rows, x.value.columns), x, draws, (uint16_t)(rate * 65536),
                        (float)(1 / (1 - rate))};
    keep_some(tape, &op, op.y.value, x.value, false);
    tape_record(tape, dropout_backward, &op, sizeof op);
    return op.y;
}
