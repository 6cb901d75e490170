/* Draws a sample from logs. Each passage is masked before anything looks at it. */
#ifndef RETAG_TOPICS_DRAWING_H
#define RETAG_TOPICS_DRAWING_H

#include "job/job.h"
#include "job/plan.h"
#include "topics/sample.h"

/* Collective. Draws from the job's `plan`, and from the earlier logs or results that `against` names. One of
 * those that cannot be read in full gets a warning, and is counted in `*unread`. */
bool sample_draw(TopicSample *sample, const AnnotateJob *job, const Plan *plan, const StrVector *against,
                 int64_t seed, int *unread, const Par *par, Error *error);

#endif
