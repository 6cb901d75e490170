/* WebVTT and SRT. The file is a call. A cue is a turn, or one turn for each voice in it. */
#include "base/dict.h"
#include "read/cues.h"
#include "read/durations.h"
#include "read/format.h"
#include "read/references.h"

typedef struct {
    bool names_speakers; /* cues start like "Ann Lee: " */
    bool has_name_lines; /* a cue's first line is its speaker, as in a transcript that Teams saves for Word */
    bool voices_last;    /* only a change of speaker is marked */
    bool highlights;     /* a line comes once for each of its words, with that one underlined */
} SubtitleLayout;

typedef struct {
    Cue turn; /* of `text` */
    Buffer text;
    Str voice;       /* of what comes next */
    bool in_reading; /* between <rt> and its end, which spells out the text before it */
    bool starts_underlined;
} OpenCue;

static bool is_timing(Str line) {
    return cue_parse_timing(line, &(Cue){0});
}

static bool recognise_vtt(Str start, const ReadOptions *options) {
    (void)options;
    return str_starts_with(str_trim(start), "WEBVTT");
}

static bool recognise_srt(Str start, const ReadOptions *options) {
    (void)options;
    Str rest = str_trim(start);
    Str first;
    Str second;
    return str_next_piece(&rest, '\n', &first) && str_next_piece(&rest, '\n', &second) &&
           (is_timing(first) || is_timing(second));
}

/* A few words, or more that are mostly not in lower case. What follows a bracket describes the speaker. */
static bool is_name(Str name) {
    enum { FEW_WORDS = 4 };
    int words = 0;
    int lower = 0;
    for (Str rest = str_slice(name, 0, str_find(name, '(')), word; str_next_word(&rest, &word); words++)
        lower += word.data[0] >= 'a' && word.data[0] <= 'z';
    return words > 0 && (words <= FEW_WORDS || 2 * lower < words) && str_count(name, '<') == 0;
}

/* The size of a "Name: " or "[Name]: " at the start, or 0. */
static size_t speaker_prefix(Str line) {
    enum { NAME_BYTES = 128 };
    const Str head = str_slice(line, 0, MIN(line.size, NAME_BYTES));
    const size_t colon = str_search(head, ": ");
    return colon < head.size && is_name(str_slice(head, 0, colon)) ? colon + 2 : 0;
}

static bool is_full_name(Str name) {
    int capitals = 0;
    for (Str rest = name, word; str_next_word(&rest, &word);)
        capitals += word.data[0] >= 'A' && word.data[0] <= 'Z';
    return capitals > 1 || (capitals == 1 && ascii_is_digit(name.data[name.size - 1]));
}

/* Nearly every cue has a first line that could be a name, and the names recur. */
static bool has_name_lines(Str sample) {
    Dict names = {0};
    int cues = 0;
    int named = 0;
    for (Str line, name, words; str_next_piece(&sample, '\n', &line);) {
        Str rest = sample;
        if (!is_timing(line))
            continue;
        cues++;
        if (str_next_piece(&rest, '\n', &name) && str_next_piece(&rest, '\n', &words) &&
            is_name(name = str_trim(name)) && strchr(".,?!:]", name.data[name.size - 1]) == NULL &&
            str_trim(words).size > 0 && !is_timing(words)) {
            dict_add(&names, name);
            named++;
        }
    }
    const bool found = 10 * named >= 9 * cues && 3 * dict_count(&names) <= 2 * named && named > 0;
    dict_free(&names);
    return found;
}

/* A colon after the first words is ordinary text, unless nearly every cue has one, or many have and
 * the names recur or are full ones. */
static bool open_subtitles(Reader *reader, Error *error) {
    (void)error;
    SubtitleLayout *layout = reader->state = NEW(SubtitleLayout);
    Dict names = {0};
    int cues = 0;
    int named = 0;
    int fully_named = 0;
    int underlined = 0;
    bool after_timing = false;
    const Str sample = source_sample(reader->source, SAMPLE_BYTES);
    for (Str rest = sample, line; str_next_piece(&rest, '\n', &line);) {
        layout->voices_last |=
            after_timing && str_starts_with(line, "[speaker ") && str_ends_with(str_trim(line), "]");
        const size_t prefix = after_timing ? speaker_prefix(str_trim(line)) : 0;
        if (prefix > 0)
            dict_add(&names, str_slice(str_trim(line), 0, prefix - 2));
        cues += after_timing;
        named += prefix > 0;
        fully_named += prefix > 0 && is_full_name(str_slice(str_trim(line), 0, prefix - 2));
        underlined += str_search(line, "</u>") < line.size;
        after_timing = is_timing(line);
    }
    const bool recur = named > dict_count(&names) && dict_count(&names) > 1;
    layout->names_speakers =
        (named > 1 || fully_named == 1) && named * 10 >= cues * (recur                               ? 3
                                                                 : named > 1 && fully_named == named ? 5
                                                                                                     : 8);
    layout->highlights = 2 * underlined >= cues && underlined > 1;
    layout->has_name_lines = !layout->names_speakers && has_name_lines(sample);
    dict_free(&names);
    return true;
}

static void add_turn(Reader *reader, OpenCue *cue) {
    const SubtitleLayout *layout = reader->state;
    if (!layout->highlights || cue->starts_underlined ||
        !cue_prolong(reader, &cue->turn, buffer_str(&cue->text)))
        cue_add(reader, &cue->turn, buffer_str(&cue->text));
    cue->text.count = 0;
}

static void set_voice(Reader *reader, OpenCue *cue, Str name) {
    reader->scratch.count = 0;
    references_decode(&reader->scratch, str_trim(name));
    name = buffer_str(&reader->scratch);
    cue->voice = arena_str(&reader->document, str_trim(str_after(name, str_starts_with(name, ">>") ? 2 : 0)));
    cue->turn.speaker = cue->text.count == 0 && cue->voice.size > 0 ? cue->voice : cue->turn.speaker;
}

static bool has_words(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if (!ascii_is_space(text.data[i]) && strchr(".,?!-", text.data[i]) == NULL)
            return true;
    return false;
}

/* Only words start another voice's turn. */
static void add_words(Reader *reader, OpenCue *cue, Str words) {
    if (cue->in_reading)
        return;
    if (!str_equal(cue->voice, cue->turn.speaker) && has_words(words)) {
        if (has_words(buffer_str(&cue->text)))
            add_turn(reader, cue);
        cue->turn.speaker = cue->voice;
    }
    references_decode(&cue->text, cue->text.count > 0 || str_trim(words).size > 0 ? words : STR(""));
}

/* Gives the size of the tag that starts `rest`, or 0. Unknown ones, such as <inaudible>, are text. */
static size_t take_tag(Reader *reader, OpenCue *cue, Str rest) {
    enum { TAG_BYTES = 256 };
    const Str head = str_slice(rest, 0, MIN(rest.size, TAG_BYTES));
    const bool is_style = str_starts_with(head, "{\\");
    if (!is_style && head.data[0] != '<')
        return 0;
    const size_t end = str_find(head, is_style ? '}' : '>');
    const Str tag = str_slice(head, 1, end);
    const Str opened = str_after(tag, str_starts_with(tag, "/"));
    const size_t space = MIN(str_find(opened, ' '), str_find(opened, '\t'));
    const Str name = str_slice(opened, 0, MIN(space, str_find(opened, '.')));
    double time = 0;
    bool known = is_style || duration_of_clock(tag, &time);
    for (Str names = STR("v c i b u font lang ruby rt"), other; str_next_word(&names, &other);)
        known |= str_equal_caseless(name, other);
    if (end == head.size || !known)
        return 0;
    if (str_is(name, "v"))
        set_voice(reader, cue, str_after(opened, space));
    if (str_is(name, "rt") || str_is(name, "ruby"))
        cue->in_reading = str_is(name, "rt") && opened.size == tag.size;
    cue->starts_underlined |= str_is(tag, "u") && cue->text.count == 0;
    return end + 1;
}

static void add_text(Reader *reader, OpenCue *cue, Str line) {
    const SubtitleLayout *layout = reader->state;
    const size_t prefix = speaker_prefix(line);
    const bool bracketed = prefix > 4 && line.data[0] == '[' && line.data[prefix - 3] == ']';
    Str number;
    if (cue_take_numbered_speaker(&line, &number)) {
        set_voice(reader, cue, number);
    } else if (bracketed || (prefix > 0 && layout->names_speakers && cue->text.count == 0)) {
        set_voice(reader, cue, str_slice(line, bracketed, prefix - 2 - bracketed));
        line = str_after(line, prefix);
    }
    add_words(reader, cue, line.size > 0 ? STR(" ") : line);
    for (size_t taken = 0; line.size > 0; line = str_after(line, taken)) {
        if ((taken = take_tag(reader, cue, line)) > 0)
            continue;
        for (taken = 1; taken < line.size && line.data[taken] != '<' && line.data[taken] != '{';)
            taken++;
        add_words(reader, cue, str_slice(line, 0, taken));
    }
}

static bool is_no_cue(Str block) {
    Str word = STR("");
    str_next_word(&block, &word);
    return word.size == 0 || str_is(word, "WEBVTT") || str_is(word, "NOTE") || str_is(word, "STYLE") ||
           str_is(word, "REGION");
}

/* Editors lose blank lines, so a timing, or a number above one, also starts a block. They also leave spaces
 * on them. Such a line is part of a cue, as the standard has it, unless a block follows. */
static bool starts_block(Source *source, bool after_spaces) {
    enum { LOOK_AHEAD = 512 };
    Str rest = source_sample(source, LOOK_AHEAD);
    Str first;
    Str second;
    int64_t number = 0;
    return str_next_piece(&rest, '\n', &first) &&
           (is_timing(first) || (after_spaces && is_no_cue(first)) ||
            ((after_spaces || str_to_integer(str_trim(first), &number)) &&
             str_next_piece(&rest, '\n', &second) && is_timing(second)));
}

/* Reads up to a blank line or the next cue. Returns NULL, or why the block is not whole. */
static const char *read_block(Reader *reader, Buffer *block) {
    const char *fault = NULL;
    const char *cause = NULL;
    bool timed = false;
    bool spaces = false;
    for (Str line;
         !(timed && starts_block(reader->source, spaces)) && source_line(reader->source, &line, &cause);) {
        reader->line++;
        spaces = str_trim(line).size == 0;
        if (line.size == 0 || (spaces && !timed))
            break;
        timed |= is_timing(line);
        fault = block->count > RECORD_LIMIT ? "the cue is longer than 1 MiB; split it"
                : cause != NULL             ? cause
                                            : fault;
        if (block->count <= RECORD_LIMIT) {
            buffer_append(block, block->count > 0 ? STR("\n") : STR(""));
            buffer_append(block, line);
        }
    }
    return fault;
}

/* Teams has a form of WebVTT in which each cue is an object. */
static bool add_object(Reader *reader, OpenCue *cue, Str content) {
    const Json *object =
        str_starts_with(content, "{\"") ? json_parse(content, &reader->document, &(JsonFault){0}) : NULL;
    if (json_member(object, "spokenText") == NULL)
        return false;
    cue->turn.speaker = json_text(json_member(object, "speakerName"));
    cue_add(reader, &cue->turn, json_member(object, "spokenText")->text);
    return true;
}

/* `voice` is the last cue's, and becomes this one's. */
static void add_block(Reader *reader, int64_t number, Str block, const char *fault, Str *voice) {
    const SubtitleLayout *layout = reader->state;
    OpenCue cue = {.turn = {.line = number, .speaker = *voice}, .voice = *voice};
    Str rest = block;
    int above = 0;
    bool timed = false;
    for (Str line; !timed && str_next_piece(&rest, '\n', &line); above += !timed)
        if (!(timed = cue_parse_timing(line, &cue.turn)) && !is_no_cue(line))
            cue.turn.name = str_brief(str_trim(line));
    if (!timed && is_no_cue(block))
        return;
    if (fault != NULL || !timed || (above > 1 && !is_no_cue(block))) {
        reader_add_rejected(reader, number, block, "%s",
                            fault != NULL ? fault
                                          : "a cue must start with times, like 00:01.000 --> 00:04.000");
        return;
    }
    if (add_object(reader, &cue, rest))
        return;
    Str line;
    if (layout->has_name_lines && str_count(str_trim(rest), '\n') > 0 && str_next_piece(&rest, '\n', &line))
        set_voice(reader, &cue, line);
    while (str_next_piece(&rest, '\n', &line))
        add_text(reader, &cue, str_trim(line));
    add_turn(reader, &cue);
    *voice = cue.voice;
    VECTOR_FREE(cue.text);
}

/* Cues that depend on earlier ones are loaded together, so that reading may start at any load. */
static bool load_cues(Reader *reader) {
    const SubtitleLayout *layout = reader->state;
    const int64_t first = reader->line;
    const int64_t limit = source_offset(reader->source) + RECORD_LIMIT;
    Buffer block = {0};
    Str voice = STR("");
    int64_t number = 0;
    do {
        number = reader->line;
        block.count = 0;
        const char *fault = read_block(reader, &block);
        add_block(reader, number,
                  reader_repair_document(reader, arena_str(&reader->document, buffer_str(&block))), fault,
                  &voice);
    } while ((layout->voices_last || layout->highlights) && reader->line > number &&
             source_offset(reader->source) < limit);
    VECTOR_FREE(block);
    return reader->line > first;
}

const Format FORMAT_VTT = {.name = "vtt",
                           .suffixes = ".vtt",
                           .claims = ".txt",
                           .recognise = recognise_vtt,
                           .open = open_subtitles,
                           .load = load_cues,
                           .close = free,
                           .has_columns = true};
const Format FORMAT_SRT = {.name = "srt",
                           .suffixes = ".srt",
                           .claims = ".txt",
                           .recognise = recognise_srt,
                           .open = open_subtitles,
                           .load = load_cues,
                           .close = free,
                           .has_columns = true};
