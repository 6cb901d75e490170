#include "train/dials.h"

#include <assert.h>
#include <math.h>

#include "base/pulse.h"

typedef struct {
    double *weights;
    const Dial *dials;
    int count;
    DialCost *cost;
    void *context;
    double places[DIAL_LIMIT]; /* the x of each dial */
    double best;               /* the total there */
} DialSearch;

static double total_cost(const DialSearch *search) {
    double penalty = 0;
    for (int i = 0; i < search->count; i++) {
        const Dial *dial = &search->dials[i];
        const double move = dial->spread * search->places[i];
        search->weights[i] = dial->kind == DIAL_ADDS ? dial->usual + move : dial->usual * exp(move);
        penalty += search->places[i] * search->places[i] / 2;
    }
    pulse_beat();
    return penalty + search->cost(search->context, search->weights);
}

static DialSearch start_search(double *weights, const Dial *dials, int count, DialCost *cost, void *context) {
    assert(count <= DIAL_LIMIT);
    DialSearch search = {.dials = dials, .count = count, .cost = cost, .context = context};
    search.weights = weights;
    search.best = total_cost(&search);
    return search;
}

/* Leaves the dial there if that is better. */
static bool try_place(DialSearch *search, int i, double place) {
    const Dial *dial = &search->dials[i];
    if (dial->spread == 0 || (dial->kind == DIAL_MULTIPLIES && dial->usual == 0))
        return false;
    const double old = search->places[i];
    search->places[i] = place;
    const double total = total_cost(search);
    const bool better = total < search->best;
    search->places[i] = better ? place : old;
    search->best = better ? total : search->best;
    return better;
}

/* Each dial has a step of its own, which grows while it helps, and else turns round and shrinks. */
void dials_descend(double *weights, const Dial *dials, int count, DialCost *cost, void *context) {
    enum { SWEEPS = 60 };
    const double finest = 0.02;
    DialSearch search = start_search(weights, dials, count, cost, context);
    double steps[DIAL_LIMIT];
    for (int i = 0; i < count; i++)
        steps[i] = 0.5;
    for (int sweep = 0, failures = 0; sweep < SWEEPS && failures < 2 * count; sweep++)
        for (int i = 0; i < count; i++) {
            const bool better = try_place(&search, i, search.places[i] + steps[i]);
            failures = better || fabs(steps[i]) > finest ? 0 : failures + 1;
            steps[i] *= better ? 1.5 : fabs(steps[i]) > finest ? -0.6 : -1;
        }
    total_cost(&search);
}

void dials_scan(double *weights, const Dial *dials, int count, DialCost *cost, void *context) {
    enum { SWEEPS = 4, STEPS = 6 }; /* of a half, either way */
    DialSearch search = start_search(weights, dials, count, cost, context);
    bool moved = true;
    for (int sweep = 0; sweep < SWEEPS && moved; sweep++) {
        moved = false;
        for (int i = 0; i < count; i++)
            for (int step = -STEPS; step <= STEPS; step++)
                moved |= try_place(&search, i, step / 2.0);
    }
    total_cost(&search);
}
