#include "label/widen.h"

#include "label/decode.h"

typedef struct {
    int *tags;
    const Features *features;
    const Dict *slots;
} TaggedWords;

static bool may_hold_number(NumberFinder *finder, const Text *text, const WordNumber *words) {
    if (finder->plain == NULL)
        finder->plain = NEW_ARRAY(WordNumber, LEXICON_WORDS);
    for (int token = 0; token < text_length(text); token++) {
        WordNumber *plain = &finder->plain[word_place(words[token])];
        if (*plain != words[token] &&
            word_may_be(&finder->phrases.words, text_key(text, token), EXTENT_CLASSES))
            return true;
        *plain = words[token];
    }
    return false;
}

SentenceNumbers sentence_numbers(NumberFinder *finder, const Text *text, const WordNumber *words,
                                 Arena *arena) {
    if (!may_hold_number(finder, text, words))
        return (SentenceNumbers){0};
    phrases_set(&finder->phrases, text);
    const NumberRanges *numbers = phrases_numbers(&finder->phrases);
    return (SentenceNumbers){ARENA_VECTOR(arena, *numbers), (int)numbers->count};
}

void number_finder_free(NumberFinder *finder) {
    phrases_free(&finder->phrases);
    free(finder->plain);
}

static int label_at(const TaggedWords *words, int token) {
    return tag_label(words->tags[token], dict_count(words->slots));
}

static bool continues_span(const TaggedWords *words, int token) {
    return token < words->features->length && tag_is_inside(words->tags[token], dict_count(words->slots));
}

/* The label that is to have the whole number, or NONE to leave it. Of two spans with as many of its tokens,
 * one that goes on outside it wins, and then the earlier. */
static int choose_owner(const TaggedWords *words, Range number) {
    int owner = NONE;
    int most = 0;
    bool shared = false;
    bool divided = false;
    for (int start = number.start, end = start + 1; start < number.end; start = end++) {
        while (end < number.end && continues_span(words, end))
            end++;
        const int label = label_at(words, start);
        const Str first = words->features->words[start];
        divided |= label == NONE && (str_is(first, "/") || str_is(first, ":"));
        if (label == NONE)
            continue;
        if (end - start == number.end - number.start)
            return NONE;
        const int share = 2 * (end - start) + (continues_span(words, start) || continues_span(words, end));
        shared |= owner != NONE && owner != label;
        owner = share > most ? label : owner;
        most = MAX(most, share);
    }
    return shared && divided ? NONE : owner;
}

/* Whether a span of the label runs on across the edge before the token. */
static bool crosses(const TaggedWords *words, int token, int label) {
    return continues_span(words, token) && label_at(words, token) == label;
}

static bool is_allowed(const TaggedWords *words, Range tokens, int label, Constraints *constraints) {
    while (crosses(words, tokens.start, label))
        tokens.start--;
    while (crosses(words, tokens.end, label))
        tokens.end++;
    const Range *origins = words->features->origins;
    return constraints_allow_span(constraints, dict_key(words->slots, label),
                                  (Range){origins[tokens.start].start, origins[tokens.end - 1].end});
}

void tags_widen(int *tags, SentenceNumbers numbers, const Features *features, const Dict *slots,
                Constraints *constraints) {
    const TaggedWords words = {tags, features, slots};
    for (int i = 0; i < numbers.count; i++) {
        const Range number = numbers.items[i];
        const int owner = choose_owner(&words, number);
        if (owner == NONE || (constraints != NULL && !is_allowed(&words, number, owner, constraints)))
            continue;
        if (!crosses(&words, number.start, owner))
            tags[number.start] = 1 + owner;
        for (int token = number.start + 1; token < number.end; token++)
            tags[token] = 1 + dict_count(slots) + owner;
        if (continues_span(&words, number.end) && !crosses(&words, number.end, owner))
            tags[number.end] = 1 + label_at(&words, number.end);
    }
}
