#include "topics/neighbours.h"

static void note_neighbours(void *context, int list, int first, const float *cosines, int count) {
    const NeighbourLists *lists = context;
    NearPoint *nearest = neighbours_of(lists, list);
    float bar = nearest[lists->degree - 1].cosine;
    for (int i = 0; i < count; i++) {
        if (cosines[i] <= bar || first + i == list * lists->step)
            continue;
        int at = lists->degree - 1;
        for (; at > 0 && cosines[i] > nearest[at - 1].cosine; at--)
            nearest[at] = nearest[at - 1];
        nearest[at] = (NearPoint){first + i, cosines[i]};
        bar = nearest[lists->degree - 1].cosine;
    }
}

bool neighbours_find(NeighbourLists *lists, Matrix points, int step, int degree, const Par *par,
                     Error *error) {
    const Matrix queries = {points.data, DIVIDE_UP(points.rows, step), points.columns, points.stride * step};
    *lists = (NeighbourLists){step, degree, queries.rows, NEW_ARRAY(NearPoint, queries.rows * degree)};
    return products_scan(queries, points, note_neighbours, lists, lists->nearest,
                         (size_t)degree * sizeof(NearPoint), par, error);
}
