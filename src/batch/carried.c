#include "batch/carried.h"

#include "base/json_writer.h"

const Json *batch_fields(const Batch *batch, int row, Arena *arena) {
    const Json *fields = batch_pointer(batch, COLUMN_FIELDS, row);
    const Str text = batch_text(batch, COLUMN_CARRIED, row);
    JsonFault fault;
    return fields != NULL || text.size == 0 ? fields : json_parse(text, arena, &fault);
}

void batch_print_fields(Batch *batch) {

    Buffer text = {0};
    for (int row = 0; row < batch->columns[COLUMN_FIELDS].rows; row++) {
        const Json *object = batch_pointer(batch, COLUMN_FIELDS, row);
        if (object == NULL)
            continue;
        text.count = 0;
        json_write(&text, object);
        batch_set_text(batch, COLUMN_CARRIED, row, buffer_str(&text));
    }
    batch_clear_column(batch, COLUMN_FIELDS);
    VECTOR_FREE(text);
}
