/* Adds many scaled rows to one, with the bits that add_scaled would give, but in one pass for a number of
 * them. */
#ifndef RETAG_NN_ROW_SUM_H
#define RETAG_NN_ROW_SUM_H

#include "kernel/kernel.h"

enum { WAITING_ROWS = 32 };

typedef struct {
    float *sum;
    int width, waiting;
    const float *rows[WAITING_ROWS];
    float scales[WAITING_ROWS];
} RowSum;

static inline void row_sum_start(RowSum *sum, float *to, int width) {
    sum->sum = to;
    sum->width = width;
    sum->waiting = 0;
}

/* Until this, the rows must stay as they are, and the sum may lack them. */
static inline void row_sum_settle(RowSum *sum) {
    kernels()->add_rows(sum->sum, sum->rows, sum->scales, sum->waiting, sum->width);
    sum->waiting = 0;
}

static inline void row_sum_add(RowSum *sum, const float *row, float scale) {
    sum->rows[sum->waiting] = row;
    sum->scales[sum->waiting++] = scale;
    if (sum->waiting == WAITING_ROWS)
        row_sum_settle(sum);
}

#endif
