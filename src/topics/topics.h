/* A sample's specimens, dealt into topics. */
#ifndef RETAG_TOPICS_TOPICS_H
#define RETAG_TOPICS_TOPICS_H

#include "topics/trend.h"

enum { TOPIC_LIMIT = 1000, READABLE_TOPICS = 50, READABLE_CHANGES = 25 };

typedef struct {
    Trend trend;
    double evidence;          /* for the trend */
    int counts[PERIOD_COUNT]; /* of the sample's passages */
    IntVector members;        /* specimens, the most typical first */
    float mass;               /* their weights */
    Str name;
    StrVector phrases, examples;
} Topic;

/* All zeros is empty. */
typedef struct {
    VECTOR(Topic) list;
    IntVector of; /* by specimen: its topic, or NONE for a stray */
    Arena arena;
} TopicSet;

/* Sets the topics' trends, and `of`. Each change is a topic, and the rest of the tree is cut to make `wanted`
 * in all, which is more than the changes. With 0 it chooses the number. */
void topics_cut(TopicSet *topics, const SampleMap *map, const TopicChanges *changes, int wanted);

/* Once `of` is final: sets counts and members, drops the smallest topics if asked, and puts the
 * most notable first. `fits` says how typical each specimen is. `numbers` gets each old topic's new one, or
 * NONE. */
void topics_settle(TopicSet *topics, const TopicSample *sample, const float *fits, bool drops_small,
                   IntVector *numbers);

void topics_free(TopicSet *topics);

/* The cosine of x with s - x, from that with s, a sum of that `length`. x has length 1. */
static inline float cosine_without_itself(float cosine, float length) {
    const float square = length * length - 2 * cosine * length + 1;
    return square > 1e-3F ? (cosine * length - 1) / sqrtf(square) : 0;
}

static inline int topic_count(const TopicSet *topics) {
    return (int)topics->list.count;
}

#endif
