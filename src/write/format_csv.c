/* CSV, in which lists and objects are cells of JSON. */
#include "base/json_writer.h"
#include "write/cell.h"
#include "write/format.h"

static char end_of(const Writer *writer, int place) {
    return place + 1 < writer->shown.count ? ',' : '\n';
}

/* Without the mark, Excel reads UTF-8 as the system's code page. */
static void write_header(Writer *writer) {
    buffer_append(&writer->out, writer->options->without_mark ? STR("") : STR("\xEF\xBB\xBF"));
    for (int i = 0; i < writer->shown.count; i++)
        cell_write(&writer->out, str_from(COLUMNS[writer->shown.columns[i]].key), end_of(writer, i));
}

static void write_row(Writer *writer, const Batch *batch, int row) {
    Buffer json = {0};
    for (int i = 0; i < writer->shown.count; i++) {
        const Json *value = batch_show_column(batch, writer->shown.columns[i], row, &writer->arena);
        json.count = 0;
        if (value->kind == JSON_ARRAY || value->kind == JSON_OBJECT)
            json_write(&json, value);
        cell_write(&writer->out, json.count > 0 ? buffer_str(&json) : value->text, end_of(writer, i));
    }
    VECTOR_FREE(json);
}

const WriteFormat WRITE_CSV = {.name = "csv", .is_table = true, .start = write_header, .write = write_row};
