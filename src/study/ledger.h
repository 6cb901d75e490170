/* The folder in which a sweep keeps its finished cells, one small file each. A file is named by the
 * cell's key, a hash of everything that decides its outcome, so a cell that changed is simply not
 * found, and any number of sweeps and tasks can share the folder without locks. */
#ifndef RETAG_STUDY_LEDGER_H
#define RETAG_STUDY_LEDGER_H

#include "par/par.h"
#include "store/sweep.h"

typedef struct {
    const char *folder; /* borrowed */
    const Par *par;
    int64_t run; /* tells this run's claims from those of others, which may have been killed */
} Ledger;

bool ledger_open(Ledger *ledger, const char *folder, const Par *par, Error *error); /* collective */

/* False if the cell is missing or damaged. */
bool ledger_find(const Ledger *ledger, uint64_t key, SweepOutcome *outcome);
bool ledger_add(const Ledger *ledger, uint64_t key, const SweepOutcome *outcome, Error *error);

/* Sets `*won` on exactly one of the run's ranks that ask for the key. No rank has to answer the
 * others, so one that is busy with a long cell holds nobody up. */
bool ledger_claim(const Ledger *ledger, uint64_t key, bool *won, Error *error);
void ledger_release(const Ledger *ledger, uint64_t key); /* once no rank will ask again */

#endif
