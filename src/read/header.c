#include "read/header.h"

#include "read/cells.h"
#include "read/fields.h"

enum { TITLE_LINES = 30, ROWS_COMPARED = 20 };

static bool names_text(const Splitter *splitter, const ReadOptions *options) {
    for (size_t i = 0; i < splitter->cells.count; i++) {
        Json name = {.kind = JSON_STRING, .key = splitter->cells.items[i].raw};
        if (role_find(options, &(Json){.kind = JSON_OBJECT, .child = &name}, ROLE_TEXT) != NULL)
            return true;
    }
    return false;
}

/* Spaces are padding if every separator of the header has one, and so does the next line. */
static bool is_padded(Str text, char separator) {
    const char pair[] = {separator, ' ', '\0'};
    Str header = STR("");
    Str row = STR("");
    str_next_piece(&text, '\n', &header);
    str_next_piece(&text, '\n', &row);
    header = str_trim(header);
    for (size_t i = 0; i + 1 < header.size; i++)
        if (header.data[i] == separator && header.data[i + 1] != ' ' && (i == 0 || header.data[i - 1] != ' '))
            return false;
    return str_search(header, pair) < header.size &&
           (str_trim(row).size == 0 || str_search(row, pair) < row.size);
}

static bool is_regular(Splitter *splitter, Str rest, size_t columns) {
    int rows = 0;
    int fitting = 0;
    for (size_t size = 0; rest.size > 0 && rows < ROWS_COMPARED; rest = str_after(rest, size)) {
        cells_split(splitter, rest, true, true, &size);
        rows += cells_used(splitter) > 0;
        fitting +=
            cells_used(splitter) > 0 && cells_used(splitter) <= columns && splitter->cells.count >= columns;
    }
    return fitting > 0 && fitting * 4 >= rows * 3;
}

static Header try_line(Str start, size_t offset, char separator, const ReadOptions *options) {
    const Str text = str_after(start, offset);
    Splitter splitter = {.separator = separator, .padded = is_padded(text, separator)};
    size_t size = 0;
    cells_split(&splitter, text, true, true, &size);
    Header header = {names_text(&splitter, options), offset, separator, splitter.padded,
                     splitter.cells.count,           false};
    header.regular = header.found && is_regular(&splitter, str_after(text, size), cells_used(&splitter));
    VECTOR_FREE(splitter.cells);
    return header;
}

/* The separator that shows a name for the text, or else makes the most cells. */
static Header judge_line(Str start, size_t offset, char usual, const ReadOptions *options) {
    Header best = try_line(start, offset, usual, options);
    for (const char *other = ",\t;|"; *other != '\0' && !(best.found && best.columns > 1); other++) {
        const Header header = try_line(start, offset, *other, options);
        if (header.found > best.found || (header.found == best.found && header.columns > best.columns))
            best = header;
    }
    return best;
}

/* A title may be just "Transcript", so a name alone on its line gives way to a fuller header below it. */
Header header_find(Str start, char usual, const ReadOptions *options) {
    Header best = {.separator = usual};
    int lines = 0;
    for (Str rest = start, line; lines < TITLE_LINES && str_next_piece(&rest, '\n', &line);) {
        if (str_trim(line).size == 0)
            continue;
        const Header header = judge_line(start, (size_t)(line.data - start.data), usual, options);
        if (lines++ == 0 || (header.found && (!best.found || (header.columns > 1 && header.regular))))
            best = header;
        if (options->header != NULL || (best.found && best.columns > 1))
            break;
    }
    return best;
}
