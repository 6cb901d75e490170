#include "read/speech.h"

#include <math.h>

#include "text/unicode.h"

enum { PAUSE_SECONDS = 2, CHANNEL_LIMIT = 32 };

/* The turn that a channel has open. */
typedef struct {
    size_t turn;
    Str last_word;
    double answered; /* the earliest end of another channel's word that began after it, or infinity */
    Buffer text;
} OpenTurn;

typedef struct {
    Speech word;
    double time;
    size_t index;
} TimedWord;

static int compare_times(const void *a, const void *b) {
    const TimedWord *first = a;
    const TimedWord *second = b;
    return first->time != second->time ? COMPARE(first->time, second->time)
                                       : COMPARE(first->index, second->index);
}

/* A word without a time stays behind the one before it. */
static void sort_by_time(SpeechVector *words) {
    TimedWord *timed = NEW_ARRAY(TimedWord, words->count);
    double time = 0;
    for (size_t i = 0; i < words->count; i++) {
        time = isnan(words->items[i].start) ? time : words->items[i].start;
        timed[i] = (TimedWord){words->items[i], time, i};
    }
    memory_sort(timed, words->count, sizeof *timed, compare_times);
    for (size_t i = 0; i < words->count; i++)
        words->items[i] = timed[i].word;
    free(timed);
}

static bool is_same(const Json *a, const Json *b) {
    return str_equal(json_text(a), json_text(b));
}

static bool ends_sentence(Str word) {
    for (Str rest = STR("Mr. Mrs. Ms. Dr. St."), title; str_next_word(&rest, &title);)
        if (str_equal(word, title))
            return false;
    const bool is_initials = word.size >= 2 && (word.size == 2 || word.data[word.size - 3] == '.') &&
                             ascii_is_letter(word.data[word.size - 2]);
    for (Str rest = STR(". ? ! 。 ？ ！"), mark; !is_initials && str_next_word(&rest, &mark);)
        if (word.size >= mark.size && str_equal(str_after(word, word.size - mark.size), mark))
            return true;
    return false;
}

static void append_word(Buffer *text, Str word) {
    const bool is_unspaced = word.size > 0 &&
                             unicode_class(utf8_next(word, &(size_t){0})) == CHARACTER_UNSPACED &&
                             utf8_before(buffer_str(text), text->count) >= 0x80;
    buffer_append(text, text->count > 0 && !is_unspaced ? STR(" ") : STR(""));
    buffer_append(text, word);
}

static void close_turn(OpenTurn *open, Speech *turns, Arena *arena) {
    turns[open->turn].text = arena_str(arena, buffer_str(&open->text));
    open->text.count = 0;
}

void speech_join(SpeechVector *words, Arena *arena) {
    OpenTurn open[CHANNEL_LIMIT] = {0};
    Speech *turns = words->items; /* a turn never lies behind its first word */
    size_t count = 0;
    int channels = 0;
    bool has_channels = false;
    for (size_t i = 0; i < words->count; i++)
        has_channels |= !is_same(words->items[i].channel, words->items[0].channel);
    if (has_channels)
        sort_by_time(words);
    for (size_t i = 0; i < words->count; i++) {
        const Speech word = words->items[i];
        OpenTurn *own = open;
        while (own < open + MIN(channels, CHANNEL_LIMIT - 1) &&
               !is_same(turns[own->turn].channel, word.channel))
            own++;
        const bool is_new = own == open + channels;
        const Speech *turn = &turns[own->turn];
        if (is_new || !is_same(turn->speaker, word.speaker) || !is_same(turn->channel, word.channel) ||
            own->answered <= word.start || word.start - turn->end >= PAUSE_SECONDS ||
            (!has_channels && word.speaker == NULL && ends_sentence(own->last_word))) {
            if (!is_new)
                close_turn(own, turns, arena);
            channels += is_new;
            turns[own->turn = count++] = word;
        }
        append_word(&own->text, word.text);
        turns[own->turn].end = fmax(turns[own->turn].end, word.end);
        for (OpenTurn *other = open; other < open + channels; other++)
            other->answered =
                word.start >= turns[other->turn].end ? fmin(other->answered, word.end) : other->answered;
        own->answered = INFINITY;
        own->last_word = word.text;
    }
    for (int i = 0; i < channels; i++) {
        close_turn(&open[i], turns, arena);
        VECTOR_FREE(open[i].text);
    }
    words->count = count;
}

void speech_abut(SpeechVector *turns) {
    TimedWord *ends = NEW_ARRAY(TimedWord, turns->count);
    size_t count = 0;
    double start = 0;
    for (size_t i = 0; i < turns->count; i++)
        if (!isnan(turns->items[i].end))
            ends[count++] = (TimedWord){.time = turns->items[i].end, .index = i};
    memory_sort(ends, count, sizeof *ends, compare_times);
    for (size_t i = 0; i < count; i++) {
        Speech *turn = &turns->items[ends[i].index];
        start = i > 0 && ends[i - 1].time < ends[i].time ? ends[i - 1].time : start;
        turn->start = isnan(turn->start) ? start : turn->start;
    }
    free(ends);
}
