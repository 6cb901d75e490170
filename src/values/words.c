#include "values/words.h"

static const WordMeaning NO_MEANING;

static PhraseWord look_up(const Glossary *glossary, Str key, int token) {
    const int id = ascii_is_digit(key.data[0]) ? NONE : dict_find(&glossary->spellings, key);
    const WordMeaning *meaning = id != NONE ? &glossary->meanings.items[id] : &NO_MEANING;
    return (PhraseWord){key, id, meaning->classes, meaning->values, {token, token + 1}, false, false, false};
}

static bool is_attached(const Text *text, int token) {
    return token > 0 && text->tokens.items[token - 1].bytes.end == text->tokens.items[token].bytes.start;
}

static void start(Words *words, const Text *text) {
    glossary_prepare(&words->glossary);
    words->list.count = 0;
    VECTOR_RESERVE(words->list, text->tokens.count + 1);
}

void words_set_verbatim(Words *words, const Text *text) {
    start(words, text);
    for (int token = 0; token < text_length(text); token++) {
        VECTOR_PUSH(words->list, look_up(&words->glossary, text_key(text, token), token));
        VECTOR_LAST(words->list).attached = is_attached(text, token);
    }
}

/* The leading digits, or all before the first digit. */
static Str first_piece(Str key) {
    size_t size = 1;
    while (size < key.size && ascii_is_digit(key.data[size]) == ascii_is_digit(key.data[0]))
        size++;
    return str_slice(key, 0, size);
}

bool word_may_be(Words *words, Str key, uint32_t classes) {
    glossary_prepare(&words->glossary);
    return ascii_is_digit(key.data[0]) || first_piece(key).size < key.size ||
           (look_up(&words->glossary, key, 0).classes & classes) != 0;
}

/* The longest spelling that starts with the word and ends with a token. */
static PhraseWord lengthen(const Glossary *glossary, const Text *text, PhraseWord word) {
    PhraseWord longest = word;
    for (PhraseWord next = word; next.id != NONE && glossary->meanings.items[next.id].goes_on &&
                                 next.tokens.end < text_length(text);) {
        const Str last = text_key(text, next.tokens.end);
        const Str key = {word.key.data, (size_t)(last.data - word.key.data) + last.size};
        next = look_up(glossary, key, next.tokens.end);
        if (next.classes != 0)
            longest = next;
    }
    longest.tokens.start = word.tokens.start;
    return longest;
}

static bool is_ordinal_ending(Str piece) {
    return str_is(piece, "st") || str_is(piece, "nd") || str_is(piece, "rd") || str_is(piece, "th");
}

/* Returns the next token that has not been used. */
static int add_token(Words *words, const Text *text, int token) {
    const uint32_t whole_only = WORD_MASK(WORD_OH) | WORD_MASK(WORD_CARDINAL) | WORD_MASK(WORD_FILLER);
    const Str key = text_key(text, token);
    for (Str rest = key; rest.size > 0;) {
        PhraseWord word = look_up(&words->glossary, first_piece(rest), token);
        const bool later = rest.size < key.size;
        rest = str_after(rest, word.key.size);
        if (later && is_ordinal_ending(word.key)) {
            VECTOR_LAST(words->list).classes = WORD_MASK(WORD_NUMERAL_NTH);
            continue;
        }
        if (ascii_is_digit(word.key.data[0]))
            word.classes = WORD_MASK(WORD_NUMERAL);
        else if (rest.size == 0)
            word = lengthen(&words->glossary, text, word);
        if (later || rest.size > 0)
            word.classes &= ~whole_only;
        word.attached = later || is_attached(text, token);
        word.continues_token = later;
        VECTOR_PUSH(words->list, word);
    }
    return VECTOR_LAST(words->list).tokens.end;
}

void words_set(Words *words, const Text *text) {
    start(words, text);
    for (int token = 0; token < text_length(text);) {
        token = add_token(words, text, token);
        if (!word_is(&VECTOR_LAST(words->list), WORD_FILLER))
            continue;
        words->list.count--;
        words->list.count -= words->list.count > 0 && str_is(VECTOR_LAST(words->list).key, ",");
        token += token < text_length(text) && str_is(text_key(text, token), ",");
    }
}

void words_free(Words *words) {
    glossary_free(&words->glossary);
    VECTOR_FREE(words->list);
}

bool word_take_class(PhraseCursor *cursor, WordClass kind, int *value) {
    if (!word_comes(cursor, kind))
        return false;
    if (value != NULL)
        *value = (int)cursor->at->values[kind];
    cursor->at++;
    return true;
}

bool word_take(PhraseCursor *cursor, const char *spellings) {
    if (cursor->at == cursor->end)
        return false;
    const Str key = cursor->at->key;
    for (const char *at = spellings; (at = strchr(at, key.data[0])) != NULL; at++)
        if ((at == spellings || at[-1] == '|') && strncmp(at, key.data, key.size) == 0 &&
            (at[key.size] == '|' || at[key.size] == '\0')) {
            cursor->at++;
            return true;
        }
    return false;
}
