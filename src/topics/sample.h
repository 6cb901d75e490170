/* The passages that topics are learnt from: an even sample of the present, and one of earlier logs. */
#ifndef RETAG_TOPICS_SAMPLE_H
#define RETAG_TOPICS_SAMPLE_H

#include "par/par.h"
#include "topics/passage.h"

enum { SAMPLE_PASSAGES = 16384 }; /* of each period */

typedef enum { PERIOD_PRESENT, PERIOD_EARLIER, PERIOD_COUNT } Period;

typedef struct {
    uint64_t lot; /* the lowest are kept */
    int source;
    char *text; /* its own */
    size_t size;
} DrawnPassage;

/* The passages with the lowest lots that one rank has met. All zeros is empty. */
typedef struct {
    VECTOR(DrawnPassage) drawn;
    uint64_t bar; /* that a lot must be under; 0 before there is one */
} Reservoir;

static inline bool reservoir_wants(const Reservoir *reservoir, uint64_t lot) {
    return reservoir->bar == 0 || lot < reservoir->bar;
}

void reservoir_add(Reservoir *reservoir, uint64_t lot, int source, Str passage);
void reservoir_free(Reservoir *reservoir);

/* A distinct wording. */
typedef struct {
    Str text; /* of its first passage, which is a present one if there is any */
    int counts[PERIOD_COUNT];
} Specimen;

typedef struct {
    int specimen, source;
} EarlierPassage;

/* The same on every rank. All zeros is empty. */
typedef struct {
    Dict wordings; /* by specimen */
    VECTOR(Specimen) specimens;
    VECTOR(EarlierPassage) earlier;
    int totals[PERIOD_COUNT];
    Arena arena;
} TopicSample;

/* Collective. Adds the lowest lots of all ranks, the present first. Passages without words are left out. */
void sample_merge(TopicSample *sample, Reservoir *reservoir, Period period, const Par *par);

/* Once both periods are in. Ties go by a specimen's number, which must then say nothing of its period. */
void sample_shuffle(TopicSample *sample);
void sample_free(TopicSample *sample);

static inline int sample_size(const TopicSample *sample) {
    return (int)sample->specimens.count;
}

static inline int sample_total(const TopicSample *sample) {
    return sample->totals[PERIOD_PRESENT] + sample->totals[PERIOD_EARLIER];
}

static inline double sample_odds(const TopicSample *sample) {
    return (double)sample->totals[PERIOD_PRESENT] / sample->totals[PERIOD_EARLIER];
}

float sample_share_of_calls(const TopicSample *sample); /* among the specimens: those with several turns */

static inline int specimen_count(const Specimen *specimen) {
    return specimen->counts[PERIOD_PRESENT] + specimen->counts[PERIOD_EARLIER];
}

/* Repeats count, but not so much that yes and no take all the topics. */
static inline float sample_weight(const TopicSample *sample, int specimen) {
    return sqrtf((float)specimen_count(&sample->specimens.items[specimen]));
}

#endif
