#include "read/transcripts.h"

#include <math.h>

#include "read/dialogue.h"
#include "read/fields.h"
#include "read/record.h"
#include "read/spans.h"
#include "read/transcript_turns.h"

/* A speaker or a channel; or NULL. */
static const Json *find_party(const Recogniser *tool, const Json *object, const char *places) {
    const Json *party = recogniser_find(object, places);
    return tool->counts_from_one && party != NULL && party->kind == JSON_NUMBER && str_is(party->text, "0")
               ? NULL
               : party;
}

/* Some ports of Whisper leave its <|0.00|> and <|endoftext|> around the words. */
static Str without_control_tokens(Str text) {
    while (str_starts_with(text, "<|") && str_search(text, "|>") < text.size)
        text = str_trim(str_after(text, str_search(text, "|>") + 2));
    return str_ends_with(text, "|>") ? str_trim(str_slice(text, 0, str_search(text, "<|"))) : text;
}

static Speech read_speech(const Recogniser *tool, const Json *object, const Json *text) {
    const double start = recogniser_time(tool, object, tool->start);
    return (Speech){object,
                    find_party(tool, object, tool->speaker),
                    find_party(tool, object, tool->channel),
                    without_control_tokens(str_trim(json_text(text))),
                    start,
                    tool->length != NULL ? start + recogniser_time(tool, object, tool->length)
                                         : recogniser_time(tool, object, tool->end),
                    text};
}

/* With speakers, Google's last result lists all the words of its channel again. */
static bool repeats_words(const Transcript *transcript, const Json *words, Str sentence, Str channel) {
    const Recogniser *tool = transcript->tool;
    const Json *word = json_first(words);
    int unspelt = -words_count(sentence);
    JSON_EACH(listed, words)
        unspelt++;
    if (recogniser_find(word, tool->speaker) == NULL)
        return false;
    for (size_t i = 0; i < transcript->speech.count; i++) {
        const Speech *earlier = &transcript->speech.items[i];
        if (!str_equal(json_text(earlier->channel), channel))
            continue;
        if (word == NULL || (unspelt <= 0 && earlier->end != recogniser_time(tool, word, tool->end)) ||
            (sentence.size > 0 && !str_equal(earlier->text, json_text(recogniser_find(word, tool->text)))))
            return false;
        word = word->next;
    }
    return true;
}

static void drop_channel(SpeechVector *words, Str channel) {
    size_t count = 0;
    for (size_t i = 0; i < words->count; i++)
        if (!str_equal(json_text(words->items[i].channel), channel))
            words->items[count++] = words->items[i];
    words->count = count;
}

static void glue(const Transcript *transcript, Speech *word, const Speech *tail) {
    word->text = arena_printf(transcript->arena, "%.*s%.*s", STR_ARGS(word->text), STR_ARGS(tail->text));
}

/* `group` has what its words share. */
static void add_word(Transcript *transcript, const Json *item, const Speech *group, Str spelling) {
    const Recogniser *tool = transcript->tool;
    SpeechVector *words = &transcript->speech;
    Speech word = read_speech(tool, item, recogniser_find(item, tool->text));
    Speech *last = words->count > 0 ? &VECTOR_LAST(*words) : NULL;
    word.channel = word.channel != NULL ? word.channel : group->channel;
    word.speaker = word.speaker != NULL ? word.speaker : group->speaker;
    word.text = spelling.size > 0 ? spelling : word.text;
    if (isnan(word.start) && !isnan(word.end))
        word.start = last != NULL && str_equal(json_text(last->channel), json_text(word.channel))
                         ? fmin(last->end, word.end)
                         : 0;
    if (last != NULL && last->text.size < KEPT_OF_LONG_ROW &&
        str_starts_with(json_text(json_member(item, "type")), "punct"))
        glue(transcript, last, &word);
    else if (word.text.size > 0)
        VECTOR_PUSH(*words, word);
}

/* OpenAI's words lack the punctuation that its text has. */
static bool spells_each_word(const Recogniser *tool, Str sentence, const Json *words) {
    int left = words_count(sentence);
    JSON_EACH(word, words)
        left--;
    return left == 0 && !tool->needs_speakers;
}

static void add_group(Transcript *transcript, const Json *group, int index) {
    const Recogniser *tool = transcript->tool;
    const Json *best = tool->best != NULL ? recogniser_find(group, tool->best) : group;
    const Json *words = recogniser_find(best, tool->words);
    const Str sentence = str_trim(json_text(recogniser_find(best, tool->sentence)));
    const Json *channel = tool->lists_channels ? json_of_integer(transcript->arena, index)
                                               : find_party(tool, group, tool->channel);
    if (tool->needs_speakers && repeats_words(transcript, words, sentence, json_text(channel)))
        drop_channel(&transcript->speech, json_text(channel));
    if (json_first(words) == NULL && sentence.size > 0)
        VECTOR_PUSH(transcript->speech, (Speech){group, NULL, channel, sentence, NAN, NAN, NULL});
    const Speech shared = {.speaker = recogniser_find(group, tool->speaker), .channel = channel};
    Str rest = spells_each_word(tool, sentence, words) ? sentence : STR("");
    JSON_EACH(word, words) {
        Str spelling = STR("");
        str_next_word(&rest, &spelling);
        add_word(transcript, word, &shared, spelling);
    }
}

static void follow_spells(Transcript *transcript) {
    const Recogniser *tool = transcript->tool;
    const Json *spell = json_first(recogniser_find(transcript->origin->document, tool->spells));
    for (size_t i = 0; spell != NULL && i < transcript->speech.count; i++) {
        Speech *word = &transcript->speech.items[i];
        while (spell->next != NULL && word->start >= recogniser_time(tool, spell->next, tool->start))
            spell = spell->next;
        word->speaker = word->speaker != NULL ? word->speaker : recogniser_find(spell, tool->speaker);
    }
}

static bool read_words(Transcript *transcript) {
    int index = 0;
    bool has_speakers = false;
    for (const Json *group = transcript->first; group != transcript->end; group = group->next)
        add_group(transcript, group, index++);
    follow_spells(transcript);
    for (size_t i = 0; i < transcript->speech.count; i++)
        has_speakers |= transcript->speech.items[i].speaker != NULL;
    speech_join(&transcript->speech, transcript->arena);
    transcript->is_joined = true;
    return has_speakers || !transcript->tool->needs_speakers;
}

/* --text-column may name a field of a turn or of its best alternative, by the whole path or its end. */
static const Json *find_named_text(const Transcript *transcript, const Json *turn) {
    const Json *best = recogniser_find(turn, transcript->tool->best);
    Str name = str_from(transcript->origin->reader->options.text_column);
    const Str list = str_from(transcript->tool->list);
    const Str first = str_slice(name, 0, str_find(name, '.'));
    if (name.size == 0 ||
        (first.size < name.size && field_find(turn, first) == NULL &&
         !names_match(first, str_slice(list, 0, MIN(str_find(list, '.'), str_find(list, ' '))))))
        return NULL;
    for (;; name = str_after(name, str_find(name, '.') + 1)) {
        const Json *found = field_find(turn, name);
        found = found == NULL && best != NULL ? field_find(best, name) : found;
        if (found != NULL || str_find(name, '.') == name.size)
            return found != NULL && found->kind == JSON_STRING ? found : NULL;
    }
}

/* The first spelling that is not empty, else the first that is there. */
static const Json *find_text(const Transcript *transcript, const Json *turn) {
    const Recogniser *tool = transcript->tool;
    const Json *const objects[] = {turn, recogniser_find(turn, tool->best)};
    const Json *text = find_named_text(transcript, turn);
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        text = text != NULL ? text : recogniser_find(objects[i], tool->text);
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        for (Str rest = str_from(tool->text), name;
             text == NULL && objects[i] != NULL && str_next_word(&rest, &name);)
            text = field_find(objects[i], name);
    return text;
}

static const Json *find_in_roster(const Transcript *transcript, const Json *turn) {
    enum { ROSTER_LIMIT = 256 };
    const Recogniser *tool = transcript->tool;
    const Json *member = recogniser_find(turn, tool->member);
    const Json *entry = json_first(recogniser_find(transcript->origin->document, tool->roster));
    for (int i = 0; member != NULL && entry != NULL && i < ROSTER_LIMIT; i++, entry = entry->next)
        if (str_equal(json_text(recogniser_find(entry, tool->member)), member->text))
            return recogniser_find(entry, tool->speaker);
    return member;
}

/* Only the rest of the stream shows whether it sends turns twice. */
static bool awaits_polish(const Transcript *transcript, const Json *turn) {
    const char *flag = transcript->tool->polished;
    if (flag == NULL || !str_is(json_text(json_member(turn, flag)), "false"))
        return false;
    Str rest = source_sample(transcript->origin->reader->source, SAMPLE_BYTES);
    for (size_t place; (place = str_search(rest, flag)) < rest.size;) {
        rest = str_after(rest, place + strlen(flag));
        if (str_starts_with(rest, "\":") && str_starts_with(str_trim(str_after(rest, 2)), "true"))
            return true;
    }
    return false;
}

/* Where a tool offers alternatives, a stretch in which it heard nothing has no text. */
static void read_turns(Transcript *transcript) {
    const Recogniser *tool = transcript->tool;
    SpeechVector *turns = &transcript->speech;
    bool is_silent = tool->list != NULL && !tool->is_common;
    size_t count = 0;
    for (const Json *item = transcript->first; item != transcript->end; item = item->next) {
        if ((tool->skipped != NULL && recogniser_marks_hold(item, tool->skipped)) ||
            awaits_polish(transcript, item))
            continue;
        const Json *text = find_text(transcript, item);
        Speech turn = read_speech(tool, item, text);
        turn.speaker = turn.speaker != NULL ? turn.speaker : find_in_roster(transcript, item);
        is_silent &= text != NULL && text->kind == JSON_STRING && turn.text.size == 0;
        VECTOR_PUSH(*turns, turn);
    }
    if (tool->items_abut)
        speech_abut(turns);
    for (size_t i = 0; !is_silent && i < turns->count; i++)
        if (tool->best == NULL || turns->items[i].text.size > 0 || turns->items[i].place->kind != JSON_OBJECT)
            turns->items[count++] = turns->items[i];
    turns->count = count;
}

/* A segment seldom lasts under a second, and a word seldom more. A part of a word has no space before it. */
static void join_if_words(Transcript *transcript) {
    SpeechVector *items = &transcript->speech;
    size_t brief = 0;
    size_t spaced = 0;
    size_t count = 0;
    for (size_t i = 0; i < items->count; i++) {
        const Json *text = items->items[i].field;
        if (text == NULL || words_count(text->text) > 1)
            return;
        brief += items->items[i].end - items->items[i].start < 1;
        spaced += str_starts_with(text->text, " ");
    }
    if (items->count < 3 || 2 * brief <= items->count)
        return;
    for (size_t i = 0; i < items->count; i++) {
        const Speech item = items->items[i];
        Speech *last = &items->items[count - (count > 0)];
        if (count > 0 && spaced > 0 && last->text.size < KEPT_OF_LONG_ROW &&
            !str_starts_with(item.field->text, " ")) {
            glue(transcript, last, &item);
            last->end = item.end;
        } else if (item.text.size > 0) {
            items->items[count++] = item;
        }
    }
    items->count = count;
    speech_join(items, transcript->arena);
    transcript->is_joined = true;
}

/* A path into the document that leads to no turn asks for something else, such as the whole text. */
static bool is_text_elsewhere(const Transcript *transcript) {
    const Str name = str_from(transcript->origin->reader->options.text_column);
    const Str first = str_slice(name, 0, str_find(name, '.'));
    const Json *member = name.size > 0 ? field_find(transcript->origin->document, first) : NULL;
    return member != NULL && !str_is(name, "text") &&
           (transcript->tool->words != NULL || transcript->first == NULL ||
            find_named_text(transcript, transcript->first) == NULL);
}

/* The very first may be damaged, or silent. */
static bool starts_with_item(const Transcript *transcript) {
    enum { ITEMS_TRIED = 8 };
    int tried = 0;
    for (const Json *item = transcript->first; item != transcript->end && tried++ < ITEMS_TRIED;
         item = item->next)
        if (recogniser_marks_hold(item, transcript->tool->item_marks))
            return true;
    return tried == 0;
}

static bool find_items(Transcript *transcript) {
    const Recogniser *tool = transcript->tool;
    const Json *document = transcript->origin->document;
    const Json *list = recogniser_find(document, tool->list);
    if (tool->list != NULL && (list == NULL || list->kind != JSON_ARRAY))
        return false;
    transcript->first = list != NULL ? list->child : document;
    transcript->end = list != NULL ? NULL : document->next;
    return recogniser_marks_hold(document, tool->marks) && starts_with_item(transcript) &&
           !is_text_elsewhere(transcript);
}

/* Anybody's document may have an empty list `results`, or its text beside an empty list. */
static bool is_silence(const Transcript *transcript) {
    const Recogniser *tool = transcript->tool;
    const Origin *origin = transcript->origin;
    const bool is_distinct = tool->marks != NULL || (transcript->first != NULL && tool->list != NULL) ||
                             (tool->item_marks == NULL && !origin->is_inner);
    return is_distinct && !dialogue_has_text(&origin->reader->options, origin->document) &&
           !dialogue_has_text(&(ReadOptions){0}, origin->document);
}

static bool read_items(Transcript *transcript) {
    if (transcript->tool->words != NULL)
        return read_words(transcript);
    read_turns(transcript);
    if (transcript->tool->may_be_words)
        join_if_words(transcript);
    return true;
}

static void reject_unfinished(const Origin *origin, const char *tool) {
    Error miss;
    error_set(&miss, STATUS_FAILED, "this %s job failed or had not finished; fetch its transcript again",
              tool);
    reader_note_miss(origin->reader, origin->line + origin->document->line, &miss);
    origin_reject(origin, origin->document, miss.message);
}

/* A flat record with a text is a row, unless it is one of Whisper's segments. */
const char *transcript_add_records(const Origin *origin) {
    const char *silent =
        origin->is_file && !origin->is_inner && origin->document->child == NULL ? "an empty response" : NULL;
    const bool is_flat = origin_is_flat(origin->document);
    const bool is_row = is_flat && json_text(json_member(origin->document, "text")).size > 0;
    for (uint64_t rows = recognisers_recall(&origin->reader->recogniser_memo, origin->document); rows != 0;
         rows &= rows - 1) {
        const Recogniser *row = &RECOGNISERS[__builtin_ctzll(rows)];
        Transcript transcript = {.origin = origin, .tool = row, .arena = &origin->reader->document};
        if ((is_flat && row->list != NULL) || (is_row && !(row->is_piece && row->is_common)) ||
            (origin->is_inner && row->is_common && row->words == NULL) ||
            (row->fills_file && (origin->is_inner || !origin->is_file)) || !find_items(&transcript))
            continue;
        if (row->is_unfinished) {
            reject_unfinished(origin, row->name);
            return row->name;
        }
        Recogniser tool = *row;
        transcript.tool = &tool;
        if (tool.is_common && dialogue_has_milliseconds(recogniser_find(origin->document, tool.words)))
            tool.units_a_second = 1000;
        const bool fits = read_items(&transcript);
        const bool is_read =
            fits && (transcript.speech.count > 0 || (tool.skipped != NULL && transcript.first != NULL));
        if (is_read)
            transcript_add_turns(&transcript);
        else if (fits && silent == NULL && is_silence(&transcript))
            silent = tool.name;
        VECTOR_FREE(transcript.speech);
        if (is_read)
            return tool.is_common && tool.list != NULL && transcript_find_own_call(origin) != NULL
                       ? "a log with timed segments"
                       : tool.name;
    }
    return silent;
}
