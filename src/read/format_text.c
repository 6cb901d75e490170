/* Plain text: one utterance a line. */
#include "read/spans.h"

static bool next_line(Reader *reader) {
    Str line;
    if (!reader_line(reader, &line))
        return false;
    if (!reader->skimming && reader->options.labelled)
        spans_from_markup(reader, MARKUP_ANY);
    return true;
}

const Format FORMAT_TEXT = {.name = "text", .suffixes = ".txt .text", .next = next_line, .skims = true};
