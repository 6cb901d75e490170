#include "topics/regions.h"

enum { MOST_CENTRES = 4096 };

static const int RING_SIZES[] = {12, 16, 24, 32, 48}; /* with the centre */

enum { RINGS = COUNT_OF(RING_SIZES) };

bool regions_find(Regions *regions, const WardTree *tree, Matrix smooth, const Par *par, Error *error) {
    const int step = MAX(DIVIDE_UP(smooth.rows, MOST_CENTRES), 2); /* neighbours have much the same rings */
    const bool ok = neighbours_find(&regions->rings, smooth, step, RING_SIZES[RINGS - 1] - 1, par, error);
    regions->tree = tree;
    regions->count = tree->count + RINGS * regions->rings.count;
    return ok;
}

void regions_free(Regions *regions) {
    free(regions->rings.nearest);
}

void regions_sum(const Regions *regions, int *values) {
    const WardTree *tree = regions->tree;
    for (int i = tree->leaves; i < tree->count; i++)
        values[i] = values[tree->nodes[i].children[0]] + values[tree->nodes[i].children[1]];
    int *next = values + tree->count;
    for (int list = 0, centre = 0; list < regions->rings.count; list++, centre += regions->rings.step) {
        const NearPoint *nearest = neighbours_of(&regions->rings, list);
        for (int ring = 0, k = 0, sum = values[centre]; ring < RINGS; ring++) {
            for (; k < RING_SIZES[ring] - 1 && nearest[k].cosine >= AKIN; k++)
                sum += values[nearest[k].point];
            *next++ = sum;
        }
    }
}

static void list_ring(const NeighbourLists *rings, int list, int size, IntVector *specimens) {
    const NearPoint *nearest = neighbours_of(rings, list);
    VECTOR_PUSH(*specimens, list * rings->step);
    for (int k = 0; k < size - 1 && nearest[k].cosine >= AKIN; k++)
        VECTOR_PUSH(*specimens, nearest[k].point);
}

void regions_list(const Regions *regions, int region, IntVector *specimens) {
    const WardTree *tree = regions->tree;
    const int ring = region - tree->count;
    if (ring >= 0) {
        list_ring(&regions->rings, ring / RINGS, RING_SIZES[ring % RINGS], specimens);
        return;
    }
    size_t at = specimens->count;
    VECTOR_PUSH(*specimens, region);
    while (at < specimens->count) {
        const int *children = tree->nodes[specimens->items[at]].children;
        if (children[0] == NONE) {
            at++;
        } else {
            specimens->items[at] = children[0];
            VECTOR_PUSH(*specimens, children[1]);
        }
    }
}
