/* CSV and TSV, in which lists and objects are cells of JSON. */
#include "base/json_writer.h"
#include "write/cell.h"
#include "write/format.h"

static char separator_of(const Writer *writer) {
    return writer->format == &WRITE_TSV ? '\t' : ',';
}

/* Without the mark, Excel reads UTF-8 as the system's code page. */
static bool write_header(Writer *writer, Error *error) {
    const TableField *table = &writer->layout.table;
    (void)error;
    buffer_append(&writer->out, writer->options->without_mark ? STR("") : STR("\xEF\xBB\xBF"));
    for (int i = 0; i < table->child_count; i++)
        cell_write(&writer->out, str_from(table->children[i].name),
                   (char)(i + 1 < table->child_count ? separator_of(writer) : '\n'));
    return true;
}

static bool write_row(Writer *writer, const Batch *batch, int row, Error *error) {
    const Json *cells = layout_cells(&writer->layout, batch, row, &writer->arena);
    Buffer json = {0};
    (void)error;
    for (const Json *cell = cells->child; cell != NULL; cell = cell->next) {
        json.count = 0;
        if (cell->kind == JSON_ARRAY || cell->kind == JSON_OBJECT)
            json_write(&json, cell);
        cell_write(&writer->out, json.count > 0 ? buffer_str(&json) : cell->text,
                   (char)(cell->next != NULL ? separator_of(writer) : '\n'));
    }
    VECTOR_FREE(json);
    return true;
}

const WriteFormat WRITE_CSV = {
    .name = "csv", .suffixes = ".csv", .is_table = true, .start = write_header, .write = write_row};
const WriteFormat WRITE_TSV = {
    .name = "tsv", .suffixes = ".tsv .tab", .is_table = true, .start = write_header, .write = write_row};
