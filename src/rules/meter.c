#include "rules/meter.h"

enum {
    STRETCH = 1 << 18,
    RATE_LEAST = 16,
    BYTES_A_STEP = 8, /* scanning is that much quicker than backtracking */
};

Meter meter_create(int weight, size_t text_size) {
    const int64_t rate = RATE_LEAST + weight;
    return (Meter){.rate = rate, .reserve = STRETCH + rate * (int64_t)text_size, .low = SIZE_MAX};
}

void meter_begin(Meter *meter, size_t start) {
    meter->start = meter->position = start;
    meter->steps = 0;
}

static bool pay(Meter *meter, int64_t steps, size_t scanned) {
    meter->reserve -= steps;
    meter->stretch += steps;
    meter->low = MIN(meter->low, meter->position - scanned);
    meter->high = MAX(meter->high, meter->position);
    if (meter->stretch < STRETCH)
        return meter->reserve >= 0;
    const bool stalled = meter->rate * (int64_t)(meter->high - meter->low) < STRETCH;
    meter->stretch = 0;
    meter->low = meter->high = meter->position;
    return meter->reserve >= 0 && !stalled;
}

bool meter_step(Meter *meter, size_t start, size_t position) {
    if (start > meter->start)
        meter_begin(meter, start);
    const size_t scanned = position - MIN(meter->position, position);
    const int64_t paid = meter->steps > STEPS_CHEAP ? meter->steps : 0;
    meter->position = position;
    meter->steps += 1 + (int64_t)(scanned / BYTES_A_STEP);
    return meter->steps <= STEPS_CHEAP || pay(meter, meter->steps - paid, scanned);
}
