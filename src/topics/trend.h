/* Which groups of specimens are new, rising or falling. */
#ifndef RETAG_TOPICS_TREND_H
#define RETAG_TOPICS_TREND_H

#include "topics/sample.h"
#include "topics/trails.h"
#include "topics/tree.h"

typedef enum { TREND_NEW, TREND_RISING, TREND_FALLING, TREND_STEADY } Trend; /* the most notable first */

const char *trend_name(Trend trend);

/* A sample, laid out without regard to its periods. */
typedef struct {
    const TopicSample *sample;
    Matrix vectors, smooth;           /* by specimen */
    const NeighbourLists *neighbours; /* by `vectors` */
    const WardTree *tree;             /* over `smooth` */
} SampleMap;

typedef struct {
    Trend trend;
    double evidence;
    IntVector members; /* specimens, which no other change has */
} TopicChange;

typedef VECTOR(TopicChange) TopicChanges;

/* Collective, and fails only on a signal to stop. Finds at most `limit`, the strongest first. */
bool trend_find(TopicChanges *changes, const SampleMap *map, int limit, const Par *par, Error *error);
void changes_free(TopicChanges *changes);

#endif
