#include "topics/graph.h"

#include "base/pulse.h"

enum { MOST_NEIGHBOURS = 10, STEPS = 15, COLUMNS_AT_ONCE = 64 };
static const float OWN_SHARE = 0.1F;

/* The nearest first. A place that is not taken has a cosine of 0, and so no weight. */
typedef struct {
    int specimens[MOST_NEIGHBOURS];
    float cosines[MOST_NEIGHBOURS];
} NearestSpecimens;

typedef struct {
    int count, degree;
    NearestSpecimens *nearest;
    float *own, *totals; /* by specimen: the weight of its edge to itself, and of all its edges */
} SpecimenGraph;

static void note_neighbours(void *context, int query, int first, const float *cosines, int count) {
    const SpecimenGraph *graph = context;
    NearestSpecimens *nearest = &graph->nearest[query];
    float bar = nearest->cosines[graph->degree - 1];
    for (int i = 0; i < count; i++) {
        if (cosines[i] <= bar || first + i == query)
            continue;
        int at = graph->degree - 1;
        for (; at > 0 && cosines[i] > nearest->cosines[at - 1]; at--) {
            nearest->cosines[at] = nearest->cosines[at - 1];
            nearest->specimens[at] = nearest->specimens[at - 1];
        }
        nearest->cosines[at] = cosines[i];
        nearest->specimens[at] = first + i;
        bar = nearest->cosines[graph->degree - 1];
    }
}

/* A wording that is repeated more than most is its own neighbour. */
static void total_weights(const SpecimenGraph *graph, const TopicSample *sample) {
    const float usual =
        (float)(sample->totals[PERIOD_PRESENT] + sample->totals[PERIOD_EARLIER]) / (float)graph->count;
    for (int i = 0; i < graph->count; i++) {
        const NearestSpecimens *nearest = &graph->nearest[i];
        graph->own[i] = MAX((float)specimen_count(&sample->specimens.items[i]) / usual - 1, 1e-6F);
        graph->totals[i] += graph->own[i];
        for (int k = 0; k < graph->degree; k++) {
            graph->totals[i] += nearest->cosines[k] * nearest->cosines[k];
            graph->totals[nearest->specimens[k]] += nearest->cosines[k] * nearest->cosines[k];
        }
    }
}

static void take_step(const SpecimenGraph *graph, Matrix to, Matrix from, Matrix start) {
    const Kernels *set = kernels();
    memset(to.data, 0, (size_t)to.rows * (size_t)to.stride * sizeof(float));
    for (int i = 0; i < graph->count; i++) {
        const float pull = (1 - OWN_SHARE) / graph->totals[i];
        set->add_scaled(matrix_row(to, i), matrix_row(start, i), OWN_SHARE, to.columns);
        set->add_scaled(matrix_row(to, i), matrix_row(from, i), pull * graph->own[i], to.columns);
        for (int k = 0; k < graph->degree; k++) {
            const int other = graph->nearest[i].specimens[k];
            const float weight = graph->nearest[i].cosines[k] * graph->nearest[i].cosines[k];
            set->add_scaled(matrix_row(to, i), matrix_row(from, other), pull * weight, to.columns);
            set->add_scaled(matrix_row(to, other), matrix_row(from, i),
                            (1 - OWN_SHARE) * weight / graph->totals[other], to.columns);
        }
    }
}

/* Columns do not mix, so a few at a time need little memory. */
static void spread(const SpecimenGraph *graph, Matrix smooth, Matrix vectors) {
    for (int first = 0; first < vectors.columns; first += COLUMNS_AT_ONCE) {
        const int width = MIN(COLUMNS_AT_ONCE, vectors.columns - first);
        const Matrix start = matrix_columns(vectors, first, width);
        const Matrix states[] = {matrix_create(graph->count, width), matrix_create(graph->count, width)};
        for (int step = 0; step < STEPS; step++)
            take_step(graph, states[step % 2], step > 0 ? states[1 - step % 2] : start, start);
        for (int i = 0; i < graph->count; i++)
            matrix_copy_row(matrix_columns(smooth, first, width), i, states[(STEPS - 1) % 2], i);
        free(states[0].data);
        free(states[1].data);
        pulse_beat();
    }
    for (int i = 0; i < graph->count; i++)
        vector_normalise(matrix_row(smooth, i), smooth.columns);
}

bool graph_smooth(Matrix smooth, Matrix vectors, const TopicSample *sample, const Par *par, Error *error) {
    const int count = vectors.rows;
    /* A small sample has small topics, which many neighbours would join. */
    SpecimenGraph graph = {count, MIN(MOST_NEIGHBOURS, (int)ceil(sqrt(count) / 2)),
                           NEW_ARRAY(NearestSpecimens, count), NEW_ARRAY(float, count),
                           NEW_ARRAY(float, count)};
    const bool ok = products_scan(vectors, vectors, note_neighbours, &graph, graph.nearest,
                                  sizeof *graph.nearest, par, error);
    if (ok) {
        total_weights(&graph, sample);
        spread(&graph, smooth, vectors);
    }
    free(graph.totals);
    free(graph.own);
    free(graph.nearest);
    return ok;
}
