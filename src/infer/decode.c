#include "infer/decode.h"

#include <math.h>

#include "kernel/kernel.h"

/* best[t][tag] is the score of the best valid path that ends there. */
static void viterbi(int *tags, const float *const *scores, int length, int labels, Arena *scratch) {
    const int count = 1 + 2 * labels;
    const Matrix best = matrix_of(ARENA_ARRAY(scratch, float, (size_t)length *(size_t)count), length, count);
    for (int t = 0; t < length; t++) {
        float *restrict now = matrix_row(best, t);
        const float *restrict before = matrix_row(best, MAX(t - 1, 0));
        const float top = t > 0 ? before[tags[t - 1]] : 0;
        for (int tag = 0; tag <= labels; tag++)
            now[tag] = scores[t][tag] + top;
        for (int tag = labels + 1; tag < count; tag++)
            now[tag] = t > 0 ? scores[t][tag] + MAX(before[tag], before[tag - labels]) : -INFINITY;
        tags[t] = kernels()->argmax(now, count);
    }
    /* Before an O or a B- stands that step's best tag, which is already in place. */
    for (int t = length - 1; t > 0; t--) {
        const float *before = matrix_row(best, t - 1);
        if (tag_is_inside(tags[t], labels))
            tags[t - 1] = before[tags[t]] > before[tags[t] - labels] ? tags[t] : tags[t] - labels;
    }
}

/* Usually each token's best tag already makes a valid sequence, and then that is the best one. */
void decode_tags(int *tags, const float *const *scores, int length, int labels, Arena *scratch) {
    int (*const argmax)(const float *, int) = kernels()->argmax;
    for (int t = 0; t < length; t++) {
        tags[t] = argmax(scores[t], 1 + 2 * labels);
        if (!tag_may_follow(tags[t], t > 0 ? tags[t - 1] : 0, labels)) {
            viterbi(tags, scores, length, labels, scratch);
            return;
        }
    }
}
