#include "mask/dictation.h"

enum { MOST_TOKENS = 14, MOST_WORDS = 2, FEWEST_SYMBOLS = 4 }; /* a seat, such as 22 b, has fewer */

typedef struct {
    Range tokens;
    int digits, letters; /* that are plainly so */
    int likely;          /* symbols that may have been written as words */
    int words;           /* that may not */
    int inner_words;     /* of those, between the plain symbols */
    int first_words;     /* and before them */
    bool is_explained;
    bool is_open; /* it has a numeral that is not yet a secret */
} Dictation;

static bool sounds_like_symbol(const Signs *signs, int token) {
    return signs_key(signs, token).size <= 2 || signs_at(signs, token, SIGN_HOMOPHONE | SIGN_SCRAP) ||
           signs_among(signs, token,
                       "free|tree|fall|full|hate|and|any|are|bee|cue|day|eye|gee|hey|jay|kay|key|owe|pay|pee|"
                       "queue|said|sea|see|she|tea|tee|view|why|you");
}

/* "DP" and "kft" are letters, where "men" may be a word. */
static bool is_letters(const Signs *signs, int token) {
    const Str key = signs_key(signs, token);
    bool has_vowel = false;
    for (size_t i = 0; i < key.size; i++)
        has_vowel |= strchr("aeiou", key.data[i]) != NULL;
    return signs_at(signs, token, SIGN_SCRAP) && (key.size == 2 || !has_vowel);
}

static void take_tokens(Dictation *dictation, Range tokens, int digits, int letters) {
    if (dictation->tokens.end == 0) {
        dictation->tokens.start = tokens.start;
        dictation->first_words = dictation->words;
    }
    dictation->inner_words = dictation->words - dictation->first_words;
    dictation->tokens.end = tokens.end;
    dictation->digits += digits;
    dictation->letters += letters;
}

static void take_word(Dictation *dictation, const Signs *signs, int token) {
    const int size = (int)signs_key(signs, token).size;
    if (is_letters(signs, token))
        take_tokens(dictation, (Range){token, token + 1}, 0, size);
    else if (sounds_like_symbol(signs, token))
        dictation->likely++;
    else
        dictation->words += !signs_at(signs, token, SIGN_LINK | SIGN_GAP | SIGN_BE);
    dictation->is_explained |=
        signs_at(signs, token, SIGN_LABEL | SIGN_QUANTITY) && !sounds_like_symbol(signs, token);
}

static void take_figure(Dictation *dictation, const Signs *signs, const Figure *figure) {
    const bool is_plain = figure->letters == 0 && figure->groups == 1;
    dictation->is_explained |=
        figure->kind != FIGURE_RUN || figure->scaled || figure->longest > CUED_DIGITS ||
        signs_class_at(signs, figure->tokens.start - 1, WORD_MASK(WORD_CURRENCY)) ||
        (is_plain && (figure->has_unit || signs_at(signs, figure->tokens.end, SIGN_UNIT) ||
                      (figure->verdict == VERDICT_EXPLAINED && figure->digits > 1)));
    dictation->is_open |= figure->verdict != VERDICT_SECRET && (figure->longest > 0 || figure->digits > 1);
    take_tokens(dictation, figure->tokens, figure->digits, figure->letters);
}

Range dictation_find(const FigureScene *scene, const Figure *figures, size_t count) {
    const Signs *signs = scene->signs;
    Dictation dictation = {0};
    if (!scene->in_call || !scene->is_speech || signs_length(signs) > MOST_TOKENS ||
        scene->question.signs == SIGN_QUANTITY)
        return (Range){0};
    const Figure *next = figures;
    for (int token = 0; token < signs_length(signs); token++)
        if (next < figures + count && next->tokens.start == token) {
            take_figure(&dictation, signs, next);
            token = next++->tokens.end - 1;
        } else if (signs_at(signs, token, SIGN_WORD)) {
            take_word(&dictation, signs, token);
        }
    const int plain = dictation.digits + dictation.letters;
    const bool is_code = dictation.is_open && !dictation.is_explained && dictation.letters > 0 &&
                         dictation.words <= MOST_WORDS && dictation.inner_words <= 1 &&
                         plain >= 2 + dictation.words &&
                         plain + dictation.likely >= FEWEST_SYMBOLS + (plain == 2);
    return is_code ? dictation.tokens : (Range){0};
}
