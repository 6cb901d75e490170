#include "topics/neighbours.h"

static void note_neighbours(void *context, int list, int first, const float *cosines, int count) {
    const NeighbourLists *lists = context;
    NearPoint *nearest = neighbours_of(lists, list);
    float bar = nearest[lists->degree - 1].cosine;
    for (int i = 0; i < count; i++) {
        if (cosines[i] <= bar || first + i == list)
            continue;
        int at = lists->degree - 1;
        for (; at > 0 && cosines[i] > nearest[at - 1].cosine; at--)
            nearest[at] = nearest[at - 1];
        nearest[at] = (NearPoint){first + i, cosines[i]};
        bar = nearest[lists->degree - 1].cosine;
    }
}

bool neighbours_find(NeighbourLists *lists, Matrix points, int degree, const Par *par, Error *error) {
    *lists = (NeighbourLists){points.rows, degree, NEW_ARRAY(NearPoint, points.rows * degree)};
    return products_scan(points, points, note_neighbours, lists, lists->nearest,
                         (size_t)degree * sizeof(NearPoint), par, error);
}
