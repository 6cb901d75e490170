/* The best sequence of slot tags in which I-x follows only B-x or I-x. It knows only scores.
 * Tags are O, then B- of each label, then I- of each label. */
#ifndef RETAG_INFER_DECODE_H
#define RETAG_INFER_DECODE_H

#include "base/arena.h"

/* `scores` has a row of 1 + 2 * labels values for each token. */
void decode_tags(int *tags, const float *const *scores, int length, int labels, Arena *scratch);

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
