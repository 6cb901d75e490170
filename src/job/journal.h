/* Where labelled units wait until the result file is assembled: one append-only file for each rank of
 * each attempt. Ranks never share an HDF5 file, which a crash would ruin. */
#ifndef RETAG_JOB_JOURNAL_H
#define RETAG_JOB_JOURNAL_H

#include "batch/copy.h"
#include "job/plan.h"

/* Where one array of a unit's packed batch lies. */
typedef struct {
    int64_t offset;
    uint32_t bytes;
    int32_t journal;
} JournalExtent;

typedef struct Journal Journal;

/* Collective. Takes over the units that earlier attempts left in `folder`, if they had the same
 * `fingerprint`, and lists the plan's other units in `pending`. Returns NULL on failure. */
Journal *journal_open(const char *folder, uint64_t fingerprint, const Plan *plan, IntVector *pending,
                      const Par *par, Error *error);
void journal_close(Journal *journal); /* the files stay */

/* Takes a unit's labelled rows, whose lines are the input's, and uses the batch up. They survive the death of
 * the process at once, and that of the node in a second or so. */
bool journal_append(Journal *journal, int64_t unit, Batch *batch, Error *error);

bool journal_end_writing(Journal *journal, Error *error); /* collective */

/* Collective. Fills in an extent for each unit. A rank keeps the places of its own units only. */
void journal_locate(const Journal *journal, Column column, int array, JournalExtent *extents);

/* Reads `size` bytes of an extent, from `start` on. Any rank can read any. Also fails after a signal to stop.
 */
bool journal_read(Journal *journal, const JournalExtent *extent, size_t start, size_t size, void *bytes,
                  Error *error);

#endif
