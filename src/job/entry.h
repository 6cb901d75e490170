/* A journal's bytes: a run of entries, each a header and then a packed batch. A crash can tear the
 * last entry, or lose any that was not flushed; the checksum tells. */
#ifndef RETAG_JOB_ENTRY_H
#define RETAG_JOB_ENTRY_H

#include "batch/copy.h"

typedef struct {
    uint64_t checksum; /* of the rest of the entry, seeded with the run's fingerprint */
    uint64_t unit_hash;
} EntryHeader;

/* Replaces `entry`. Every stored column is first filled to the last row. */
PackedLayout entry_encode(Buffer *entry, Batch *batch, uint64_t unit_hash, uint64_t fingerprint);

/* Reads the entry at `offset` of a file of `size` bytes. False unless a whole one lies there. */
bool entry_read(Buffer *entry, EntryHeader *header, PackedLayout *layout, int descriptor, int64_t offset,
                int64_t size, uint64_t fingerprint);

#endif
