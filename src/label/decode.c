#include "label/decode.h"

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

/* If each token's best tag makes a valid sequence, as it usually does, then that is the best one. */
static bool decode_each_alone(int *tags, const float *const *scores, int length, int labels) {
    int (*const argmax)(const float *, int) = kernels()->argmax;
    bool valid = true;
    for (int t = 0; t < length; t++) {
        tags[t] = argmax(scores[t], 1 + 2 * labels);
        valid &= tag_may_follow(tags[t], t > 0 ? tags[t - 1] : 0, labels);
    }
    return valid;
}

void decode_tags(int *tags, const float *const *scores, int length, int labels, Arena *scratch) {
    if (!decode_each_alone(tags, scores, length, labels))
        viterbi(tags, scores, length, labels, scratch);
}

static bool passes(const int *tags, int length, int labels, const SpanFilter *filter) {
    for (int start = 0, end = 1; start < length; start = end++) {
        while (end < length && tag_is_inside(tags[end], labels))
            end++;
        if (tags[start] != 0 && !filter->allows(filter->context, tag_label(tags[start], labels), start, end))
            return false;
    }
    return true;
}

/* The best way to tag the tokens before some place: its score, and its last span, or O for NONE. */
typedef struct {
    float score;
    int start, label;
} TagEnding;

/* The filter is asked only about a span that would win. */
static void try_filtered_spans(TagEnding *best, int end, int label, const float *const *scores, int labels,
                               const SpanFilter *filter) {
    float inside = 0;
    for (int start = end - 1; start >= MAX(0, end - FILTERED_SPAN_LIMIT); start--) {
        const float score = best[start].score + scores[start][1 + label] + inside;
        if (score > best[end].score && filter->allows(filter->context, label, start, end))
            best[end] = (TagEnding){score, start, label};
        inside += scores[start][1 + labels + label];
    }
}

void decode_again_if_filtered(int *tags, const float *const *scores, int length, int labels,
                              const SpanFilter *filter, Arena *scratch) {
    if (passes(tags, length, labels, filter))
        return;
    TagEnding *best = ARENA_ZEROED(scratch, TagEnding, length + 1);
    TagEnding *open =
        ARENA_ARRAY(scratch, TagEnding, labels); /* the best that ends in a span of this label */
    bool *filtered = ARENA_ARRAY(scratch, bool, labels);
    for (int label = 0; label < labels; label++) {
        open[label] = (TagEnding){-INFINITY, 0, label};
        filtered[label] = filter->applies(filter->context, label);
    }
    for (int t = 0; t < length; t++) {
        best[t + 1] = (TagEnding){best[t].score + scores[t][0], t, NONE};
        for (int label = 0; label < labels; label++) {
            const float anew = best[t].score + scores[t][1 + label];
            open[label].score += scores[t][1 + labels + label];
            if (anew >= open[label].score)
                open[label] = (TagEnding){anew, t, label};
            if (!filtered[label] && open[label].score > best[t + 1].score)
                best[t + 1] = open[label];
        }
        for (int label = 0; label < labels; label++)
            if (filtered[label])
                try_filtered_spans(best, t + 1, label, scores, labels, filter);
    }
    for (int end = length; end > 0; end = best[end].start)
        for (int t = best[end].start; t < end; t++)
            tags[t] = 1 + best[end].label + (t > best[end].start ? labels : 0);
}
