/* A floor for intent accuracy, for users who have set none. Rough rules and a few labels may never reach the
 * usual one, and yet their scores must not fall unnoticed. */
#ifndef RETAG_INSPECT_FLOOR_H
#define RETAG_INSPECT_FLOOR_H

#include "metrics/metrics.h"

/* Whose accuracy a floor is for: that of intents, or of reasons where the data has no intents. */
typedef struct {
    const char *name;
    const LabelTallies *tallies;
} Judged;

Judged floor_judged(const Metrics *metrics);

/* Fails with STATUS_GATE. `earlier` names the scores that were last accepted; it may be NULL, or missing. */
bool floor_check(const Metrics *metrics, const char *earlier, Error *error);

bool floor_save_scores(const Metrics *metrics, const char *path, Error *error); /* as JSON */

#endif
