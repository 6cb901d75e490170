/* WebVTT and SRT. A cue is a row, or one row for each voice in it. */
#include "base/utf8.h"
#include "read/format.h"

typedef struct {
    bool names_speakers; /* cues start like "Ann Lee: " */
} SubtitleLayout;

typedef struct {
    int64_t line;
    Str name;
    double start, end;
    Str speaker;
    Buffer text;
} Cue;

/* [hours:]minutes:seconds[.fraction], where SRT has a comma for the point. */
static bool parse_time(Str text, double *seconds) {
    const size_t point = MIN(str_find(text, '.'), str_find(text, ','));
    const Str fraction = str_after(text, MIN(point + 1, text.size));
    int parts = 0;
    int64_t value = 0;
    *seconds = 0;
    for (Str rest = str_slice(text, 0, point), part; str_next_piece(&rest, ':', &part); parts++) {
        if (!str_to_integer(part, &value) || value < 0)
            return false;
        *seconds = 60 * *seconds + (double)value;
    }
    double scale = 0.1;
    for (size_t i = 0; i < fraction.size; i++, scale /= 10) {
        if (!ascii_is_digit(fraction.data[i]))
            return false;
        *seconds += scale * (fraction.data[i] - '0');
    }
    return parts == 2 || parts == 3;
}

static bool parse_timing(Str line, Cue *cue) {
    const size_t arrow = str_search(line, "-->");
    Str after = str_after(line, MIN(arrow + 3, line.size));
    Str end;
    return str_next_word(&after, &end) && parse_time(str_trim(str_slice(line, 0, arrow)), &cue->start) &&
           parse_time(end, &cue->end);
}

static bool is_timing(Str line) {
    return parse_timing(line, &(Cue){0});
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

/* The size of a "Name: " or "[Name]: " at the start, or 0. */
static size_t speaker_prefix(Str line) {
    enum { NAME_BYTES = 48, NAME_WORDS = 4 };
    const Str head = str_slice(line, 0, MIN(line.size, NAME_BYTES));
    const size_t colon = str_search(head, ": ");
    const Str name = str_slice(head, 0, colon);
    return colon > 0 && colon < head.size && str_count(name, ' ') < NAME_WORDS && str_count(name, '<') == 0
               ? colon + 2
               : 0;
}

/* A colon after the first words is ordinary text, unless nearly every cue has one. */
static bool open_subtitles(Reader *reader, Error *error) {
    (void)error;
    SubtitleLayout *layout = reader->state = NEW(SubtitleLayout);
    int cues = 0;
    int named = 0;
    bool after_timing = false;
    for (Str rest = source_sample(reader->source, SAMPLE_BYTES), line; str_next_piece(&rest, '\n', &line);) {
        cues += after_timing;
        named += after_timing && speaker_prefix(line) > 0;
        after_timing = is_timing(line);
    }
    layout->names_speakers = named > 1 && named * 10 >= cues * 8;
    return true;
}

static void add_turn(Reader *reader, Cue *cue) {
    Arena *arena = &reader->document;
    JsonMaker record = json_make(arena, JSON_OBJECT);
    json_add_text(&record, "text", JSON_STRING, arena_str(arena, str_trim(buffer_str(&cue->text))));
    if (cue->speaker.size > 0)
        json_add_text(&record, "speaker", JSON_STRING, cue->speaker);
    json_add_text(&record, "start", JSON_NUMBER, arena_printf(arena, "%.12g", cue->start));
    json_add_text(&record, "end", JSON_NUMBER, arena_printf(arena, "%.12g", cue->end));
    if (cue->name.size > 0)
        json_add_text(&record, "cue", JSON_STRING, cue->name);
    VECTOR_PUSH(reader->records, (Record){.line = cue->line, .value = record.root});
    cue->text.count = 0;
}

static void set_speaker(Reader *reader, Cue *cue, Str name) {
    name = str_brief(str_trim(name));
    if (str_trim(buffer_str(&cue->text)).size > 0 && !str_equal(name, cue->speaker))
        add_turn(reader, cue);
    cue->speaker = arena_str(&reader->document, name);
}

/* Each of these gives the size of what it took from the start of `rest`, or 0. */
static size_t take_tag(Reader *reader, Cue *cue, Str rest) {
    enum { TAG_BYTES = 256 };
    const Str head = str_slice(rest, 0, MIN(rest.size, TAG_BYTES));
    const bool is_style = str_starts_with(head, "{\\");
    if (!is_style && head.data[0] != '<')
        return 0;
    const size_t end = str_find(head, is_style ? '}' : '>');
    const Str tag = str_slice(head, 1, end);
    const Str opened = str_after(tag, str_starts_with(tag, "/"));
    const Str name = str_slice(opened, 0, MIN(str_find(opened, ' '), str_find(opened, '.')));
    double time = 0;
    bool known = is_style || parse_time(tag, &time);
    for (Str names = STR("v c i b u font lang ruby rt"), other; str_next_word(&names, &other);)
        known |= str_equal_caseless(name, other);
    if (end == head.size || !known)
        return 0;
    if (str_is(name, "v") && opened.size == tag.size)
        set_speaker(reader, cue, str_after(tag, str_find(tag, ' ')));
    return end + 1;
}

static size_t take_entity(Cue *cue, Str rest) {
    static const struct {
        const char *name;
        int32_t code;
    } ENTITIES[] = {{"&amp;", '&'},   {"&lt;", '<'},    {"&gt;", '>'},     {"&quot;", '"'},
                    {"&apos;", '\''}, {"&nbsp;", 0xA0}, {"&lrm;", 0x200E}, {"&rlm;", 0x200F}};
    for (size_t i = 0; i < COUNT_OF(ENTITIES) && rest.data[0] == '&'; i++)
        if (str_starts_with(rest, ENTITIES[i].name)) {
            utf8_append(&cue->text, ENTITIES[i].code);
            return strlen(ENTITIES[i].name);
        }
    char digits[12] = {0};
    char *end = NULL;
    if (!str_starts_with(rest, "&#"))
        return 0;
    memcpy(digits, rest.data, MIN(rest.size, sizeof digits - 1));
    const bool is_hex = ascii_lower(digits[2]) == 'x';
    const long code = strtol(digits + 2 + is_hex, &end, is_hex ? 16 : 10);
    if (*end != ';' || code <= 0 || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000))
        return 0;
    utf8_append(&cue->text, (int32_t)code);
    return (size_t)(end - digits) + 1;
}

static void add_text(Reader *reader, Cue *cue, Str line) {
    const SubtitleLayout *layout = reader->state;
    const size_t prefix = speaker_prefix(line);
    const bool bracketed = prefix > 4 && line.data[0] == '[' && line.data[prefix - 3] == ']';
    if (bracketed || (prefix > 0 && layout->names_speakers && cue->text.count == 0)) {
        set_speaker(reader, cue, str_slice(line, bracketed, prefix - 2 - bracketed));
        line = str_after(line, prefix);
    }
    buffer_append(&cue->text, cue->text.count > 0 ? STR(" ") : STR(""));
    while (line.size > 0) {
        size_t taken = take_tag(reader, cue, line);
        taken = taken > 0 ? taken : take_entity(cue, line);
        if (taken == 0)
            buffer_push(&cue->text, line.data[taken++]);
        line = str_after(line, taken);
    }
}

/* Editors lose blank lines, so a timing, or a number above one, also starts a cue. */
static bool starts_cue(Source *source) {
    enum { LOOK_AHEAD = 512 };
    Str rest = source_sample(source, LOOK_AHEAD);
    Str first;
    Str second;
    int64_t number = 0;
    return str_next_piece(&rest, '\n', &first) &&
           (is_timing(first) || (str_to_integer(str_trim(first), &number) &&
                                 str_next_piece(&rest, '\n', &second) && is_timing(second)));
}

/* Reads up to a blank line or the next cue. Returns NULL, or why the block is not whole. */
static const char *read_block(Reader *reader, Buffer *block) {
    const char *fault = NULL;
    const char *cause = NULL;
    bool timed = false;
    for (Str line; !(timed && starts_cue(reader->source)) && source_line(reader->source, &line, &cause);) {
        reader->line++;
        if (str_trim(line).size == 0)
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

static bool is_no_cue(Str block) {
    Str word = STR("");
    str_next_word(&block, &word);
    return word.size == 0 || str_is(word, "WEBVTT") || str_is(word, "NOTE") || str_is(word, "STYLE") ||
           str_is(word, "REGION");
}

static void add_block(Reader *reader, int64_t number, Str block, const char *fault) {
    Cue cue = {.line = number};
    Str rest = block;
    int above = 0;
    bool timed = false;
    for (Str line; !timed && str_next_piece(&rest, '\n', &line); above += !timed)
        if (!(timed = parse_timing(line, &cue)) && !is_no_cue(line))
            cue.name = str_brief(str_trim(line));
    if (!timed && is_no_cue(block))
        return;
    if (fault != NULL || !timed || (above > 1 && !is_no_cue(block))) {
        reader_add_rejected(reader, number, block, "%s",
                            fault != NULL ? fault
                                          : "a cue must start with times, like 00:01.000 --> 00:04.000");
        return;
    }
    for (Str line; str_next_piece(&rest, '\n', &line);)
        add_text(reader, &cue, str_trim(line));
    add_turn(reader, &cue);
    VECTOR_FREE(cue.text);
}

static bool load_cue(Reader *reader) {
    Buffer block = {0};
    const int64_t number = reader->line;
    const char *fault = read_block(reader, &block);
    add_block(reader, number,
              reader_repair_document(reader, arena_str(&reader->document, buffer_str(&block))), fault);
    VECTOR_FREE(block);
    return reader->line > number;
}

const Format FORMAT_VTT = {"vtt", ".vtt",   ".txt", recognise_vtt, open_subtitles,
                           NULL,  load_cue, free,   false,         true};
const Format FORMAT_SRT = {"srt", ".srt",   ".txt", recognise_srt, open_subtitles,
                           NULL,  load_cue, free,   false,         true};
