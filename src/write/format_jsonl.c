/* JSON Lines: an object a row. */
#include "base/json_writer.h"
#include "write/format.h"

static bool write_row(Writer *writer, const Batch *batch, int row, Error *error) {
    const TableLayout *layout = &writer->layout;
    (void)error;
    json_write(&writer->out, layout->flat ? layout_cells(layout, batch, row, &writer->arena)
                                          : batch_show_row(batch, &layout->shown, row, &writer->arena));
    buffer_push(&writer->out, '\n');
    return true;
}

const WriteFormat WRITE_JSONL = {.name = "jsonl", .suffixes = ".jsonl .ndjson .json", .write = write_row};
