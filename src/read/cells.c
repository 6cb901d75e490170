#include "read/cells.h"

static size_t skip_all(Str text, size_t position, char c) {
    while (position < text.size && text.data[position] == c)
        position++;
    return position;
}

/* Where the quoted cell at `start` ends; 0 if it is not one, or SIZE_MAX if more text might tell. */
static size_t quoted_end(const Splitter *splitter, Str text, size_t start, bool complete) {
    for (size_t i = start + 1;; i += 2) {
        i += str_find(str_after(text, i), '"');
        if (i == text.size)
            return complete ? 0 : SIZE_MAX;
        const size_t next = skip_all(text, i + 1, ' ');
        const size_t after_returns = skip_all(text, next, '\r');
        if (after_returns == text.size)
            return complete ? i + 1 : SIZE_MAX;
        if (text.data[after_returns] == '\n' ||
            (text.data[next] == splitter->separator && (splitter->padded || next == i + 1)))
            return i + 1;
        if (text.data[i + 1] != '"')
            return 0;
    }
}

static Str plain_cell(const Splitter *splitter, Str raw, bool last) {
    while (last && raw.size > 0 && raw.data[raw.size - 1] == '\r')
        raw.size--;
    return splitter->padded ? str_trim(raw) : raw;
}

bool cells_split(Splitter *splitter, Str text, bool complete, bool multiline, size_t *size) {
    size_t line_end = str_find(text, '\n');
    splitter->cells.count = 0;
    for (size_t start = 0;;) {
        start = splitter->padded ? skip_all(text, start, ' ') : start;
        const bool quote = start < text.size && text.data[start] == '"';
        size_t end = !quote      ? 0
                     : multiline ? quoted_end(splitter, text, start, complete)
                                 : quoted_end(splitter, str_slice(text, 0, line_end), start, true);
        if (end == SIZE_MAX)
            return false;
        if (end > line_end)
            line_end = end + str_find(str_after(text, end), '\n');
        TableCell cell = {end > 0 ? str_slice(text, start + 1, end - 1) : STR(""), end > 0};
        end = MAX(end, start);
        end += str_find(str_slice(text, end, line_end), splitter->separator);
        if (!cell.quoted)
            cell.raw = plain_cell(splitter, str_slice(text, start, end), end == line_end);
        VECTOR_PUSH(splitter->cells, cell);
        if (end == line_end) {
            *size = MIN(end + 1, text.size);
            return end < text.size || complete;
        }
        start = end + 1;
    }
}

size_t cells_used(const Splitter *splitter) {
    size_t count = splitter->cells.count;
    while (count > 0 && str_trim(splitter->cells.items[count - 1].raw).size == 0)
        count--;
    return count;
}

Str cell_value(TableCell cell, Arena *arena) {
    if (!cell.quoted || str_find(cell.raw, '"') == cell.raw.size)
        return cell.raw;
    char *value = ARENA_ARRAY(arena, char, cell.raw.size);
    size_t size = 0;
    for (size_t i = 0; i < cell.raw.size; i += cell.raw.data[i] == '"' ? 2 : 1)
        value[size++] = cell.raw.data[i];
    return (Str){value, size};
}

bool cell_needs_guard(Str text) {
    text = str_after(text, skip_all(text, 0, '\''));
    return text.size > 0 && text.data[0] != '\0' && strchr("=+-@\t\r", text.data[0]) != NULL;
}
