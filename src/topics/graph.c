#include "topics/graph.h"

#include "base/pulse.h"

enum { STEPS = 15, COLUMNS_AT_ONCE = 64 };
static const float OWN_SHARE_OF_ROWS = 0.1F, OWN_SHARE_OF_CALLS = 0.3F;

typedef struct {
    const NeighbourLists *lists;

    float own_share;
    Matrix edges;        /* [specimen][degree]: weights */
    float *own, *totals; /* by specimen: the weight of its edge to itself, and of all its edges */
} SpecimenGraph;

/* An edge that only one end chose often leads out of a small topic, so it has a third of the weight. */
static float weigh_edge(const SpecimenGraph *graph, int from, NearPoint to) {
    bool mutual = false;
    for (int k = 0; k < graph->edges.columns; k++)
        mutual |= neighbours_of(graph->lists, to.point)[k].point == from &&
                  neighbours_of(graph->lists, to.point)[k].cosine > 0;
    return to.cosine * to.cosine * (mutual ? 1.5F : 0.5F);
}

/* A wording that is repeated more than most is its own neighbour. */
static void total_weights(const SpecimenGraph *graph, const TopicSample *sample) {
    const float usual = (float)sample_total(sample) / (float)sample_size(sample);
    for (int i = 0; i < sample_size(sample); i++) {
        const NearPoint *nearest = neighbours_of(graph->lists, i);
        graph->own[i] = MAX((float)specimen_count(&sample->specimens.items[i]) / usual - 1, 1e-6F);
        graph->totals[i] += graph->own[i];
        for (int k = 0; k < graph->edges.columns; k++) {
            const float weight = matrix_row(graph->edges, i)[k] = weigh_edge(graph, i, nearest[k]);
            graph->totals[i] += weight;
            graph->totals[nearest[k].point] += weight;
        }
    }
}

static void take_step(const SpecimenGraph *graph, Matrix to, Matrix from, Matrix start) {
    const Kernels *set = kernels();
    memset(to.data, 0, (size_t)to.rows * (size_t)to.stride * sizeof(float));
    for (int i = 0; i < to.rows; i++) {
        const NearPoint *nearest = neighbours_of(graph->lists, i);
        const float pull = (1 - graph->own_share) / graph->totals[i];
        set->add_scaled(matrix_row(to, i), matrix_row(start, i), graph->own_share, to.columns);
        set->add_scaled(matrix_row(to, i), matrix_row(from, i), pull * graph->own[i], to.columns);
        for (int k = 0; k < graph->edges.columns; k++) {
            const int other = nearest[k].point;
            const float weight = matrix_row(graph->edges, i)[k];
            set->add_scaled(matrix_row(to, i), matrix_row(from, other), pull * weight, to.columns);
            set->add_scaled(matrix_row(to, other), matrix_row(from, i),
                            (1 - graph->own_share) * weight / graph->totals[other], to.columns);
        }
    }
}

/* Columns do not mix, so a few at a time need little memory. */
static void spread(const SpecimenGraph *graph, Matrix smooth, Matrix vectors) {
    for (int first = 0; first < vectors.columns; first += COLUMNS_AT_ONCE) {
        const int width = MIN(COLUMNS_AT_ONCE, vectors.columns - first);
        const Matrix start = matrix_columns(vectors, first, width);
        const Matrix states[] = {matrix_create(vectors.rows, width), matrix_create(vectors.rows, width)};
        for (int step = 0; step < STEPS; step++)
            take_step(graph, states[step % 2], step > 0 ? states[1 - step % 2] : start, start);
        for (int i = 0; i < vectors.rows; i++)
            matrix_copy_row(matrix_columns(smooth, first, width), i, states[(STEPS - 1) % 2], i);
        free(states[0].data);
        free(states[1].data);
        pulse_beat();
    }
    for (int i = 0; i < vectors.rows; i++)
        vector_normalise(matrix_row(smooth, i), smooth.columns);
}

void graph_smooth(Matrix smooth, Matrix vectors, const NeighbourLists *lists, const TopicSample *sample) {
    const float own_share =
        OWN_SHARE_OF_ROWS + (OWN_SHARE_OF_CALLS - OWN_SHARE_OF_ROWS) * sample_share_of_calls(sample);
    const SpecimenGraph graph = {lists, own_share, matrix_create(vectors.rows, graph_degree(sample)),
                                 NEW_ARRAY(float, vectors.rows), NEW_ARRAY(float, vectors.rows)};
    total_weights(&graph, sample);
    spread(&graph, smooth, vectors);
    free(graph.edges.data);
    free(graph.totals);
    free(graph.own);
}
