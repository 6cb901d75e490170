/* Fits a few weights to a few rows. Each weight has a usual value and a usual distance from it, and is moved
 * only as far as the rows pay for:
 *
 *     total = cost(weights) + sum (distance / usual distance)^2 / 2 */
#ifndef RETAG_TRAIN_DIALS_H
#define RETAG_TRAIN_DIALS_H

#include <stdbool.h>

enum { DIAL_LIMIT = 24 };

typedef enum {
    DIAL_ADDS,       /* weight = usual + spread x */
    DIAL_MULTIPLIES, /* weight = usual exp(spread x), which keeps its sign */
} DialKind;

/* With no spread, or a usual 0 that it multiplies, it never moves. */
typedef struct {
    DialKind kind;
    double usual, spread;
} Dial;

typedef double DialCost(void *context, const double *weights);

/* Both set `count` weights. The first is for a smooth cost. The second tries whole ranges, for a cost that
 * changes in steps. */
void dials_descend(double *weights, const Dial *dials, int count, DialCost *cost, void *context);
void dials_scan(double *weights, const Dial *dials, int count, DialCost *cost, void *context);

#endif
