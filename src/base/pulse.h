/* Signs of progress, by which a watchdog tells long work from a hang. */
#ifndef RETAG_BASE_PULSE_H
#define RETAG_BASE_PULSE_H

#include <stdbool.h>

void pulse_beat(void); /* cheap; any loop that can run for minutes calls it, or calls what does */
bool pulse_take(void); /* whether there was a beat since the last call; for any thread */

#endif
