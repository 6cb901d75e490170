#include "job/entry.h"

#include "base/file.h"
#include "batch/calls.h"
#include "batch/carried.h"

static uint64_t checksum_of(const Buffer *entry, uint64_t fingerprint) {
    return str_hash(str_after(buffer_str(entry), offsetof(EntryHeader, unit_hash)), fingerprint);
}

void entry_prepare(Batch *batch, int64_t first_line, bool has_turns) {
    Batch calls = {0};
    batch_print_fields(batch);
    batch_keep_chosen_in_input_order(batch);
    for (int row = 0; row < batch->rows; row++)
        batch_set_integer(batch, COLUMN_LINE, row, batch_integer(batch, COLUMN_LINE, row) - first_line);
    batch_take_calls(batch, &calls);
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        const bool of_calls = column_table(column) == TABLE_CALLS;
        if (of_calls)
            batch_swap_column(batch, &calls, column);
        if (column_is_stored(column) && (has_turns || !COLUMNS[column].of_turns))
            batch_fill_column(batch, column, of_calls ? calls.rows : batch->rows);
        else
            batch_clear_column(batch, column);
    }
    batch_free(&calls);
}

PackedLayout entry_encode(Buffer *entry, Batch *batch, uint64_t unit_hash, uint64_t fingerprint) {
    EntryHeader header = {.unit_hash = unit_hash};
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
