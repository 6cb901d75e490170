/* Each point's nearest others, by cosine. */
#ifndef RETAG_TOPICS_NEIGHBOURS_H
#define RETAG_TOPICS_NEIGHBOURS_H

#include "topics/vectors.h"

typedef struct {
    int point;
    float cosine; /* above 0; or 0 in a place that is not taken */
} NearPoint;

typedef struct {
    int count, degree;
    NearPoint *nearest; /* [count][degree], the nearest first */
} NeighbourLists;

/* Collective, and fails only on a signal to stop. The points have length 1. The caller frees `nearest`. */
bool neighbours_find(NeighbourLists *lists, Matrix points, int degree, const Par *par, Error *error);

static inline NearPoint *neighbours_of(const NeighbourLists *lists, int list) {
    return lists->nearest + (size_t)list * (size_t)lists->degree;
}

#endif
