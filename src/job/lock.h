/* Keeps two runs from sharing an output. A dead run's lock never blocks.
 *
 * flock decides where it can. Some cluster file systems lack it, or keep it to one node, so the holder
 * also touches the file and its folder every second, and a newcomer who is in doubt watches for that. */
#ifndef RETAG_JOB_LOCK_H
#define RETAG_JOB_LOCK_H

#include "base/error.h"

typedef struct Lock Lock;

/* Creates `folder` and the lock in it. A folder that another user's dead run left becomes a draft of
 * `output`. Returns NULL on failure, and sets `*busy` if that is because a live run has the lock. */
Lock *lock_take(const char *folder, const char *output, bool *busy, Error *error);

/* Where to work: the folder that was asked for, unless it is another user's and cannot be moved. */
const char *lock_folder(const Lock *lock);

void lock_refresh(const Lock *lock); /* every second, from any thread */

/* Also removes the folder, if nothing else is in it. */
void lock_release(Lock *lock);

extern const char LOCK_NAME[]; /* of the file */

#endif
