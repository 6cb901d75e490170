/* Plain text: one utterance a line. */
#include "read/spans.h"

static bool next_line(Reader *reader, Row *row) {
    Str line;
    if (!reader_line(reader, row, &line))
        return false;
    if (row != NULL && reader->options.labelled)
        spans_from_markup(reader, row);
    return true;
}

const Format FORMAT_TEXT = {.name = "text", .suffixes = ".txt .text", .next = next_line, .skims = true};
