/* A tree often cuts a small topic in two, or buries it among its neighbours. A trail finds it by following
 * the present: from one specimen, it steps to whichever is most tied to the present passages that it has met,
 * and least to the earlier ones. It learns a specimen's periods only by taking it. */
#ifndef RETAG_TOPICS_TRAILS_H
#define RETAG_TOPICS_TRAILS_H

#include "topics/neighbours.h"

enum { TRAIL_NEIGHBOURS = 32, TRAIL_STEPS = 40 };

typedef struct {
    int specimen;
    float strength;
} TrailTie;

/* The ties between specimens, which know nothing of periods, and room for one walk. */
typedef struct {
    TrailTie *ties; /* [specimen][2 * TRAIL_NEIGHBOURS] */
    int *tie_counts;
    int *places; /* by specimen: in the frontier, from 1 */
    int *frontier;
    float *pulls; /* by place in the frontier */
} TrailWeb;

void trail_web_init(TrailWeb *web, const NeighbourLists *lists); /* of TRAIL_NEIGHBOURS at most */
void trail_web_free(TrailWeb *web);

/* Passages by specimen. A specimen without any is passed over. */
typedef struct {
    const int *present, *all;
    float steady; /* the share of a steady topic's passages that are present */
} TrailGround;

/* Fills `steps` with up to TRAIL_STEPS specimens, and returns how many. It gives up when they turn earlier.
 */
int trail_walk(const TrailWeb *web, const TrailGround *ground, int start, int *steps);

#endif
