#include "mask/secrets.h"

enum { SHORT_PIECE = 3, LONG_PIECE = 4, TEXT_LIMIT = 4096 };

void secrets_clear(Secrets *secrets) {
    Dict *dicts[] = {&secrets->numbers, &secrets->pieces, &secrets->words};
    for (size_t i = 0; i < COUNT_OF(dicts); i++)
        if (dict_count(dicts[i]) > 0)
            dict_clear(dicts[i]);
    secrets->text.count = 0;
}

void secrets_free(Secrets *secrets) {
    dict_free(&secrets->numbers);
    dict_free(&secrets->pieces);
    dict_free(&secrets->words);
    VECTOR_FREE(secrets->text);
}

/* The same whichever of the day and the month came first, and never a year. */
static int day_of(const Figure *date) {
    return -(100 * MIN(date->month, date->day) + MAX(date->month, date->day));
}

void secrets_add_figure(Secrets *secrets, const Figure *figure, Str symbols, bool named) {
    const int day = day_of(figure);
    if (figure->month > 0 && figure->day > 0)
        dict_add(&secrets->numbers, STR_OF(day));
    if (symbols.size >= SHORT_PIECE || (named && figure->kind == FIGURE_RUN && figure->digits > 0))
        dict_add(figure->digits > 0 ? &secrets->numbers : &secrets->words, symbols);
    if (figure->year > 0)
        dict_add(&secrets->numbers, STR_OF(figure->year));
    for (size_t size = SHORT_PIECE; size <= LONG_PIECE; size++)
        for (size_t start = 0; start + size <= symbols.size; start++)
            dict_add(&secrets->pieces, str_slice(symbols, start, start + size));
}

static Str pair_at(const Text *text, int token) {
    const Str first = text_key(text, token);
    const Str second = text_key(text, token + 1);
    return (Str){first.data, (size_t)(second.data - first.data) + second.size};
}

static bool is_wordlike(const Text *text, int token) {
    return unicode_class(utf8_next(text_key(text, token), &(size_t){0})) != CHARACTER_OTHER;
}

/* Short numbers and letters are left to the figures. */
void secrets_add_words(Secrets *secrets, const Signs *signs, Range tokens, int telling) {
    const Text *text = signs->text;
    for (int token = tokens.start; token < tokens.end; token++) {
        const Str key = text_key(text, token);
        if (!is_wordlike(text, token))
            continue;
        if (secrets->text.count < TEXT_LIMIT)
            buffer_printf(&secrets->text, "%.*s ", STR_ARGS(key));
        if (token >= tokens.start + telling)
            continue;
        const bool slight = key.size <= (signs_at(signs, token, SIGN_NUMERAL) ? 2 : 1) ||
                            signs_class_at(signs, token, WORD_MASK(WORD_CARDINAL));
        if (!slight && (tokens.end - tokens.start == 1 || !signs_at(signs, token, SIGNS_ORDINARY)))
            dict_add(&secrets->words, key);
        if (token + 1 < tokens.start + telling && is_wordlike(text, token + 1))
            dict_add(&secrets->words, pair_at(text, token));
    }
}

bool secrets_have_figure(const Secrets *secrets, const Figure *figure, Str symbols) {
    const int day = day_of(figure);
    if (dict_find(figure->digits > 0 ? &secrets->numbers : &secrets->words, symbols) != NONE)
        return figure->kind == FIGURE_RUN || symbols.size >= LONG_PIECE;
    if (figure->kind == FIGURE_DATE)
        return figure->month > 0 && figure->day + figure->year > 0 &&
               (figure->day == 0 || dict_find(&secrets->numbers, STR_OF(day)) != NONE) &&
               (figure->year == 0 || dict_find(&secrets->numbers, STR_OF(figure->year)) != NONE);
    const size_t size = symbols.size < LONG_PIECE ? SHORT_PIECE : LONG_PIECE;
    for (size_t start = 0; figure->verdict == VERDICT_OPEN && start + size <= symbols.size; start++)
        if (dict_find(&secrets->pieces, str_slice(symbols, start, start + size)) != NONE)
            return true;
    return false;
}

int secrets_match_words(const Secrets *secrets, const Text *text, int token) {
    if (token + 1 < text_length(text) && dict_find(&secrets->words, pair_at(text, token)) != NONE)
        return 2;
    return dict_find(&secrets->words, text_key(text, token)) != NONE;
}

/* Past the limit, the search would take quadratic time, so anything is taken for a fragment. */
bool secrets_have_fragment(const Secrets *secrets, Str folded) {
    return secrets->text.count >= TEXT_LIMIT ||
           (secrets->text.count > 0 &&
            memmem(secrets->text.items, secrets->text.count, folded.data, folded.size) != NULL);
}
