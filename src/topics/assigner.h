/* Learns topics from a sample, and then gives any passage its topic: the one that its wording had in the
 * sample, or else that of the nearest of a few hundred small groups of specimens. */
#ifndef RETAG_TOPICS_ASSIGNER_H
#define RETAG_TOPICS_ASSIGNER_H

#include "topics/space.h"
#include "topics/topics.h"

typedef struct {
    int topic; /* or NONE */
    float fit; /* from 0 to 1: the cosine with its group, less what the space cannot see of the passage */
} TopicChoice;

/* All zeros is empty, and gives no topics. */
typedef struct {
    const TopicSample *sample;
    TopicSet topics; /* not yet named */
    TopicSpace space;
    Matrix centres;         /* [space.width][group], of length 1 */
    IntVector group_topics; /* or NONE */
    float *least_fits;      /* by group: under it, a passage is a stray */
    Dict recent;            /* passages that were not in the sample */
    VECTOR(TopicChoice) recent_choices;
    float *fits; /* by specimen */
    PassageWords split;
} TopicAssigner;

/* Collective, and fails only on a signal to stop. With `wanted` 0 it chooses the number of topics, and leaves
 * strays out. The sample and the teacher, which may be NULL, must outlive the assigner. */
bool assigner_learn(TopicAssigner *assigner, const TopicSample *sample, Encoder *teacher, int wanted,
                    const Par *par, Error *error);
void assigner_free(TopicAssigner *assigner);

/* A choice depends on its passage alone. */
void assigner_run(TopicAssigner *assigner, const StrVector *passages, TopicChoice *choices);

#endif
