#include "rules/conditions.h"

#include <math.h>

#define INTENT_PREFIX "intent."
#define SLOT_PREFIX "slot."

enum { SUGGESTION_EDITS = 2 };

typedef struct {
    Str word; /* the next one; empty at the end of the line */
    Str rest;
    const Dict *cues;
    Error *error;
} ConditionReader;

/* Words end at white space that is not in quotes. */
static void advance(ConditionReader *reader) {
    const Str rest = str_trim(reader->rest);
    size_t end = 0;
    for (bool quoted = false; end < rest.size && (quoted || !ascii_is_space(rest.data[end])); end++)
        quoted ^= rest.data[end] == '"';
    reader->word = str_slice(rest, 0, end);
    reader->rest = str_after(rest, end);
}

/* Here and below, `choices` are keywords joined by |. */
static bool is_among(Str word, const char *choices) {
    for (Str rest = str_from(choices), choice; str_next_piece(&rest, '|', &choice);)
        if (str_equal(word, choice))
            return true;
    return false;
}

static bool take_word(ConditionReader *reader, const char *choices) {
    const bool found = is_among(reader->word, choices);
    if (found)
        advance(reader);
    return found;
}

/* The choice that `word` is most likely a misspelling of; or empty. */
static Str nearest_among(Str word, const char *choices) {
    Str nearest = STR("");
    int edits = word.size > 3 ? SUGGESTION_EDITS : 1;
    for (Str rest = str_from(choices), choice; str_next_piece(&rest, '|', &choice);)
        for (; choice.size > 0 && str_is_within(word, choice, edits); edits--)
            nearest = choice;
    return nearest;
}

/* Fails at the next word. `wanted` says in prose what may stand there, and `choices` lists the keywords. */
static bool refuse(const ConditionReader *reader, const char *wanted, const char *choices) {
    if (reader->word.size == 0)
        return FAIL(reader->error, "the line ends too soon; add %s", wanted);
    const Str nearest = nearest_among(reader->word, choices);
    if (nearest.size > 0)
        return FAIL(reader->error, "unknown word \"%.*s\"; did you mean `%.*s`?", STR_BRIEF(reader->word),
                    STR_ARGS(nearest));
    return FAIL(reader->error, "\"%.*s\" cannot stand here; write %s", STR_BRIEF(reader->word), wanted);
}

static bool expect(ConditionReader *reader, const char *wanted, const char *choices) {
    return take_word(reader, choices) || refuse(reader, wanted, choices);
}

static bool read_number(ConditionReader *reader, double *value) {
    if (!str_to_number(reader->word, value) || *value < 0)
        return refuse(reader, "a number that is not negative", "");
    advance(reader);
    return true;
}

/* Goes back to `number`, to fail there, unless it can count turns. */
static bool check_count(ConditionReader *reader, Str number, double value) {
    if (value >= 1 && value <= INT32_MAX && value == floor(value))
        return true;
    reader->word = number;
    return refuse(reader, "a whole number from 1 to 2147483647", "");
}

static bool read_distance(ConditionReader *reader, TurnDistance *distance) {
    const Str number = reader->word;
    if (!read_number(reader, &distance->most))
        return false;
    distance->in_seconds = is_among(reader->word, "seconds|second");
    return expect(reader, "`turns` or `seconds`", "turns|turn|seconds|second") &&
           (distance->in_seconds || check_count(reader, number, distance->most));
}

bool conditions_reserve(Str word) {
    return is_among(word, "no|and|interruption|silence") || str_starts_with(word, INTENT_PREFIX) ||
           str_starts_with(word, SLOT_PREFIX);
}

bool conditions_find_cue(const Dict *cues, Str name, int *cue, Error *error) {
    *cue = dict_find(cues, name);
    if (*cue != NONE)
        return true;
    const int nearest = dict_nearest(cues, name, SUGGESTION_EDITS);
    if (nearest != NONE)
        return FAIL(error, "unknown cue \"%.*s\"; did you mean \"%.*s\"?", STR_BRIEF(name),
                    STR_BRIEF(dict_key(cues, nearest)));
    return FAIL(error, "unknown cue \"%.*s\"; add a line `cue %.*s: PATTERN`", STR_BRIEF(name),
                STR_BRIEF(name));
}

/* A word that is no cue, nor near one, may be a misspelt keyword or prefix. */
static bool read_cue(ConditionReader *reader, TurnEvent *event) {
    const Str word = reader->word;
    if (conditions_find_cue(reader->cues, word, &event->cue, reader->error)) {
        advance(reader);
        return true;
    }
    if (dict_nearest(reader->cues, word, 1) != NONE)
        return false;
    const size_t dot = str_find(word, '.');
    const Str meant =
        nearest_among(str_slice(word, 0, dot), dot < word.size ? "intent|slot" : "interruption|silence|no");
    if (meant.size > 0)
        error_set(reader->error, STATUS_FAILED, "unknown event \"%.*s\"; did you mean `%.*s%.*s`?",
                  STR_BRIEF(word), STR_ARGS(meant), STR_BRIEF(str_after(word, dot)));
    else if (dot == word.size && dict_nearest(reader->cues, word, SUGGESTION_EDITS) == NONE)
        error_set(reader->error, STATUS_FAILED,
                  "unknown cue \"%.*s\"; add a line `cue %.*s: PATTERN`, or put `intent.` or `slot.` before "
                  "a label",
                  STR_BRIEF(word), STR_BRIEF(word));
    return false;
}

static bool read_label(ConditionReader *reader, TurnEvent *event) {
    Str label = str_after(reader->word, str_find(reader->word, '.') + 1);
    if (label.size > 1 && str_starts_with(label, "\"") && str_ends_with(label, "\""))
        label = str_slice(label, 1, label.size - 1);
    if (label.size == 0 || str_find(label, '"') < label.size)
        return FAIL(reader->error,
                    "a label follows the dot; write it like intent.cancel or intent.\"pay bill\"");
    event->label = label;
    advance(reader);
    return true;
}

static bool read_event(ConditionReader *reader, Condition *condition) {
    TurnEvent *event = &condition->events[condition->event_count++];
    if (take_word(reader, "interruption")) {
        event->kind = EVENT_INTERRUPTION;
        return true;
    }
    if (take_word(reader, "silence")) {
        event->kind = EVENT_SILENCE;
        return expect(reader, "`over`, as in `silence over 20 seconds`", "over") &&
               read_number(reader, &event->seconds) && expect(reader, "`seconds`", "seconds|second");
    }
    event->kind = str_starts_with(reader->word, INTENT_PREFIX) ? EVENT_INTENT
                  : str_starts_with(reader->word, SLOT_PREFIX) ? EVENT_SLOT
                                                               : EVENT_CUE;
    if (event->kind != EVENT_CUE)
        return read_label(reader, event);
    if (reader->word.size == 0 || conditions_reserve(reader->word))
        return refuse(reader, "an event: a cue, intent.LABEL, slot.LABEL, interruption or silence", "");
    return read_cue(reader, event);
}

static bool read_times(ConditionReader *reader, Condition *condition) {
    const Str number = reader->word;
    double times = 0;
    if (!read_number(reader, &times) || !check_count(reader, number, times))
        return false;
    condition->times = (int)times;
    return expect(reader, "`times`", "times|time");
}

static bool read_second_event(ConditionReader *reader, Condition *condition) {
    return read_event(reader, condition) &&
           (!take_word(reader, "within") || read_distance(reader, &condition->distance));
}

static bool read_qualifier(ConditionReader *reader, Condition *condition) {
    if (reader->word.size > 0 && ascii_is_digit(reader->word.data[0]))
        return read_times(reader, condition);
    if (take_word(reader, "in")) {
        condition->kind = str_is(reader->word, "first") ? CONDITION_FIRST : CONDITION_LAST;
        return expect(reader, "`first` or `last`", "first|last") &&
               read_distance(reader, &condition->distance);
    }
    if (take_word(reader, "then")) {
        condition->kind = CONDITION_THEN;
        return read_second_event(reader, condition);
    }
    if (take_word(reader, "without")) {
        condition->kind =
            str_is(reader->word, "earlier") ? CONDITION_WITHOUT_EARLIER : CONDITION_WITHOUT_LATER;
        return expect(reader, "`earlier` or `later`", "earlier|later") &&
               read_second_event(reader, condition);
    }
    return true;
}

/* Fails unless the line ends here, or `and` follows. */
static bool check_end(const ConditionReader *reader, const Condition *condition) {
    if (reader->word.size == 0 || str_is(reader->word, "and"))
        return true;
    if (str_is(reader->word, "or"))
        return refuse(reader, "each alternative on a line of its own, under the same name", "");
    if (condition->kind == CONDITION_TIMES && condition->times == 1)
        return refuse(reader, "`and`, `N times`, `in first`, `in last`, `then` or `without`",
                      "and|in|then|without");
    if (condition->event_count > 1 && isinf(condition->distance.most))
        return refuse(reader, "`within`, or `and` before another condition", "and|within");
    return refuse(reader, "`and` before another condition", "and");
}

bool conditions_parse(ConditionVector *conditions, Str body, const Dict *cues, const char **fault,
                      Error *error) {
    ConditionReader reader = {.rest = body, .cues = cues, .error = error};
    advance(&reader);
    do {
        Condition condition = {.kind = CONDITION_TIMES, .times = 1, .distance.most = INFINITY};
        condition.negated = take_word(&reader, "no");
        if (!read_event(&reader, &condition) || !read_qualifier(&reader, &condition) ||
            !check_end(&reader, &condition)) {
            *fault = reader.word.data;
            return false;
        }
        VECTOR_PUSH(*conditions, condition);
    } while (take_word(&reader, "and"));
    return true;
}
