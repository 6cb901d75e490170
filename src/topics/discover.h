/* A run of discover: learn topics from a sample, and give every row of the input its topic. */
#ifndef RETAG_TOPICS_DISCOVER_H
#define RETAG_TOPICS_DISCOVER_H

#include "job/job.h"
#include "topics/assigner.h"
#include "topics/findings.h"
#include "topics/phrases.h"

typedef struct {
    AnnotateJob annotate; /* whose labels serve masking, and whose output may be NULL */
    const StrVector *against;
    Encoder *teacher; /* or NULL */
    int wanted;       /* topics; or 0 */
    int64_t seed;
} DiscoverJob;

/* All zeros is empty. */
typedef struct {
    TopicSample sample;
    TopicAssigner assigner;
    PhraseIndex phrases;
    ResultHeader header; /* without an output, only its counts */
    TopicFindings findings;
    int unread; /* files that could not be read in full */
} Discovery;

bool discover_run(Discovery *discovery, const DiscoverJob *job, const Par *par,
                  Error *error); /* collective */
void discovery_free(Discovery *discovery);

#endif
