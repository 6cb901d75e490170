/* JSON Lines: an object a row. */
#include "base/json_writer.h"
#include "write/format.h"

static void write_row(Writer *writer, const Batch *batch, int row) {
    json_write(&writer->out, batch_show_row(batch, &writer->shown, row, &writer->arena));
    buffer_push(&writer->out, '\n');
}

const WriteFormat WRITE_JSONL = {.name = "jsonl", .write = write_row};
