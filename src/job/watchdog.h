/* Ends a run in which no rank makes progress, since MPI would wait for a hung rank for ever.
 *
 * Each rank has a thread that listens for its pulse. A rank that is working touches a shared file now
 * and then, and one that has long been idle looks at that file, so it can wait any time for a busy
 * rank. The threads never call MPI. */
#ifndef RETAG_JOB_WATCHDOG_H
#define RETAG_JOB_WATCHDOG_H

#include "job/lock.h"

typedef struct Watchdog Watchdog;

/* After `limit` to 1.5 times `limit` seconds without progress the process exits with STATUS_STOPPED,
 * and the launcher ends the other ranks. A limit of 0 never does. The thread also refreshes `lock`,
 * unless that is NULL. `path` must outlive it. Returns NULL on failure. */
Watchdog *watchdog_start(const char *path, int limit, int rank, const Lock *lock, Error *error);
void watchdog_stop(Watchdog *watchdog);

#endif
