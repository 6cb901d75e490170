/* Draws each specimen's vector towards those of its neighbours, so that a topic's wordings gather. */
#ifndef RETAG_TOPICS_GRAPH_H
#define RETAG_TOPICS_GRAPH_H

#include "topics/neighbours.h"
#include "topics/sample.h"

enum { GRAPH_NEIGHBOURS = 10 }; /* that the lists must have */

/* A small sample has small topics, which many neighbours would join. */
static inline int graph_degree(const TopicSample *sample) {
    return MIN(GRAPH_NEIGHBOURS, (int)ceil(sqrt(sample_size(sample)) / 2));
}

/* With E the `vectors`, and G the mean over a specimen's
 * nearest and those that it is nearest to, weighed by their squared cosines, it repeats X = 0.1 E + 0.9 G X;
 * for calls, 0.3 and 0.7. `smooth` gets the rows of X, of length 1. */
void graph_smooth(Matrix smooth, Matrix vectors, const NeighbourLists *lists, const TopicSample *sample);

#endif
