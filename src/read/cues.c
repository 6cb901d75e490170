#include "read/cues.h"

#include <math.h>

#include "read/durations.h"

/* Teams gives a negative time to what was being said as it began to listen. */
static bool parse_time(Str text, double *seconds) {
    const size_t minus = str_find(text, '-');
    const bool is_negative = minus < text.size && str_count(text, ':') > 0 &&
                             ascii_is_digit(text.data[text.size - 1]) &&
                             (minus == 0 || text.data[minus - 1] == ':');
    *seconds = 0;
    return is_negative || duration_of_clock(text, seconds);
}

bool cue_parse_timing(Str line, Cue *cue) {
    const size_t arrow = str_search(line, "-->");
    Str after = str_after(line, MIN(arrow + 3, line.size));
    Str end;
    return str_next_word(&after, &end) && parse_time(str_trim(str_slice(line, 0, arrow)), &cue->start) &&
           parse_time(end, &cue->end);
}

bool cue_take_numbered_speaker(Str *line, Str *speaker) {
    const size_t start = strlen("(speaker ");
    if (!str_starts_with(*line, "(speaker ") && !str_starts_with(*line, "[speaker "))
        return false;
    const size_t end = str_find(*line, line->data[0] == '(' ? ')' : ']');
    if (end == line->size || end == start || end > start + 2 ||
        str_starts_with(str_after(*line, end + 1), ":"))
        return false;
    *speaker = str_slice(*line, start, end);
    *line = str_trim(str_after(*line, end + 1));
    return true;
}

void cue_add(Reader *reader, const Cue *cue, Str text) {
    Arena *arena = &reader->document;
    JsonMaker record = json_make(arena, JSON_OBJECT);
    json_add_text(&record, "text", JSON_STRING, arena_str(arena, str_trim(text)));
    if (cue->speaker.size > 0)
        json_add_text(&record, "speaker", JSON_STRING, arena_str(arena, cue->speaker));
    if (!isnan(cue->start))
        json_add_text(&record, "start", JSON_NUMBER, arena_printf(arena, "%.12g", cue->start));
    if (!isnan(cue->end))
        json_add_text(&record, "end", JSON_NUMBER, arena_printf(arena, "%.12g", cue->end));
    if (cue->name.size > 0)
        json_add_text(&record, "cue", JSON_STRING, cue->name);
    VECTOR_PUSH(reader->records,
                (Record){.line = cue->line, .value = record.root, .call = str_from(reader->path)});
}

bool cue_prolong(Reader *reader, const Cue *cue, Str text) {
    const Json *last = reader->records.count > 0 ? VECTOR_LAST(reader->records).value : NULL;
    if (last == NULL || !str_equal(json_text(json_member(last, "text")), str_trim(text)))
        return false;
    for (Json *field = last->child; field != NULL; field = field->next)
        if (str_is(field->key, "end"))
            field->text = arena_printf(&reader->document, "%.12g", cue->end);
    return true;
}
