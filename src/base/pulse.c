#include "base/pulse.h"

#include <stdatomic.h>

static atomic_bool beaten;

void pulse_beat(void) {
    atomic_store_explicit(&beaten, true, memory_order_relaxed);
}

bool pulse_take(void) {
    return atomic_exchange(&beaten, false);
}
