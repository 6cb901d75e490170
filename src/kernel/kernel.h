/* Numeric kernels, chosen for the CPU at run time.
 *
 * Every instruction set does the same operations on a value in the same order, with fused
 * multiply-adds and true divisions, so all give the same bits. For the same reason a row's result
 * never depends on the rows beside it. Only kernel_blas makes no such promise. */
#ifndef RETAG_KERNEL_KERNEL_H
#define RETAG_KERNEL_KERNEL_H

#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

typedef enum { PRECISION_FP32, PRECISION_INT8 } Precision;

/* Row-major; `stride` floats lie between the starts of two rows. */
typedef struct {
    float *data;
    int rows, columns, stride;
} Matrix;

static inline Matrix matrix_of(float *data, int rows, int columns) {
    return (Matrix){data, rows, columns, columns};
}

static inline float *matrix_row(Matrix matrix, int row) {
    return matrix.data + (size_t)row * (size_t)matrix.stride;
}

static inline Matrix matrix_rows(Matrix matrix, int first, int count) {
    return (Matrix){matrix_row(matrix, first), count, matrix.columns, matrix.stride};
}

static inline Matrix matrix_columns(Matrix matrix, int first, int count) {
    return (Matrix){matrix.data + first, matrix.rows, count, matrix.stride};
}

/* Weights laid out for one instruction set: panels of four vectors' width, each stored depth first. */
typedef struct {
    Precision precision;
    int depth, columns; /* both padded */
    void *panels;
    float *scales;   /* int8, by column: from an integer sum to its real value */
    int32_t *starts; /* int8, by column: cancels the offset of unsigned states */
} Packed;

/* States are the rows that packed weights multiply: floats, or bytes for values in [-1, 1].
 * Their strides count bytes. */
typedef struct {
    char *data;
    size_t stride;
} States;

/* c = addends + a b. Each sum runs over the depth in order, from 0, and the addend comes last. */
typedef struct {
    Matrix c, a, b;
    bool transposed;             /* `a` is given as [depth, rows] */
    const float *const *addends; /* by row of c; NULL for c itself */
} MatrixProduct;

/* One time step of one direction, for several sentences. Gate columns are in the order of
 * kernel_gate_column, and those that pass through a sigmoid are halved. */
typedef struct {
    const Packed *weights;
    const float *const *words, *const *tags; /* by sentence: two addends of the gates */
    States previous;                         /* data is NULL at a sentence's first step */
    States next;
    float *cells;  /* [sentence][weights->columns / 4], updated */
    int sentences; /* at most STEP_SENTENCES */
} LstmStep;

typedef struct {
    float rate;  /* with the bias corrections folded in */
    float scale; /* of the gradient */
    float beta1, beta2, epsilon;
} AdamStep;

enum { LSTM_GATES = 4, STEP_SENTENCES = 48, FIXED_POINT_BITS = 30, FIXED_POINT_LIMIT = 1 << 20 };

typedef struct {
    const char *name;
    bool (*supported)(void);
    int width;        /* floats in a vector */
    int state_offset; /* added to an int8 state to make it unsigned, or 0 */

    void (*multiply)(Matrix c, Matrix a, Matrix b); /* c += a b */
    void (*product)(const MatrixProduct *product);
    void (*transpose)(Matrix to, Matrix from);
    void (*add_scaled)(float *sum, const float *addend, float scale, int count);
    /* The same for each of `rows` addends in turn. */
    void (*add_rows)(float *sum, const float *const *addends, const float *scales, int rows, int count);
    void (*max_rows)(float *top, const float *const *values, int rows, int count); /* with `top` itself */
    /* sum = addend * scale where draws >= threshold, else 0; with `add`, that is added to it */
    void (*drop)(float *sum, const float *addend, const uint16_t *draws, uint16_t threshold, float scale,
                 int count, bool add);
    void (*tanh)(float *values, int count);    /* absolute error below 1e-6 */
    void (*sigmoid)(float *values, int count); /* likewise */
    /* values = exp(values - shift), for differences up to 0; relative error below 1e-6 above -87 */
    void (*exp)(float *values, float shift, int count);
    int (*argmax)(const float *values, int count); /* the first of equals */
    float (*largest)(const float *values, int count);
    /* Where `values` equal `top`, moves `unclaimed` into `gradient`. */
    void (*claim_max)(float *gradient, float *unclaimed, const float *values, const float *top, int count);

    /* `gates` holds i, f, g, o, each `units` wide: sums on entry, activations on return. */
    void (*lstm_forward)(float *output, float *cell, float *gates, const float *previous_cell, int units);
    /* `d_cell` comes from the next step and leaves for the previous one. `d_gates` may be `gates`. */
    void (*lstm_backward)(float *d_gates, float *d_cell, const float *d_output, const float *gates,
                          const float *cell, const float *previous_cell, int units);

    /* Adds the gradient to `sums` in fixed point and zeroes it. False if a value is not below
     * FIXED_POINT_LIMIT in size. */
    bool (*to_fixed)(int64_t *sums, float *gradient, size_t count);
    /* Converts back and zeroes `sums`. Returns the sum of squares. */
    double (*from_fixed)(float *gradient, int64_t *sums, size_t count);
    /* Adds `other`, unless it is NULL, to the gradient and zeroes it. Returns the sum of squares. */
    double (*join_gradients)(float *gradient, float *other, size_t count);
    /* Updates the weights and zeroes the gradient. */
    void (*adam)(float *weights, float *mean, float *variance, float *gradient, size_t count,
                 const AdamStep *step);

    void (*lstm_step)(const LstmStep *step);
    /* out = states weights + biases[row], for all the padded columns */
    void (*project)(Matrix out, States states, const Packed *weights, const float *const *biases);
    /* Over columns, for rows of a sentence: out = sum_t softmax_t(scores[t]) values[t]. With
     * `shared`, one score a row weighs all the columns. */
    void (*attend)(float *out, const float *const *rows, int length, int scores, int values, int columns,
                   bool shared);
    void (*state_max)(void *maximum, const void *state, int count, Precision precision);

    /* out = in weights + bias, for all the padded columns of large fp32 weights */
    void (*affine)(Matrix out, Matrix in, const Packed *weights, const float *bias);
    void (*gelu)(float *values, int count); /* the exact form, with erf; absolute error below 1e-6 */
    void (*softmax)(float *values, int count);
    /* values = gain (values - mean) / sqrt(variance + epsilon) + bias */
    void (*layer_norm)(float *values, const float *gain, const float *bias, float epsilon, int count);
} Kernels;

/* The best set for this CPU, at or below the one that RETAG_ISA names. */
const Kernels *kernels(void);
bool kernels_check_environment(Error *error);

/* Every set in this build, plainest first, then NULL. */
extern const Kernels *const KERNEL_SETS[];

typedef enum { BLAS_PLAIN, BLAS_TRANSPOSE_A, BLAS_TRANSPOSE_B } BlasForm;

/* c += a b through OpenBLAS, on one thread. */
void kernel_blas(Matrix c, Matrix a, Matrix b, BlasForm form);

static inline void kernel_transpose(Matrix to, Matrix from) {
    kernels()->transpose(to, from);
}

/* Inference pads a layer's units to this, and packed columns to four vectors. */
int kernel_padded_units(const Kernels *set, int units);
int kernel_gate_column(const Kernels *set, int gate, int unit);
void kernel_pack(Packed *packed, const Kernels *set, Matrix weights, Precision precision);
void packed_free(Packed *packed);

static inline size_t state_bytes(Precision precision) {
    return precision == PRECISION_INT8 ? 1 : sizeof(float);
}

#endif
