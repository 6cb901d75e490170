#include "nn/optimiser.h"

#include <math.h>

enum { SUM_LOSS, SUM_DIVERGED, SUM_HEADER = 8 };

static const double BETA1 = 0.9, BETA2 = 0.999, EPSILON = 1e-8;
static const double LOSS_SCALE = 0x1p20, LOSS_LIMIT = 1e9;

static size_t dense_end(const Optimiser *optimiser) {
    return SUM_HEADER + optimiser->fixed;
}

void optimiser_init(Optimiser *optimiser, Parameters *parameters) {
    const Parameter *table = parameters_table(parameters);
    *optimiser = (Optimiser){
        .parameters = parameters,
        .mean = NEW_ARRAY(float, parameters->count),
        .variance = NEW_ARRAY(float, parameters->count),
        .places = NEW_ARRAY(int, table->rows),
        .second = memory_aligned_zeroed(parameters->dense_count, sizeof(float)),
    };
    gradients_init(&optimiser->gradients, parameters);
    VECTOR_ZERO(optimiser->sums, dense_end(optimiser));
    VECTOR_ZERO(optimiser->touched, DIVIDE_UP(table->rows, 64));
}

void optimiser_free(Optimiser *optimiser) {
    gradients_free(&optimiser->gradients);
    free(optimiser->mean);
    free(optimiser->variance);
    free(optimiser->places);
    free(optimiser->second);
    VECTOR_FREE(optimiser->sums);
    VECTOR_FREE(optimiser->rows);
    VECTOR_FREE(optimiser->touched);
    VECTOR_FREE(optimiser->spare);
}

void optimiser_start(Optimiser *optimiser, int grains) {
    optimiser->floats = grains <= 2 ? optimiser->parameters->dense_count : 0;
    optimiser->fixed = optimiser->parameters->dense_count - optimiser->floats;
    optimiser->collected = 0;
    optimiser->gradients.dense = optimiser->gradients.values;
    if (optimiser->sums.count != dense_end(optimiser))
        VECTOR_ZERO(optimiser->sums, dense_end(optimiser));
}

static size_t row_offset(const Parameter *table, int row) {
    return table->offset + (size_t)row * (size_t)table->columns;
}

/* Makes room for the row if this step has not touched it yet. */
static int64_t *row_sums(Optimiser *optimiser, int row, size_t columns) {
    if (optimiser->places[row] == 0) {
        VECTOR_PUSH(optimiser->rows, row);
        optimiser->touched.items[row / 64] |= (uint64_t)1 << row % 64;
        optimiser->places[row] = (int)optimiser->rows.count;
        VECTOR_RESIZE(optimiser->sums, optimiser->sums.count + columns);
        memset(optimiser->sums.items + optimiser->sums.count - columns, 0, columns * sizeof(int64_t));
    }
    return optimiser->sums.items + dense_end(optimiser) + (size_t)(optimiser->places[row] - 1) * columns;
}

void optimiser_collect(Optimiser *optimiser, double loss) {
    const Parameter *table = parameters_table(optimiser->parameters);
    const size_t columns = (size_t)table->columns;
    Gradients *gradients = &optimiser->gradients;
    bool sound = fabs(loss) < LOSS_LIMIT;
    optimiser->sums.items[SUM_LOSS] += sound ? llround(loss * LOSS_SCALE) : 0;
    sound &= kernels()->to_fixed(optimiser->sums.items + SUM_HEADER, gradients->values, optimiser->fixed);
    optimiser->collected++;
    if (optimiser->floats > 0)
        gradients->dense = optimiser->second;
    const size_t touched = ints_sort_unique(gradients->rows.items, gradients->rows.count);
    for (size_t i = 0; i < touched; i++) {
        const int row = gradients->rows.items[i];
        sound &= kernels()->to_fixed(row_sums(optimiser, row, columns),
                                     gradients->values + row_offset(table, row), columns);
    }
    gradients->rows.count = 0;
    optimiser->sums.items[SUM_DIVERGED] += !sound;
}

void optimiser_align(Optimiser *optimiser) {
    const size_t columns = (size_t)parameters_table(optimiser->parameters)->columns;
    IntVector *rows = &optimiser->rows;
    uint64_t *touched = optimiser->touched.items;
    rows->count = 0;
    for (int word = 0; (size_t)word < optimiser->touched.count; word++)
        for (; touched[word] != 0; touched[word] &= touched[word] - 1)
            VECTOR_PUSH(*rows, 64 * word + __builtin_ctzll(touched[word]));

    VECTOR_ZERO(optimiser->spare, rows->count * columns);
    for (size_t i = 0; i < rows->count; i++) {
        const int row = rows->items[i];
        if (optimiser->places[row] != 0)
            memory_copy(optimiser->spare.items + i * columns, row_sums(optimiser, row, columns),
                        columns * sizeof(int64_t));
        optimiser->places[row] = 0;
    }
    optimiser->sums.count = dense_end(optimiser);
    VECTOR_APPEND(optimiser->sums, optimiser->spare.items, optimiser->spare.count);
}

/* Returns the gradient's norm. */
static double to_floats(Optimiser *optimiser, const Parameter *table) {
    const size_t columns = (size_t)table->columns;
    float *gradients = optimiser->gradients.values;
    double squares = kernels()->from_fixed(gradients, optimiser->sums.items + SUM_HEADER, optimiser->fixed) +
                     kernels()->join_gradients(gradients, optimiser->collected > 1 ? optimiser->second : NULL,
                                               optimiser->floats);
    for (size_t i = 0; i < optimiser->rows.count; i++)
        squares += kernels()->from_fixed(gradients + row_offset(table, optimiser->rows.items[i]),
                                         optimiser->sums.items + dense_end(optimiser) + i * columns, columns);
    return sqrt(squares);
}

static void update(Optimiser *optimiser, size_t offset, size_t count, const AdamStep *step) {
    kernels()->adam(optimiser->parameters->values + offset, optimiser->mean + offset,
                    optimiser->variance + offset, optimiser->gradients.values + offset, count, step);
}

StepResult optimiser_step(Optimiser *optimiser, int examples, double rate, double clip) {
    const Parameter *table = parameters_table(optimiser->parameters);
    int64_t *header = optimiser->sums.items;
    const double norm = to_floats(optimiser, table);
    const StepResult result = {(double)header[SUM_LOSS] / LOSS_SCALE / examples, norm / examples,
                               header[SUM_DIVERGED] > 0 || !(norm / examples < FIXED_POINT_LIMIT)};
    if (result.diverged)
        memset(optimiser->gradients.values, 0, optimiser->parameters->dense_count * sizeof(float));
    header[SUM_LOSS] = header[SUM_DIVERGED] = 0;

    const double t = (double)++optimiser->steps;
    const double shrink = clip > 0 && result.norm > clip ? clip / result.norm : 1;
    const double correction = sqrt(1 - pow(BETA2, t));
    const AdamStep step = {
        .rate = result.diverged ? 0 : (float)(rate * correction / (1 - pow(BETA1, t))),
        .scale = (float)(shrink / examples),
        .beta1 = (float)BETA1,
        .beta2 = (float)BETA2,
        .epsilon = (float)(EPSILON * correction),
    };
    update(optimiser, 0, optimiser->parameters->dense_count, &step);
    for (size_t i = 0; i < optimiser->rows.count; i++)
        update(optimiser, row_offset(table, optimiser->rows.items[i]), (size_t)table->columns, &step);
    optimiser->rows.count = 0;
    optimiser->sums.count = dense_end(optimiser);
    return result;
}
