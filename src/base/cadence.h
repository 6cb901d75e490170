/* When to save work: every second, or less often if that would take over 1% of the time. */
#ifndef RETAG_BASE_CADENCE_H
#define RETAG_BASE_CADENCE_H

#include "base/log.h"
#include "base/memory.h"

typedef struct {
    double due; /* by clock_seconds */
} Cadence;

static inline Cadence cadence_start(void) {
    return (Cadence){clock_seconds() + 1};
}

static inline bool cadence_is_due(Cadence cadence) {
    return clock_seconds() >= cadence.due;
}

/* After a save that began at `began`. One slow save does not put the next off by over ten minutes. */
static inline Cadence cadence_after(double began) {
    const double now = clock_seconds();
    return (Cadence){now + MIN(MAX(100 * (now - began), 1), 600)};
}

#endif
