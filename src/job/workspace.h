/* The hidden folder beside an output, where a run keeps what a restart needs. Having it open holds
 * the output's lock, and keeps a watchdog on every rank. */
#ifndef RETAG_JOB_WORKSPACE_H
#define RETAG_JOB_WORKSPACE_H

#include "job/watchdog.h"
#include "par/par.h"

/* All zeros is closed. */
typedef struct {
    const Par *par;
    char *folder, *pulse_path;
    Lock *lock; /* on rank 0 */
    bool busy;  /* on rank 0: it failed to open because a live run has it */
    Watchdog *watchdog;
} Workspace;

/* Collective. Checks that `output` can be written, and removes the drafts of dead runs. `stall_limit`
 * is the watchdog's. Close the workspace even after a failure. */
bool workspace_open(Workspace *workspace, const char *output, int stall_limit, const Par *par, Error *error);

/* Collective. Unless the run is `finished`, its work stays for the next. */
void workspace_close(Workspace *workspace, bool finished);

/* Removes a file, or a folder and all in it, as far as it may. Follows no link. */
void workspace_remove_tree(const char *path);
void workspace_remove_drafts(const char *folder); /* of any output */

#endif
