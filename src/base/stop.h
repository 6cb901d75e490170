/* SIGTERM and SIGUSR1, by which a scheduler asks a job to stop. Either ends in STATUS_STOPPED. */
#ifndef RETAG_BASE_STOP_H
#define RETAG_BASE_STOP_H

#include "base/error.h"

/* From now on a signal is only noted, for stop_check to find. A process that has still not ended
 * some seconds later is ended by force, which loses no more than kill -9 does. */
void stop_catch_signals(void);

/* For work that has nothing to save and never calls stop_check: a signal ends the process at once. */
void stop_at_once(void);

/* Fails if this process has had a signal. Ranks get theirs at different times, so they must agree
 * on the result. */
bool stop_check(Error *error);

#endif
