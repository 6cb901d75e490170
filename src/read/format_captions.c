/* A call saved as text. Whisper prints "[00:01.000 --> 00:02.000] words". Zoom has "[Ann Lee] 10:00:01", with
 * the words on the next line. */
#include <math.h>

#include "read/cues.h"
#include "read/durations.h"

/* Leaves the words that follow. */
static bool take_heading(Str *line, Cue *cue) {
    const Str text = str_trim(*line);
    const size_t first = str_find(text, ']');
    if (!str_starts_with(text, "[") || first == text.size)
        return false;
    if (cue_parse_timing(str_slice(text, 1, first), cue)) {
        *line = str_trim(str_after(text, first + 1));
        cue_take_numbered_speaker(line, &cue->speaker);
        return true;
    }
    const size_t last = (size_t)((const char *)memrchr(text.data, ']', text.size) - text.data);
    cue->speaker = str_slice(text, 1, last);
    cue->end = NAN;
    *line = STR("");
    return str_count(str_after(text, last), ':') == 2 &&
           duration_of_clock(str_trim(str_after(text, last + 1)), &cue->start);
}

/* The first line is a heading, and so are many others. */
static bool recognise(Str start, const ReadOptions *options) {
    (void)options;
    int lines = 0;
    int headings = 0;
    for (Str line; (lines == 0 || headings > 0) && str_next_piece(&start, '\n', &line);) {
        lines += str_trim(line).size > 0;
        headings += take_heading(&line, &(Cue){0});
    }
    return headings > 0 && 3 * headings >= lines;
}

static bool take_line(Reader *reader, Str *line, const char **fault) {
    if (!source_line(reader->source, line, fault))
        return false;
    reader->line++;
    *line = reader_repair_document(reader, arena_str(&reader->document, *line));
    return true;
}

static bool is_more_words(Str line) {
    return str_trim(line).size > 0 && !take_heading(&line, &(Cue){0});
}

static bool load_caption(Reader *reader) {
    Cue cue = {.line = reader->line};
    Buffer text = {0};
    const char *fault = NULL;
    Str line;
    if (!take_line(reader, &line, &fault))
        return false;
    Str words = line;
    const bool has_heading = take_heading(&words, &cue);
    buffer_append(&text, words);
    while (has_heading && fault == NULL && text.count <= ROW_LIMIT &&
           is_more_words(source_peek_line(reader->source)) && take_line(reader, &words, &fault))
        buffer_printf(&text, " %.*s", STR_ARGS(str_trim(words)));
    if (has_heading && fault == NULL)
        cue_add(reader, &cue, buffer_str(&text));
    else if (str_trim(line).size > 0)
        reader_add_rejected(
            reader, cue.line, line, "%s",
            fault != NULL
                ? fault
                : "the line has no time, as the others have; --input-format text reads each line as it is");
    VECTOR_FREE(text);
    return true;
}

const Format FORMAT_CAPTIONS = {
    .name = "captions", .claims = ".txt", .recognise = recognise, .load = load_caption, .has_columns = true};
