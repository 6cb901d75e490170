/* The best sequence of slot tags in which I-x follows only B-x or I-x. It knows only scores.
 * Tags are O, then B- of each label, then I- of each label. */
#ifndef RETAG_LABEL_DECODE_H
#define RETAG_LABEL_DECODE_H

#include "base/dict.h"

/* `scores` has a row of 1 + 2 * labels values for each token. */
void decode_tags(int *tags, const float *const *scores, int length, int labels, Arena *scratch);

/* Forbids some spans of some labels. A span is the tokens from `start` up to `end`. */
typedef struct {
    bool (*applies)(void *context, int label);
    bool (*allows)(void *context, int label, int start, int end);
    void *context;
} SpanFilter;

enum { FILTERED_SPAN_LIMIT = 32 }; /* tokens */

/* If the filter forbids a span of `tags`, replaces them by the best sequence that it allows. That
 * search gives a filtered label no span longer than the limit. */
void decode_again_if_filtered(int *tags, const float *const *scores, int length, int labels,
                              const SpanFilter *filter, Arena *scratch);

static inline bool tag_is_inside(int tag, int labels) {
    return tag > labels;
}

static inline int tag_label(int tag, int labels) {
    return tag - 1 - (tag_is_inside(tag, labels) ? labels : 0); /* -1 for O */
}

static inline bool tag_may_follow(int tag, int previous, int labels) {
    return !tag_is_inside(tag, labels) || tag_label(tag, labels) == tag_label(previous, labels);
}

#endif
