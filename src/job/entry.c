#include "job/entry.h"

#include "base/file.h"
#include "batch/carried.h"

static uint64_t checksum_of(const Buffer *entry, uint64_t fingerprint) {
    return str_hash(str_after(buffer_str(entry), offsetof(EntryHeader, unit_hash)), fingerprint);
}

PackedLayout entry_encode(Buffer *entry, Batch *batch, uint64_t unit_hash, uint64_t fingerprint) {
    EntryHeader header = {.unit_hash = unit_hash};
    batch_print_fields(batch);
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (column_is_stored(column))
            batch_fill_column(batch, column, batch->rows);
    entry->count = 0;
    buffer_append(entry, STR_OF(header));
    const PackedLayout layout = batch_pack(batch, entry);
    header.checksum = checksum_of(entry, fingerprint);
    memory_copy(entry->items, &header, sizeof header);
    return layout;
}

bool entry_read(Buffer *entry, EntryHeader *header, PackedLayout *layout, int descriptor, int64_t offset,
                int64_t size, uint64_t fingerprint) {
    Error unused;
    if (!file_read_at(descriptor, header, sizeof *header, offset, "", &unused) ||
        !file_read_at(descriptor, layout, sizeof *layout, offset + (int64_t)sizeof *header, "", &unused))
        return false;
    const int64_t length = (int64_t)(sizeof *header + packed_size(layout));
    if (length > size - offset)
        return false;
    VECTOR_RESIZE(*entry, length);
    return file_read_at(descriptor, entry->items, entry->count, offset, "", &unused) &&
           checksum_of(entry, fingerprint) == header->checksum;
}
