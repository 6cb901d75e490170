#include "write/cell.h"

#include "read/cells.h"

void cell_write(Buffer *out, Str text, char end) {
    bool quoted = false;
    for (size_t i = 0; i < text.size; i++)
        quoted |= strchr(",;\"\t\r\n", text.data[i]) != NULL;
    buffer_append(out, quoted ? STR("\"") : STR(""));
    buffer_append(out, cell_needs_guard(text) ? STR("'") : STR(""));
    for (size_t i = 0; i < text.size; i++)
        buffer_append(out, text.data[i] == '"' ? STR("\"\"") : str_slice(text, i, i + 1));
    buffer_append(out, quoted ? STR("\"") : STR(""));
    buffer_append(out, end == '\n' ? STR("\r\n") : (Str){&end, 1});
}
