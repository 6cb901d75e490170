/* A journal's bytes: a run of entries, each a header and then a packed batch. A crash can tear the
 * last entry, or lose any that was not flushed; the checksum tells. */
#ifndef RETAG_JOB_ENTRY_H
#define RETAG_JOB_ENTRY_H

#include "batch/copy.h"

typedef struct {
    uint64_t checksum; /* of the rest of the entry, seeded with the run's fingerprint */
    uint64_t unit_hash;
} EntryHeader;

/* Leaves of a labelled unit what a result stores: the chosen rows in input order, with lines that count from
 * `first_line`, and every column filled. Those of SET_CALL then have a row a call. */
void entry_prepare(Batch *batch, int64_t first_line, bool has_turns);

/* Replaces `entry`. */
PackedLayout entry_encode(Buffer *entry, Batch *batch, uint64_t unit_hash, uint64_t fingerprint);

/* Reads the entry at `offset` of a file of `size` bytes. False unless a whole one lies there. */
bool entry_read(Buffer *entry, EntryHeader *header, PackedLayout *layout, int descriptor, int64_t offset,
                int64_t size, uint64_t fingerprint);

#endif
