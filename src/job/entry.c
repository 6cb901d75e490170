#include "job/entry.h"

#include "base/file.h"

static uint64_t checksum_of(const Buffer *entry, uint64_t fingerprint) {
    return str_hash(str_after(buffer_str(entry), offsetof(EntryHeader, unit_hash)), fingerprint);
}

EntryHeader entry_encode(Buffer *entry, const Block *block, uint64_t unit_hash, uint64_t fingerprint) {
    EntryHeader header = {.unit_hash = unit_hash};
    for (int column = 0; column < COLUMN_COUNT; column++)
        header.bytes[column] = (uint32_t)block->columns[column].count;
    entry->count = 0;
    buffer_append_bytes(entry, &header, sizeof header);
    for (int column = 0; column < COLUMN_COUNT; column++)
        buffer_append(entry, buffer_str(&block->columns[column]));
    header.checksum = checksum_of(entry, fingerprint);
    memory_copy(entry->items, &header, sizeof header);
    return header;
}

bool entry_read(Buffer *entry, EntryHeader *header, int descriptor, int64_t offset, int64_t size,
                uint64_t fingerprint) {
    Error unused;
    if (!file_read_at(descriptor, header, sizeof *header, offset, "", &unused))
        return false;
    int64_t length = sizeof *header;
    for (int column = 0; column < COLUMN_COUNT; column++)
        length += header->bytes[column];
    if (length > size - offset)
        return false;
    VECTOR_RESIZE(*entry, length);
    return file_read_at(descriptor, entry->items, entry->count, offset, "", &unused) &&
           checksum_of(entry, fingerprint) == header->checksum;
}
