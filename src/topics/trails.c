#include "topics/trails.h"

#include <math.h>

enum { MOST_TIES = 2 * TRAIL_NEIGHBOURS, FRONTIER = 1 + TRAIL_STEPS * MOST_TIES };
enum { SETBACKS = 4 }; /* earlier passages in a row that a trail outlives */

static TrailTie *ties_of(const TrailWeb *web, int specimen) {
    return web->ties + (size_t)specimen * MOST_TIES;
}

/* Those who choose each other are tied twice as strongly. A specimen that many choose keeps the strongest. */
static void add_tie(const TrailWeb *web, int from, TrailTie tie) {
    TrailTie *ties = ties_of(web, from);
    int weakest = 0;
    for (int i = 0; i < web->tie_counts[from]; i++) {
        if (ties[i].specimen == tie.specimen) {
            ties[i].strength += tie.strength;
            return;
        }
        weakest = ties[i].strength < ties[weakest].strength ? i : weakest;
    }
    if (web->tie_counts[from] < MOST_TIES)
        ties[web->tie_counts[from]++] = tie;
    else if (tie.strength > ties[weakest].strength)
        ties[weakest] = tie;
}

/* A strength is the cube of a cosine, over the geometric mean of the totals at its two ends, so that a
 * crowded place does not draw every trail. */
void trail_web_init(TrailWeb *web, const NeighbourLists *lists) {
    *web = (TrailWeb){NEW_ARRAY(TrailTie, lists->count * MOST_TIES), NEW_ARRAY(int, lists->count),
                      NEW_ARRAY(int, lists->count), NEW_ARRAY(int, FRONTIER), NEW_ARRAY(float, FRONTIER)};
    float *totals = NEW_ARRAY(float, lists->count);
    for (int i = 0; i < lists->count; i++)
        for (int k = 0; k < lists->degree; k++) {
            const NearPoint near = neighbours_of(lists, i)[k];
            const float strength = near.cosine * near.cosine * near.cosine;
            if (strength < 1e-9F)
                break;
            add_tie(web, i, (TrailTie){near.point, strength});
            add_tie(web, near.point, (TrailTie){i, strength});
            totals[i] += strength;
            totals[near.point] += strength;
        }
    for (int i = 0; i < lists->count; i++)
        for (TrailTie *tie = ties_of(web, i); tie < ties_of(web, i) + web->tie_counts[i]; tie++)
            tie->strength /= sqrtf(totals[i] * totals[tie->specimen]);
    free(totals);
}

void trail_web_free(TrailWeb *web) {
    free(web->ties);
    free(web->tie_counts);
    free(web->places);
    free(web->frontier);
    free(web->pulls);
}

static const float TAKEN = -1e30F; /* a pull that nothing makes up for */

/* Returns the frontier's new size. */
static int pull_neighbours(const TrailWeb *web, const TrailGround *ground, int specimen, float vote,
                           int size) {
    const TrailTie *ties = ties_of(web, specimen);
    for (int i = 0, count = web->tie_counts[specimen]; i < count; i++) {
        const int other = ties[i].specimen;
        if (web->places[other] == 0) {
            web->frontier[size] = other;
            web->pulls[size] = ground->all[other] > 0 ? 0 : TAKEN;
            web->places[other] = ++size;
        }
        web->pulls[web->places[other] - 1] += vote * ties[i].strength;
    }
    return size;
}

/* A passage breaks even at `par`, between a steady topic's share and a new one's. Many passages of one
 * wording say more, and need to beat the steady share by less. */
int trail_walk(const TrailWeb *web, const TrailGround *ground, int start, int *steps) {
    const float par = sqrtf(ground->steady);
    int count = 0;
    int size = web->places[start] = 1;
    float lead = 0;
    float best_lead = 0;
    web->frontier[0] = start;
    web->pulls[0] = ground->present[start] > 0 ? 0 : TAKEN;
    for (int at = 0; count < TRAIL_STEPS && web->pulls[at] > TAKEN;
         at = kernels()->argmax(web->pulls, size)) {
        const int specimen = web->frontier[at];
        const float all = (float)ground->all[specimen];
        const float gain =
            (float)ground->present[specimen] - ground->steady * all - (par - ground->steady) * sqrtf(all);
        lead += gain;
        best_lead = MAX(best_lead, lead);
        if (lead <= 0 || lead < best_lead - SETBACKS * par)
            break;
        steps[count++] = specimen;
        web->pulls[at] = TAKEN;
        size = pull_neighbours(web, ground, specimen, gain / sqrtf(all), size);
    }
    for (int i = 0; i < size; i++)
        web->places[web->frontier[i]] = 0;
    return count;
}
