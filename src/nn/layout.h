/* Where the tokens of a batch stand in a matrix: every sentence's first token, then every second
 * token, and so on. Sentences are ordered longest first, so those still running at a step are
 * always the first ones, and nothing is padded. */
#ifndef RETAG_NN_LAYOUT_H
#define RETAG_NN_LAYOUT_H

#include "base/arena.h"

typedef struct {
    int sentences, tokens, steps;
    const int *lengths; /* by sentence: descending, and at least 1 */
    const int *starts;  /* by step, and one more: its first row */
} Layout;

static inline int layout_row(const Layout *layout, int sentence, int token) {
    return layout->starts[token] + sentence;
}

/* The sentences that have a token at `step`, which may lie outside the batch. */
static inline int layout_running(const Layout *layout, int step) {
    return step >= 0 && step < layout->steps ? layout->starts[step + 1] - layout->starts[step] : 0;
}

/* Sets `order` to the indices of `lengths`, longest first and otherwise ascending. */
void order_longest_first(IntVector *order, const IntVector *lengths);

/* Borrows `lengths`. */
Layout layout_make(const int *lengths, int sentences, Arena *arena);

#endif
