#include "values/phrases.h"

#include "values/amount.h"
#include "values/moment.h"

void phrases_set(Phrases *phrases, const Text *text) {
    phrases->text = text;
    phrases->has_words = phrases->has_numbers = false;
    phrases->first_words.count = 0;
}

void phrases_free(Phrases *phrases) {
    words_free(&phrases->words);
    grammar_destroy(phrases->grammar);
    VECTOR_FREE(phrases->numbers);
    VECTOR_FREE(phrases->first_words);
    VECTOR_FREE(phrases->scratch);
    *phrases = (Phrases){0};
}

static void need_words(Phrases *phrases) {
    if (phrases->grammar == NULL)
        phrases->grammar = grammar_create(&phrases->words.glossary);
    if (!phrases->has_words)
        words_set(&phrases->words, phrases->text);
    phrases->has_words = true;
}

/* The readings of a whole text. If they disagree, it has no value. */
typedef struct {
    ValueType type;
    const ValueContext *context;
    const PhraseWord *end;
    int64_t seconds;
    bool found, disagree, relative;
} WhenVote;

static void vote(void *listener, const When *when, const PhraseWord *end) {
    WhenVote *votes = listener;
    int64_t seconds = 0;
    if (end != votes->end || !when_resolve(when, votes->type, votes->context, &seconds, &votes->relative))
        return;
    votes->disagree |= votes->found && seconds != votes->seconds;
    votes->seconds = seconds;
    votes->found = true;
}

/* A slot may have caught the end of its sentence. */
static PhraseCursor without_stop(PhraseCursor cursor) {
    PhraseCursor last = cursor;
    last.at = cursor.end - (cursor.at < cursor.end);
    cursor.end -= word_take(&last, ".|,|?|!");
    return cursor;
}

PhraseValue phrases_value(Phrases *phrases, ValueType type, const ValueContext *context) {
    need_words(phrases);
    const PhraseCursor all = words_cursor(&phrases->words, 0, HEAR_DIGITS);
    const PhraseCursor cursor = type == VALUE_UNTYPED ? all : without_stop(all);
    PhraseValue value = {.currency = ""};
    phrases->scratch.count = 0;
    if (value_type_is_temporal(type)) {
        WhenVote votes = {.type = type, .context = context, .end = cursor.end};
        grammar_match(phrases->grammar, type, false, cursor, vote, &votes);
        if (votes.found && !votes.disagree)
            when_write(votes.seconds, type, &phrases->scratch);
        value.relative = votes.relative;
    } else if (type != VALUE_UNTYPED || moment_size(buffer_str(&phrases->text->folded)) == 0) {
        amount_read(cursor, type, false, &phrases->scratch, &value.currency);
    }
    value.text = buffer_str(&phrases->scratch);
    return value;
}

const NumberRanges *phrases_numbers(Phrases *phrases) {
    if (phrases->has_numbers)
        return &phrases->numbers;
    phrases->has_numbers = true;
    phrases->numbers.count = 0;
    need_words(phrases);
    extent_find_numbers(&phrases->words, &phrases->scratch, &phrases->numbers);
    return &phrases->numbers;
}

/* The number that holds the token, or else the token alone. */
static Range number_around(const NumberRanges *numbers, int token) {
    size_t place = 0;
    BISECT(place, numbers->count, numbers->items[place].end <= token);
    const bool inside = place < numbers->count && numbers->items[place].start <= token;
    return inside ? numbers->items[place] : (Range){token, token + 1};
}

Range phrases_widen(Phrases *phrases, Range tokens) {
    const NumberRanges *numbers = phrases_numbers(phrases);
    return (Range){number_around(numbers, tokens.start).start, number_around(numbers, tokens.end - 1).end};
}

static bool is_boundary(const Words *words, const PhraseWord *word) {
    return word == words->list.items + words->list.count ||
           (!word->continues_token && !word->continues_number);
}

static void need_first_words(Phrases *phrases) {
    if (phrases->first_words.count > 0)
        return;
    need_words(phrases);
    phrases_numbers(phrases);
    const Words *words = &phrases->words;
    for (int token = 0; token <= text_length(phrases->text); token++)
        VECTOR_PUSH(phrases->first_words, NONE);
    for (int i = 0; i < (int)words->list.count; i++)
        if (is_boundary(words, &words->list.items[i]))
            phrases->first_words.items[words->list.items[i].tokens.start] = i;
}

typedef struct {
    const PhraseWord *start, *limit;
    bool cued;        /* a word such as "at" comes before it */
    uint64_t lengths; /* a bit for each that a phrase has, in words */
} WhenLengths;

/* As in "the first time" or "the 3rd week". */
static bool counts_things(const When *when, PhraseCursor after) {
    return when->said == UINT64_C(1) << WHEN_DAY &&
           (word_comes(&after, WORD_UNIT) ||
            word_take(
                &after,
                "time|one|two|three|few|thing|place|name|half|floor|class|try|attempt|step|option|party|"
                "call|charge|payment|digit|number|letter"));
}

static void note_length(void *listener, const When *when, const PhraseWord *end) {
    WhenLengths *found = listener;
    const uint64_t bit = UINT64_C(1) << (end - found->start);
    const bool bare =
        when_has(when, WHEN_BARE) || (end - found->start == 1 && word_is(found->start, WORD_DOUBTFUL));
    /* The dot of "fri." is more often the sentence's. */
    if ((found->lengths & bit) == 0 && (found->cued || !bare) && !str_is(end[-1].key, ".") &&
        !counts_things(when, (PhraseCursor){.at = end, .end = found->limit}) && when_is_possible(when))
        found->lengths |= bit;
}

static uint64_t find_amount_lengths(Phrases *phrases, ValueType type, PhraseCursor cursor) {
    uint64_t lengths = 0;
    const char *unused = NULL;
    for (PhraseCursor part = {.at = cursor.at, .end = cursor.at};
         part.end < cursor.end && (part.end->classes & AMOUNT_CLASSES) != 0;) {
        part.end++;
        phrases->scratch.count = 0;
        if (is_boundary(&phrases->words, part.end) &&
            amount_read(part, type, true, &phrases->scratch, &unused))
            lengths |= UINT64_C(1) << (part.end - part.at);
    }
    return lengths;
}

void phrases_ends(Phrases *phrases, ValueType type, int token, PhraseEnds *ends) {
    ends->count = 0;
    need_first_words(phrases);
    const int first = phrases->first_words.items[token];
    if (first == NONE)
        return;
    PhraseCursor cursor = words_cursor(&phrases->words, first, HEAR_DIGITS);
    cursor.end = cursor.at + MIN(cursor.end - cursor.at, PHRASE_WORD_LIMIT);
    WhenLengths found = {cursor.at, cursor.end, first > 0 && word_is(cursor.at - 1, WORD_CUE), 0};
    if (value_type_is_temporal(type))
        grammar_match(phrases->grammar, type, true, cursor, note_length, &found);
    else
        found.lengths = find_amount_lengths(phrases, type, cursor);
    for (int length = PHRASE_WORD_LIMIT; length > 0 && found.lengths != 0; length--)
        if ((found.lengths >> length & 1) != 0 && is_boundary(&phrases->words, cursor.at + length))
            ends->tokens[ends->count++] = cursor.at[length - 1].tokens.end;
}
