/* Where labelled units wait until the result file is assembled: one append-only file for each rank of
 * each attempt. Ranks never share an HDF5 file, which a crash would ruin. */
#ifndef RETAG_JOB_JOURNAL_H
#define RETAG_JOB_JOURNAL_H

#include "batch/copy.h"
#include "job/plan.h"

/* Where a unit's packed batch lies, and what it needs to take its place in the result. */
typedef struct {
    int unit, file;
    int64_t first_line;
    int64_t offset;
    int journal;
    PackedLayout layout;
} Placement;

typedef VECTOR(Placement) Placements;

typedef struct Journal Journal;

/* Collective. Takes over the units that earlier attempts left in `folder`, if they had the same
 * `fingerprint`, and lists the plan's other units in rank 0's `pending`. Returns NULL on failure. */
Journal *journal_open(const char *folder, uint64_t fingerprint, const Plan *plan, IntVector *pending,
                      const Par *par, Error *error);
void journal_close(Journal *journal); /* the files stay */

/* Takes a unit's labelled rows, whose lines are the input's, and uses the batch up. They survive the death of
 * the process at once, and that of the node in a second or so. */
bool journal_append(Journal *journal, const UnitCard *card, Batch *batch, Error *error);

/* Collective. Shares out the places of all units, in order: each rank gets a run of them. NULL on failure. */
const Placements *journal_end_writing(Journal *journal, Error *error);

/* Any rank can read any of the journals. Also fails after a signal to stop. */
bool journal_read(Journal *journal, int number, int64_t offset, size_t size, void *bytes, Error *error);

#endif
