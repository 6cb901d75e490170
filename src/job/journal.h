/* Where labelled units wait until the result file is assembled: one append-only file a rank, in a
 * hidden folder beside the output. Ranks never share an HDF5 file, which a crash would ruin. */
#ifndef RETAG_JOB_JOURNAL_H
#define RETAG_JOB_JOURNAL_H

#include "par/par.h"
#include "store/block.h"

/* Where a unit's block lies: its columns, one after another. */
typedef struct {
    int64_t unit;
    int64_t offset;
    int32_t journal;
    uint32_t bytes[COLUMN_COUNT];
} Record;

typedef struct Journal Journal;

/* Collective. Returns NULL on failure. */
Journal *journal_open(const char *output, const Par *par, Error *error);

/* Collective. Removes the files. */
void journal_close(Journal *journal);

bool journal_append(Journal *journal, int64_t unit, const Block *block, Error *error);

/* Collective. Ends writing, and returns every rank's records by unit, or NULL on failure. */
const Record *journal_share(Journal *journal, int64_t units, Error *error);

/* Reads `size` bytes of a record's column, from `start` on. Any rank can read any record. */
bool journal_read(Journal *journal, const Record *record, Column column, size_t start, size_t size,
                  void *bytes, Error *error);

#endif
