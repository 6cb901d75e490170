/* Which passages belong to no topic: those that have few others like them. */
#ifndef RETAG_TOPICS_STRAYS_H
#define RETAG_TOPICS_STRAYS_H

#include "topics/neighbours.h"
#include "topics/sample.h"

/* Sets `is_stray` by specimen, from its mean cosine with the nearest passages, times how much of it is
 * `known`. Returns the least that is not a stray's. */
float strays_find(bool *is_stray, const NeighbourLists *lists, const float *known, const TopicSample *sample);

/* A passage outside the sample is known only by its fit to a group. Raises each group's bar to the fit that
 * would leave out as many of its specimens as are strays. `groups` may hold NONE. */
void strays_raise_bars(float *bars, const bool *is_stray, const int *groups, const float *fits, int count);

#endif
