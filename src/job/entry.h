/* A journal's bytes: a run of entries, each a header and then a block's columns. A crash can tear the
 * last entry, or lose any that was not flushed; the checksum tells. */
#ifndef RETAG_JOB_ENTRY_H
#define RETAG_JOB_ENTRY_H

#include "store/block.h"

typedef struct {
    uint64_t checksum; /* of the rest of the entry, seeded with the run's fingerprint */
    uint64_t unit_hash;
    uint32_t bytes[ROUND_UP(COLUMN_COUNT, 2)]; /* by column; an even number leaves no padding */
} EntryHeader;

/* Replaces `entry`, and returns its header. */
EntryHeader entry_encode(Buffer *entry, const Block *block, uint64_t unit_hash, uint64_t fingerprint);

/* Reads the entry at `offset` of a file of `size` bytes. False unless a whole one lies there. */
bool entry_read(Buffer *entry, EntryHeader *header, int descriptor, int64_t offset, int64_t size,
                uint64_t fingerprint);

#endif
