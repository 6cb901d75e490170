#include "write/cell.h"

#include <limits.h>

#include "read/cells.h"

/* A spreadsheet may split at any of its separators, whichever one the file has. */
static bool needs_quotes(Str text) {
    static const bool SPECIAL[UCHAR_MAX + 1] = {
        [0] = true, [','] = true, [';'] = true, ['"'] = true, ['\t'] = true, ['\r'] = true, ['\n'] = true};
    for (size_t i = 0; i < text.size; i++)
        if (SPECIAL[(unsigned char)text.data[i]])
            return true;
    return false;
}

void cell_write(Buffer *out, Str text, char end) {
    const Str quote = needs_quotes(text) ? STR("\"") : STR("");
    buffer_append(out, quote);
    buffer_append(out, cell_needs_guard(text) ? STR("'") : STR(""));
    for (size_t at = 0; quote.size > 0 && (at = str_find(text, '"')) < text.size;
         text = str_after(text, at + 1)) {
        buffer_append(out, str_slice(text, 0, at + 1));
        buffer_push(out, '"');
    }
    buffer_append(out, text);
    buffer_append(out, quote);
    buffer_append(out, end == '\n' ? STR("\r\n") : (Str){&end, 1});
}
