#include "teacher/smoothing.h"

#include <math.h>

#include "base/pulse.h"
#include "base/stop.h"
#include "nn/layers.h"

enum { NEIGHBOURS = 10, MUTUAL_WEIGHT = 10, STEPS = 15, BLOCK_ROWS = 256 };
static const float OWN_SHARE = 0.2F;

static void scale_rows(Matrix vectors) {
    for (int row = 0; row < vectors.rows; row++) {
        float *vector = matrix_row(vectors, row);
        const float length = sqrtf(nn_dot(vector, vector, vectors.columns));
        for (int i = 0; length > 0 && i < vectors.columns; i++)
            vector[i] /= length;
    }
}

void vectors_centre(Matrix vectors) {
    float *sum = NEW_ARRAY(float, vectors.columns);
    for (int row = 0; row < vectors.rows; row++)
        kernels()->add_scaled(sum, matrix_row(vectors, row), 1, vectors.columns);
    for (int row = 0; row < vectors.rows; row++)
        kernels()->add_scaled(matrix_row(vectors, row), sum, -1 / (float)vectors.rows, vectors.columns);
    scale_rows(vectors);
    free(sum);
}

/* The places of the `wanted` greatest values, the greatest first. */
static void find_greatest(int64_t *places, int wanted, const float *values, int count) {
    for (int i = 0; i < count; i++) {
        int at = MIN(i, wanted);
        for (; at > 0 && values[i] > values[places[at - 1]]; at--)
            if (at < wanted)
                places[at] = places[at - 1];
        if (at < wanted)
            places[at] = i;
    }
}

typedef struct {
    int stride;          /* candidate i is row i * stride */
    int degree;          /* neighbours a row */
    int64_t *neighbours; /* [rows, degree], as candidates */
} NeighbourGraph;

/* Blocks start at fixed rows, so a product's bits do not depend on which rank takes it. */
static bool find_neighbours(const NeighbourGraph *graph, Matrix vectors, const Par *par, Error *error) {
    const Matrix candidates = {vectors.data, DIVIDE_UP(vectors.rows, graph->stride), vectors.columns,
                               vectors.stride * graph->stride};
    FloatVector block = {0};
    bool ok = true;
    for (int first = par_rank(par) * BLOCK_ROWS; ok && first < vectors.rows;
         first += par_size(par) * BLOCK_ROWS) {
        const int rows = MIN(BLOCK_ROWS, vectors.rows - first);
        VECTOR_ZERO(block, rows * candidates.rows);
        const Matrix cosines = matrix_of(block.items, rows, candidates.rows);
        kernel_blas(cosines, matrix_rows(vectors, first, rows), candidates, BLAS_TRANSPOSE_B);
        for (int row = first; row < first + rows; row++) {
            float *own = matrix_row(cosines, row - first);
            if (row % graph->stride == 0)
                own[row / graph->stride] = -INFINITY;
            find_greatest(graph->neighbours + (int64_t)row * graph->degree, graph->degree, own,
                          cosines.columns);
        }
        pulse_beat();
        ok = stop_check(error);
    }
    VECTOR_FREE(block);
    par_sum(par, graph->neighbours, (size_t)vectors.rows * (size_t)graph->degree);
    return par_agree(par, ok, error);
}

/* Whether `row` is among the nearest of `other`. */
static bool is_near(const NeighbourGraph *graph, int row, int other) {
    bool near = false;
    for (int i = 0; i < graph->degree; i++)
        near |= graph->neighbours[(int64_t)other * graph->degree + i] * graph->stride == row;
    return near;
}

/* `to` holds the row's own vector, and `from` has a row for each candidate. */
static void mix(float *to, const NeighbourGraph *graph, int row, Matrix from) {
    const int64_t *neighbours = graph->neighbours + (int64_t)row * graph->degree;
    float weights[NEIGHBOURS];
    float total = 0;
    for (int i = 0; i < graph->degree; i++)
        total += weights[i] = is_near(graph, row, (int)neighbours[i] * graph->stride) ? MUTUAL_WEIGHT : 1;
    for (int i = 0; i < from.columns; i++)
        to[i] *= OWN_SHARE;
    for (int i = 0; i < graph->degree; i++)
        kernels()->add_scaled(to, matrix_row(from, (int)neighbours[i]), (1 - OWN_SHARE) * weights[i] / total,
                              from.columns);
}

/* Only candidates pass anything on, so the other rows need only the last step. */
static void spread(const NeighbourGraph *graph, Matrix vectors) {
    const int count = DIVIDE_UP(vectors.rows, graph->stride);
    const size_t size = (size_t)count * (size_t)vectors.columns;
    float *both = NEW_ARRAY(float, 2 * size);
    const Matrix states[] = {matrix_of(both, count, vectors.columns),
                             matrix_of(both + size, count, vectors.columns)};
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < count; i++) {
            float *state = matrix_row(states[step % 2], i);
            memory_copy(state, matrix_row(vectors, i * graph->stride),
                        (size_t)vectors.columns * sizeof *state);
            if (step > 0)
                mix(state, graph, i * graph->stride, states[1 - step % 2]);
        }
        pulse_beat();
    }
    for (int row = 0; row < vectors.rows; row++)
        mix(matrix_row(vectors, row), graph, row, states[(STEPS - 1) % 2]);
    free(both);
}

bool vectors_smooth(Matrix vectors, const Par *par, Error *error) {
    if (vectors.rows < 2)
        return true;
    NeighbourGraph graph = {.stride = DIVIDE_UP(vectors.rows, NEIGHBOUR_CANDIDATES),
                            .degree = MIN(NEIGHBOURS, vectors.rows - 1)};
    graph.neighbours = NEW_ARRAY(int64_t, (size_t)vectors.rows * (size_t)graph.degree);
    const bool ok = find_neighbours(&graph, vectors, par, error);
    if (ok) {
        spread(&graph, vectors);
        scale_rows(vectors);
    }
    free(graph.neighbours);
    return ok;
}
