/* What discover found, as text or as the JSON document that docs/discover.md describes. */
#ifndef RETAG_TOPICS_FINDINGS_H
#define RETAG_TOPICS_FINDINGS_H

#include "inspect/sheet.h"
#include "topics/topics.h"

typedef struct {
    const TopicSet *topics;
    const TopicSample *sample;
    const StrVector *against;
    int64_t rows, calls;                     /* of the whole input; no calls if every row stands alone */
    const int64_t *topic_rows, *topic_calls; /* by topic */
} TopicFindings;

int64_t findings_strays(const TopicFindings *findings); /* the rows without a topic */
void findings_write(Sheet *sheet, const TopicFindings *findings);

#endif
