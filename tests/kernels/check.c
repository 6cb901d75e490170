/* Holds every kernel of every set that runs here against the plain C twin, bit for bit, and the twin
 * against libm and double precision. It needs no library, so that it can be cross-compiled, or built
 * with the x86 intrinsics emulated. */
#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "kernel/kernel.h"

enum { ROOM = 1 << 16, ROUNDS = 60 };

/* Runs some kernels on inputs drawn from `random`, and appends what they give. */
typedef void Trial(const Kernels *set, Random random, FloatVector *out);

static float *pool;
static size_t pool_used;

static float *draw(Random *random, int count, float spread) {
    float *values = pool + pool_used;
    pool_used += ROUND_UP((size_t)count + 1, 16);
    for (int i = 0; i < count; i++)
        values[i] = spread * (2 * random_uniform(random) - 1);
    values[count] = 12345; /* shows a write past the end */
    return values;
}

static void try_multiply(const Kernels *set, Random random, FloatVector *out) {
    const int rows = 1 + random_below(&random, 60);
    const int depth = 1 + random_below(&random, 20);
    const int columns = 1 + random_below(&random, 150);
    const Matrix c = matrix_of(draw(&random, rows * columns, 1), rows, columns);
    const Matrix a = matrix_of(draw(&random, rows * depth, 1), rows, depth);
    const Matrix b = matrix_of(draw(&random, depth * columns, 1), depth, columns);
    const Matrix turned = matrix_of(draw(&random, rows * depth, 1), depth, rows);
    const Matrix again = matrix_of(draw(&random, rows * columns, 1), rows, columns);
    const float *addends[60];
    for (int r = 0; r < rows; r++)
        addends[r] = matrix_row(c, r);
    set->transpose(turned, a);
    set->product(&(MatrixProduct){again, turned, b, true, addends});
    set->multiply(c, a, b);
    for (int i = 0; i <= rows * columns; i++) /* NaN equals nothing */
        VECTOR_PUSH(*out, c.data[i] == again.data[i] ? c.data[i] : NAN);
    VECTOR_APPEND(*out, turned.data, rows * depth + 1);
}

static void try_elementwise(const Kernels *set, Random random, FloatVector *out) {
    const int count = 1 + random_below(&random, 70);
    float *values = draw(&random, count, 12);
    float *other = draw(&random, count, 100);
    for (int i = 0; i < count; i++)
        other[i] = roundf(other[i] / 20) * 20; /* so that there are ties */
    VECTOR_PUSH(*out, (float)set->argmax(other, count));
    float *top = draw(&random, count, 12);
    float *claimed = draw(&random, count, 1);
    uint16_t draws[70];
    for (int i = 0; i < count; i++)
        draws[i] = (uint16_t)random_next(&random);
    set->state_max(top, values, count, PRECISION_FP32);
    set->claim_max(claimed, draw(&random, count, 1), values, top, count);
    set->drop(top, claimed, draws, 20000, 1.5F, count, count % 2);
    VECTOR_APPEND(*out, top, count + 1);
    set->exp(other, 100, count);
    set->add_scaled(other, values, 0.3F, count);
    set->add_rows(other, (const float *[]){values, top, claimed}, (const float[]){0.3F, -2, 1}, count % 4,
                  count);
    set->max_rows(values, (const float *[]){other, top, claimed}, count / 4 % 4, count);
    set->sigmoid(other, count);
    set->tanh(values, count);
    VECTOR_APPEND(*out, values, count + 1);
    VECTOR_APPEND(*out, other, count + 1);
}

static void try_cell(const Kernels *set, Random random, FloatVector *out) {
    const int units = 1 + random_below(&random, 40);
    float *gates = draw(&random, 4 * units, 4);
    float *d_gates = draw(&random, 4 * units, 1);
    float *vectors[5];
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        vectors[i] = draw(&random, units, 2);
    set->lstm_forward(vectors[0], vectors[1], gates, vectors[2], units);
    set->lstm_backward(d_gates, vectors[3], vectors[4], gates, vectors[1], vectors[2], units);
    VECTOR_APPEND(*out, gates, pool + pool_used - gates - 16);
}

static void try_optimiser(const Kernels *set, Random random, FloatVector *out) {
    const int count = 1 + random_below(&random, 70);
    int64_t sums[70] = {0};
    float *gradient = draw(&random, count, 5);
    float *weights = draw(&random, count, 1);
    float *mean = draw(&random, count, 1);
    float *variance = draw(&random, count, 0);
    VECTOR_PUSH(*out, set->to_fixed(sums, gradient, (size_t)count));
    VECTOR_PUSH(*out, (float)set->from_fixed(gradient, sums, (size_t)count));
    float *other = draw(&random, count, 5);
    VECTOR_PUSH(*out, (float)set->join_gradients(gradient, other, (size_t)count));
    VECTOR_APPEND(*out, other, count + 1);
    set->adam(weights, mean, variance, gradient, (size_t)count,
              &(AdamStep){0.01F, 0.5F, 0.9F, 0.999F, 1e-8F});
    VECTOR_APPEND(*out, weights, count + 1);
    VECTOR_APPEND(*out, mean, count + 1);
    gradient[count - 1] = NAN;
    VECTOR_PUSH(*out, set->to_fixed(sums, gradient, (size_t)count));
}

static void try_attend(const Kernels *set, Random random, FloatVector *out) {
    const int columns = 1 + random_below(&random, 40);
    const float *rows[5];
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        rows[i] = draw(&random, 2 * columns, 9);
    for (int shared = 0; shared < 2; shared++) {
        float *sums = draw(&random, columns, 1);
        set->attend(sums, rows, 1 + random_below(&random, COUNT_OF(rows)), 0, columns, columns, shared);
        VECTOR_APPEND(*out, sums, columns + 1);
    }
}

/* Past one slice in depth, or past one block of rows. The sums are also spelt out, and a value that
 * differs becomes NaN, which equals nothing. */
static void try_affine(const Kernels *set, Random random, FloatVector *out) {
    const bool deep = random_below(&random, 2);
    const int rows = 1 + random_below(&random, deep ? 14 : 220);
    const int depth = 1 + random_below(&random, deep ? 800 : 9);
    const int columns = 1 + random_below(&random, deep ? 20 : 100);
    const Matrix in = matrix_of(draw(&random, rows * depth, 1), rows, depth);
    const Matrix weights = matrix_of(draw(&random, depth * columns, 1), depth, columns);
    Packed packed;
    kernel_pack(&packed, set, weights, PRECISION_FP32);
    const float *bias = draw(&random, packed.columns, 1);
    const Matrix sums = matrix_of(draw(&random, rows * packed.columns, 1), rows, packed.columns);
    set->affine(sums, in, &packed, bias);
    for (int i = 0; i < rows * columns; i++) {
        float sum = bias[i % columns];
        for (int k = 0; k < depth; k++)
            sum = fmaf(matrix_row(in, i / columns)[k], matrix_row(weights, k)[i % columns], sum);
        VECTOR_PUSH(*out, matrix_row(sums, i / columns)[i % columns] == sum ? sum : NAN);
    }
    VECTOR_PUSH(*out, sums.data[rows * packed.columns]);
    packed_free(&packed);
}

static void try_transformer(const Kernels *set, Random random, FloatVector *out) {
    const int count = 1 + random_below(&random, 70);
    float *values = draw(&random, count, 12);
    float *scores = draw(&random, count, 40);
    const float *gain = draw(&random, count, 2);
    set->gelu(values, count);
    VECTOR_APPEND(*out, values, count + 1);
    set->layer_norm(values, gain, scores, 1e-5F, count);
    VECTOR_APPEND(*out, values, count + 1);
    set->softmax(scores, count);
    VECTOR_APPEND(*out, scores, count + 1);
}

/* [rows, 4 * units], laid out for the set. Large inputs drive the states to their limits, where a
 * 16-bit sum could overflow. */
static Matrix draw_gates(const Kernels *set, Random *random, int rows, int units, float spread) {
    const int width = LSTM_GATES * kernel_padded_units(set, units);
    const Matrix gates = matrix_of(draw(&(Random){0}, (rows + 1) * width, 0), rows, width);
    for (int row = 0; row < rows; row++)
        for (int i = 0; i < LSTM_GATES * units; i++)
            matrix_row(gates, row)[kernel_gate_column(set, i / units, i % units)] =
                spread * (2 * random_uniform(random) - 0.6F);
    return gates;
}

/* A few steps of an LSTM, the maximum of their states, and a product of that. */
static void try_network(const Kernels *set, Random random, FloatVector *out, Precision precision) {
    enum { STEPS = 4, CLASSES = 37 };
    const int units = 1 + random_below(&random, 36);
    const int padded = kernel_padded_units(set, units);
    const int sentences = 1 + random_below(&random, 14);
    const Matrix inputs = draw_gates(set, &random, sentences + 1, units, random_below(&random, 2) ? 9 : 1);
    const float *words[STEP_SENTENCES];
    const float *shared[STEP_SENTENCES];
    for (int s = 0; s < sentences; s++) {
        words[s] = matrix_row(inputs, s);
        shared[s] = matrix_row(inputs, sentences);
    }
    Packed weights;
    kernel_pack(&weights, set, draw_gates(set, &random, units, units, 0.5F), precision);
    LstmStep step = {&weights, words, shared, {0}, {0}, draw(&(Random){0}, sentences * padded, 0), sentences};
    States top = {0};
    for (int i = 0; i < STEPS; i++, step.previous = step.next) {
        step.next = (States){(char *)draw(&(Random){0}, sentences * padded, 0),
                             (size_t)padded * state_bytes(precision)};
        set->lstm_step(&step);
        if (i == STEPS - 2)
            top = step.next;
    }
    set->state_max(top.data, step.next.data, sentences * padded, precision);
    packed_free(&weights);

    kernel_pack(&weights, set, matrix_of(draw(&random, units * CLASSES, 1), units, CLASSES), precision);
    const Matrix logits =
        matrix_of(draw(&(Random){0}, sentences * weights.columns, 0), sentences, weights.columns);
    const float *bias = draw(&random, weights.columns, 1);
    for (int s = 0; s < sentences; s++)
        shared[s] = bias;
    set->project(logits, top, &weights, shared);
    for (int s = 0; s < sentences; s++)
        VECTOR_APPEND(*out, matrix_row(logits, s), CLASSES);
    packed_free(&weights);
}

static void try_fp32(const Kernels *set, Random random, FloatVector *out) {
    try_network(set, random, out, PRECISION_FP32);
}

static void try_int8(const Kernels *set, Random random, FloatVector *out) {
    try_network(set, random, out, PRECISION_INT8);
}

static void run(Trial *trial, const Kernels *set, FloatVector *out) {
    for (uint64_t round = 0; round < ROUNDS; round++) {
        memset(pool, 0, ROOM * sizeof *pool);
        pool_used = 0;
        trial(set, (Random){round}, out);
    }
}

static bool equals_twin(Trial *trial, const Kernels *set) {
    FloatVector expected = {0};
    FloatVector actual = {0};
    run(trial, KERNEL_SETS[0], &expected);
    run(trial, set, &actual);
    bool same = actual.count == expected.count && actual.count > 0;
    for (size_t i = 0; same && i < actual.count; i++)
        same = actual.items[i] == expected.items[i];
    VECTOR_FREE(expected);
    VECTOR_FREE(actual);
    return same;
}

static bool twin_is_accurate(void) {
    const Kernels *twin = KERNEL_SETS[0];
    bool accurate = true;
    for (int i = -20000; i <= 20000; i++) {
        const float x = (float)i / 1000;
        float y[] = {x, x, -4 * fabsf(x)};
        twin->tanh(&y[0], 1);
        twin->sigmoid(&y[1], 1);
        twin->exp(&y[2], 0, 1);
        accurate &= fabs(y[0] - tanh((double)x)) < 1e-6 && fabs(y[1] - 1 / (1 + exp(-(double)x))) < 1e-6 &&
                    fabs(y[2] / exp(-4 * fabs((double)x)) - 1) < 1e-6;
    }
    accurate &=
        twin->to_fixed((int64_t[]){0}, (float[]){1}, 1) && !twin->to_fixed((int64_t[]){0}, (float[]){NAN}, 1);
    float c[] = {1, 1, 1, 1};
    twin->multiply(matrix_of(c, 2, 2), matrix_of((float[]){1, 2, 3, 4, 5, 6}, 2, 3),
                   matrix_of((float[]){7, 8, 9, 10, 11, 12}, 3, 2));
    return accurate && c[0] == 59 && c[1] == 65 && c[2] == 140 && c[3] == 155;
}

static bool twin_transforms_accurately(void) {
    enum { COUNT = 37 };
    const Kernels *twin = KERNEL_SETS[0];
    bool accurate = true;
    for (int i = -20000; i <= 20000; i++) {
        float y = (float)i / 1000;
        const double x = y;
        twin->gelu(&y, 1);
        accurate &= fabs(y - x * erfc(-x / sqrt(2)) / 2) < 1e-6;
    }
    /* 0, 1, ... have a known mean and variance, and their exponentials a geometric sum. */
    float ramp[COUNT];
    float weights[COUNT];
    float normal[COUNT];
    for (int i = 0; i < COUNT; i++)
        ramp[i] = weights[i] = normal[i] = (float)i;
    twin->softmax(weights, COUNT);
    twin->layer_norm(normal, ramp, weights, 2, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const double standard = (i - (COUNT - 1) / 2.0) / sqrt((COUNT * COUNT - 1) / 12.0 + 2);
        accurate &= fabs(weights[i] / (exp(i) * expm1(1) / expm1(COUNT)) - 1) < 2e-6 &&
                    fabs(normal[i] - (standard * i + weights[i])) < 2e-5;
    }
    return accurate;
}

int main(void) {
    static const struct {
        const char *name;
        Trial *trial;
    } TRIALS[] = {
        {"multiply", try_multiply},   {"elementwise", try_elementwise}, {"cell", try_cell},
        {"optimiser", try_optimiser}, {"attend", try_attend},           {"fp32", try_fp32},
        {"int8", try_int8},           {"affine", try_affine},           {"transformer", try_transformer}};
    pool = memory_aligned(ROOM, sizeof *pool);
    bool passed = twin_is_accurate() && twin_transforms_accurately();
    printf("plain: %s\n", passed ? "ok" : "FAILED");
    for (const Kernels *const *set = KERNEL_SETS + 1; *set != NULL; set++) {
#ifndef RETAG_EMULATE
        if (!(*set)->supported()) {
            printf("%s: skipped, since this CPU lacks it\n", (*set)->name);
            continue;
        }
#endif
        printf("%s:", (*set)->name);
        for (size_t i = 0; i < COUNT_OF(TRIALS); i++)
            if (!equals_twin(TRIALS[i].trial, *set)) {
                printf(" %s FAILED", TRIALS[i].name);
                passed = false;
            }
        printf(" %s\n", passed ? "ok" : "");
    }
    free(pool);
    return passed ? 0 : 1;
}
