/* A call saved as text, in which a heading starts each turn. */
#include <math.h>

#include "read/cues.h"
#include "read/durations.h"
#include "read/notes.h"

enum { TITLE_LINES = 8 };

typedef struct {
    bool (*take_heading)(Str *line, Cue *cue); /* leaves the words that follow, if it is one */
    bool has_paragraphs;                       /* only a heading ends a turn, and a title may come first */
} CaptionStyle;

static bool parse_seconds(Str text, double *seconds) {
    text = str_trim(text);
    return str_ends_with(text, "s") && str_to_number(str_slice(text, 0, text.size - 1), seconds);
}

/* Whisper prints "[00:01.000 --> 00:02.000] words", and faster-whisper "[1.00s -> 2.00s] words".
 * Zoom has "[Ann Lee] 10:00:01", with the words on the next line. */
static bool take_bracket(Str *line, Cue *cue) {
    const Str text = str_trim(*line);
    const size_t first = str_find(text, ']');
    if (!str_starts_with(text, "[") || first == text.size)
        return false;
    const Str inside = str_slice(text, 1, first);
    const size_t arrow = str_search(inside, " -> ");
    if (cue_parse_timing(inside, cue) ||
        (arrow < inside.size && parse_seconds(str_slice(inside, 0, arrow), &cue->start) &&
         parse_seconds(str_after(inside, arrow + 4), &cue->end))) {
        *line = str_trim(str_after(text, first + 1));
        cue_take_numbered_speaker(line, &cue->speaker);
        return true;
    }
    cue->end = NAN;
    const size_t last = (size_t)((const char *)memrchr(text.data, ']', text.size) - text.data);
    cue->speaker = str_slice(text, 1, last);
    *line = STR("");
    return str_count(str_after(text, last), ':') == 2 &&
           duration_of_clock(str_trim(str_after(text, last + 1)), &cue->start);
}

/* Teams has "Ann Lee   0:03" above the words. */
static bool take_name_and_time(Str *line, Cue *cue) {
    const Str text = str_trim(*line);
    const char *space = text.size > 0 ? memrchr(text.data, ' ', text.size) : NULL;
    if (space == NULL || space[-1] != ' ' ||
        !duration_of_clock(str_after(text, (size_t)(space + 1 - text.data)), &cue->start))
        return false;
    cue->speaker = str_trim(str_slice(text, 0, (size_t)(space - text.data)));
    cue->end = NAN;
    *line = STR("");
    return true;
}

/* WhisperX writes "[SPEAKER_00]: words", or the words alone where it cannot tell. */
static bool take_diarised(Str *line, Cue *cue) {
    const size_t end = str_search(*line, "]:");
    cue->start = cue->end = NAN;
    if (str_starts_with(*line, "[SPEAKER_") && end < line->size) {
        cue->speaker = str_slice(*line, 1, end);
        *line = str_after(*line, end + 2);
    }
    return cue->speaker.size > 0 || str_trim(*line).size > 0;
}

static const CaptionStyle BRACKETED = {take_bracket, false};
static const CaptionStyle TEAMS = {take_name_and_time, true};
static const CaptionStyle DIARISED = {take_diarised, false};

static bool is_heading(const CaptionStyle *style, Str line) {
    return style->take_heading(&line, &(Cue){0});
}

static bool is_announcement(Str line) {
    return str_ends_with(str_trim(line), " started transcription") ||
           str_ends_with(str_trim(line), " stopped transcription");
}

/* The first line is a heading, and so are many others. */
static bool is_bracketed(Str start) {
    int lines = 0;
    int headings = 0;
    for (Str line; (lines == 0 || headings > 0) && str_next_piece(&start, '\n', &line);) {
        lines += str_trim(line).size > 0;
        headings += is_heading(&BRACKETED, line);
    }
    return headings > 0 && 3 * headings >= lines;
}

/* Words follow each heading. A title ends in an announcement, or else headings must be plentiful. */
static bool is_from_teams(Str start) {
    int lines = 0;
    int headings = 0;
    int titles = 0;
    bool is_announced = false;
    for (Str line; (lines < TITLE_LINES || headings > 0) && str_next_piece(&start, '\n', &line);) {
        lines += str_trim(line).size > 0;
        headings += is_heading(&TEAMS, line);
        titles = headings == 0 ? lines : titles;
        is_announced |= headings == 0 && is_announcement(line);
    }
    const bool are_plentiful = headings > 1 + (titles > 0) && 10 * headings >= lines;
    return is_announced ? headings > 0 : are_plentiful && 2 * headings <= lines - titles + 1;
}

static bool is_diarised(Str start) {
    int balance = 0;
    for (Str line; str_next_piece(&start, '\n', &line);)
        balance += str_starts_with(line, "[SPEAKER_") && str_search(line, "]:") < line.size
                       ? 1
                       : -(str_trim(line).size > 0);
    return balance > 0;
}

static const CaptionStyle *find_style(Str start) {
    return is_bracketed(start)    ? &BRACKETED
           : is_from_teams(start) ? &TEAMS
           : is_diarised(start)   ? &DIARISED
                                  : NULL;
}

static bool recognise(Str start, const ReadOptions *options) {
    (void)options;
    return find_style(start) != NULL;
}

static bool take_line(Reader *reader, Str *line, const char **fault) {
    if (!source_line(reader->source, line, fault))
        return false;
    reader->line++;
    *line = reader_repair_document(reader, arena_str(&reader->document, *line));
    return true;
}

static bool open_captions(Reader *reader, Error *error) {
    (void)error;
    CaptionStyle *style = reader->state = NEW(CaptionStyle);
    const char *fault = NULL;
    Str title;
    const CaptionStyle *found = find_style(source_sample(reader->source, SAMPLE_BYTES));
    *style = found != NULL ? *found : BRACKETED;
    while (style->has_paragraphs && !is_heading(style, source_peek_line(reader->source)) &&
           take_line(reader, &title, &fault)) {
    }
    if (reader->line > 1)
        buffer_printf(&reader->notes, NOTE_REMARK "%s: the title above the first turn is skipped\n",
                      reader->path);
    return true;
}

static bool is_more_words(const CaptionStyle *style, Str line) {
    return (style->has_paragraphs || str_trim(line).size > 0) && !is_heading(style, line);
}

static bool load_caption(Reader *reader) {
    const CaptionStyle *style = reader->state;
    Cue cue = {.line = reader->line};
    Buffer text = {0};
    const char *fault = NULL;
    Str line;
    if (!take_line(reader, &line, &fault))
        return false;
    Str words = line;
    const bool has_heading = style->take_heading(&words, &cue);
    buffer_append(&text, words);
    while (has_heading && fault == NULL && text.count <= ROW_LIMIT &&
           is_more_words(style, source_peek_line(reader->source)) && take_line(reader, &words, &fault))
        if (str_trim(words).size > 0 && !(style->has_paragraphs && is_announcement(words)))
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

const Format FORMAT_CAPTIONS = {.name = "captions",
                                .claims = ".txt",
                                .recognise = recognise,
                                .open = open_captions,
                                .load = load_caption,
                                .close = free,
                                .has_columns = true};
