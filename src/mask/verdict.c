#include "mask/verdict.h"

enum {
    CUE_REACH = 6,     /* tokens */
    SHORT_DIGITS = 4,  /* are a secret unless something explains them */
    AMOUNT_DIGITS = 8, /* at most, without commas */
    SPELT_LETTERS = 4,
    CODE_SYMBOLS = 5,   /* as in the shortest postcodes */
    PREFIX_LETTERS = 4, /* of a reference */
    BRIEF_WORDS = 3,    /* a full name, say */
};

/* The nearest word that says what a figure is. */
typedef struct {
    uint32_t signs; /* SIGN_SECRET, SIGN_HOLDER, SIGN_BIRTH, SIGN_MEASURE or 0 */
    bool is_direct; /* nothing but "is" or the like lies between */
} FigureCue;

/* "The card expires", or "1111, expiring"; but not "my contract expires". */
static bool tells_expiry(const Signs *signs, int token) {
    const int before = token - 1 - signs_among(signs, token - 1, ",");
    return signs_among(signs, token, "expires|expiring") &&
           (token == 0 || signs_at(signs, before, SIGN_NUMERAL) ||
            signs_among(signs, before, "card|visa|mastercard|amex"));
}

static uint32_t cue_at(const Signs *signs, int token) {
    return signs_at(signs, token, SIGN_BIRTH) || tells_expiry(signs, token) ? SIGN_BIRTH
           : signs_at(signs, token, SIGN_SECRET)                            ? SIGN_SECRET
           : signs_at(signs, token, SIGN_GENERIC)
               ? (signs_at(signs, token - 1, SIGN_HOLDER | SIGN_SECRET) ? SIGN_SECRET : SIGN_HOLDER)
           : signs_at(signs, token, SIGN_HOLDER | SIGN_PHRASE) ? SIGN_HOLDER
                                                               : 0;
}

/* "The balance on your account is". */
static bool is_measured_holder(const Signs *signs, int token) {
    return signs_among(signs, token + 1, "is|was") && signs_at(signs, token - 1, SIGN_DETERMINER) &&
           signs_at(signs, token - 2, SIGN_PLACE) && signs_at(signs, token - 3, SIGN_MEASURE);
}

/* A word such as "owe" reaches only over ordinary words of its clause, and only one number or range. */
static FigureCue find_cue_before(const Signs *signs, const Figure *figure, const Figure *previous) {
    const int start = figure->tokens.start;
    if (previous != NULL && previous->verdict == VERDICT_EXPLAINED && previous->kind == FIGURE_RUN &&
        previous->tokens.end + 1 == start && signs_among(signs, start - 1, "and|or|to|not"))
        return (FigureCue){SIGN_MEASURE, false};
    bool direct = true;
    bool measurable =
        !signs_among(signs, start - 1, "to|from|into") || signs_among(signs, start - 2, "up|down|comes|came");
    for (int token = start - 1; token >= MAX(start - CUE_REACH, 0); token--) {
        const uint32_t cue = cue_at(signs, token);
        measurable &= previous == NULL || token >= previous->tokens.end;
        if (cue != 0)
            return (FigureCue){cue == SIGN_HOLDER && is_measured_holder(signs, token) ? SIGN_MEASURE : cue,
                               direct};
        if ((measurable && signs_at(signs, token, SIGN_MEASURE)) ||
            (direct && signs_at(signs, token, SIGN_LABEL)))
            return (FigureCue){SIGN_MEASURE, direct};
        direct &= signs_at(signs, token, SIGN_BE | SIGN_GAP | SIGN_SCRAP) ||
                  (token == start - 1 && signs_unknown(signs, token) &&
                   signs_key(signs, token).size <= PREFIX_LETTERS && figure->longest > 0);
        measurable &= !signs_unknown(signs, token) && !signs_at(signs, token, SIGN_STOP) &&
                      !signs_among(signs, token, "it|its|that|thats");
    }
    return (FigureCue){0};
}

/* Also "350 in savings", "the 4417 card", "pay it to 4417" and "4417 is my pin". */
static FigureCue find_cue(const Signs *signs, const Figure *figure, const Figure *previous) {
    const FigureCue before = find_cue_before(signs, figure, previous);
    int token = figure->tokens.end;
    if (signs_among(signs, token, "in") &&
        signs_at(signs, token + 1 + signs_at(signs, token + 1, SIGN_DETERMINER), SIGN_HOLDER) &&
        before.signs != SIGN_SECRET)
        return (FigureCue){SIGN_MEASURE, false};
    if (before.signs == 0 &&
        (signs_among(signs, token, "account|card") ||
         (signs_among(signs, figure->tokens.start - 1, "to|from|into") &&
          (signs->any & (SIGN_MEASURE | SIGN_HOLDER)) != 0 && figure->longest >= SHORT_DIGITS)))
        return (FigureCue){SIGN_HOLDER, false};
    while (token < figure->tokens.end + CUE_REACH / 2 && signs_at(signs, token, SIGN_BE))
        token++;
    if (before.is_direct || token == figure->tokens.end || !signs_at(signs, token, SIGN_DETERMINER))
        return before;
    for (const int end = token + CUE_REACH / 2; token++ < end && !signs_at(signs, token, SIGN_STOP);)
        if ((cue_at(signs, token) & (SIGN_SECRET | SIGN_BIRTH)) != 0)
            return (FigureCue){cue_at(signs, token), figure->digits >= CUED_DIGITS};
    return before;
}

static bool is_round(Str digits) {
    return digits.size > 2 && digits.data[0] != '0' &&
           (str_ends_with(digits, "00") || str_ends_with(digits, "50"));
}

/* 1,200, 84.125 or 1,200.50. */
static bool is_punctuated_amount(const Signs *signs, const Figure *figure) {
    const int end = figure->tokens.end;
    int token = figure->tokens.start + 1;
    if (figure->scattered || figure->letters > 0 || figure->groups < 2 || figure->longest == 0)
        return false;
    while (token < end && signs_among(signs, token, ",") && signs_key(signs, token - 1).size <= 3 &&
           signs_key(signs, token + 1).size == 3)
        token += 2;
    return token == end ||
           (token + 2 == end && signs_among(signs, token, ".") && signs_key(signs, token + 1).size <= 3);
}

static bool is_amount(const FigureScene *scene, const Figure *figure, Str symbols, FigureCue cue) {
    const Signs *signs = scene->signs;
    const int end = figure->tokens.end;
    const bool punctuated = is_punctuated_amount(signs, figure) && figure->digits <= AMOUNT_DIGITS + 3;
    if (!punctuated && (figure->scattered || figure->letters > 1 || figure->groups >= DICTATED_GROUPS ||
                        (figure->digits > AMOUNT_DIGITS && !figure->scaled)))
        return false;
    if (signs_class_at(signs, figure->tokens.start - 1, WORD_MASK(WORD_CURRENCY)))
        return true;
    if (cue.signs == SIGN_SECRET && cue.is_direct && figure->digits >= SHORT_DIGITS)
        return false;
    if (question_awaits(&scene->question, SIGN_SECRET) && scene->question.age == 0 && !figure->has_unit &&
        figure->longest >= SHORT_DIGITS && figure->groups == 1 && !is_round(symbols) &&
        !digits_are_year(symbols) && !signs_class_at(signs, end, WORD_MASK(WORD_CURRENCY)))
        return false;
    if (figure->has_unit ||
        signs_at(signs, end + (signs_attached(signs, end) && signs_among(signs, end, "-")), SIGN_UNIT))
        return signs_class_at(signs, end, WORD_MASK(WORD_CURRENCY))
                   ? !(signs_among(signs, end, "pound") && question_awaits(&scene->question, SIGN_SECRET))
                   : figure->digits < LONG_DIGITS || punctuated || is_round(symbols);
    const bool hedged = signs_among(signs, figure->tokens.start - 1, "about|around") &&
                        (!is_round(symbols) || signs_among(signs, figure->tokens.start - 2, "how|what"));
    if (question_awaits(&scene->question, SIGN_SECRET | SIGN_BIRTH) && (cue.signs != SIGN_MEASURE || hedged))
        return false;
    const bool measured =
        cue.signs == SIGN_MEASURE || (cue.signs == 0 && scene->question.signs == SIGN_QUANTITY);
    if (punctuated)
        return measured || figure->digits < LONG_DIGITS || is_round(symbols) ||
               (signs_among(signs, end - 2, ".") && figure->longest < LONG_DIGITS &&
                figure->digits <= AMOUNT_DIGITS);
    if (figure->digits >= LONG_DIGITS)
        return figure->groups == 1 && (measured || (figure->scaled && cue.signs == 0)) &&
               (figure->scaled || (str_ends_with(symbols, "000") && figure->digits < AMOUNT_DIGITS));
    return measured;
}

/* "250 checks". */
static bool counts_things(const Signs *signs, const Figure *figure, Str symbols) {
    const Str next = signs_key(signs, figure->tokens.end);
    return (figure->digits < SHORT_DIGITS || is_round(symbols)) && figure->letters == 0 && next.size > 3 &&
           str_ends_with(next, "s") &&
           !signs_at(signs, figure->tokens.end, SIGN_LINK | SIGN_BE | SIGN_DETERMINER);
}

/* "The old one", "one of those". */
static bool is_pronoun(const Signs *signs, const Figure *figure) {
    const int before = figure->tokens.start - 1;
    return figure->tokens.end == before + 2 && signs_among(signs, before + 1, "one") &&
           (signs_at(signs, before, SIGN_DETERMINER | SIGN_COMMON | SIGN_QUANTITY) ||
            signs_among(signs, before, "that|which") || signs_among(signs, before + 2, "of"));
}

/* Many logs lack the question, and people answer it with a number and perhaps their name. */
static bool is_brief_answer(const FigureScene *scene, const Figure *figure) {
    const Signs *signs = scene->signs;
    return scene->unknown_words <= BRIEF_WORDS + (figure->scraps > 0) &&
           (scene->in_call || scene->other_words == 0) &&
           !signs_at(signs, figure->loose.start - 1, SIGN_PLACE) &&
           !signs_among(signs, figure->loose.start - 1, "the") &&
           (!signs_at(signs, figure->loose.end, SIGN_WORD) || signs_among(signs, figure->loose.end, "and"));
}

static bool is_code(const FigureScene *scene, const Figure *figure, FigureCue cue) {
    const int letters = figure->letters + figure->scraps;
    const int size = figure->digits + letters;
    const bool wanted =
        (cue.is_direct && cue.signs != SIGN_MEASURE) ||
        question_awaits(&scene->question, SIGN_SECRET | SIGN_HOLDER | SIGN_SPELL | SIGN_EMAIL);
    if (letters == 0 || !scene->is_speech)
        return false;
    if (figure->digits == 0)
        return figure->letters >= SPELT_LETTERS - wanted &&
               figure->tokens.end - figure->tokens.start >= SPELT_LETTERS - 1;
    if (wanted)
        return size >= CUED_DIGITS && (figure->letters > 0 || figure->longest > 0);
    const bool spelt = figure->letters >= 2 && figure->tokens.end - figure->tokens.start > 1;
    return size >= CODE_SYMBOLS && cue.signs != SIGN_MEASURE &&
           (spelt || (figure->longest > 0 && is_brief_answer(scene, figure)));
}

static bool is_cued(const Figure *figure, FigureCue cue, bool looks_ordinary) {
    if (cue.signs == SIGN_BIRTH)
        return figure->digits >= 2;
    if (cue.signs == SIGN_SECRET)
        return cue.is_direct ? figure->digits >= 2 : figure->digits >= CUED_DIGITS;
    return cue.signs == SIGN_HOLDER && figure->digits >= CUED_DIGITS &&
           (!looks_ordinary || (cue.is_direct && figure->digits >= SHORT_DIGITS));
}

/* "From 1200" after "which account?", and a second try such as "then maybe 1500". */
static bool is_round_answer(const FigureScene *scene, const Figure *figure) {
    const Signs *signs = scene->signs;
    const int before = figure->tokens.start - 1;
    if (signs_among(signs, before, "to|from|into"))
        return question_awaits(&scene->question, SIGN_HOLDER) && scene->question.age == 0 &&
               scene->unknown_words == 0;
    return question_asks(&scene->question, SIGN_SECRET) && scene->other_words <= 2 &&
           !signs_at(signs, figure->tokens.end, SIGN_WORD) &&
           !signs_at(signs, before, SIGN_ASK | SIGN_PLACE) && !signs_among(signs, before, "send|want");
}

static bool is_answer(const FigureScene *scene, const Figure *figure, bool looks_ordinary, bool placed) {
    const Question *question = &scene->question;
    const bool awaited = question_awaits(question, SIGN_SECRET | SIGN_BIRTH);
    if (awaited && figure->digits >= CUED_DIGITS)
        return !(placed && looks_ordinary) || question_asks(question, SIGN_BIRTH);
    if (awaited && figure->digits > 0) /* but not "that one" */
        return scene->other_words == 0 || (question->age == 0 && scene->other_words <= 2 * BRIEF_WORDS &&
                                           (figure->longest > 0 || figure->digits + figure->letters > 1));
    if (figure->longest >= SHORT_DIGITS && is_round_answer(scene, figure))
        return true;
    return figure->digits >= CUED_DIGITS && !looks_ordinary &&
           (question_asks(question, SIGN_SECRET | SIGN_HOLDER) || (scene->signs->any & SIGN_SECRET) != 0);
}

static bool is_unexplained(const FigureScene *scene, const Figure *figure, Str symbols, bool placed) {
    const bool follows_name = scene->in_call && scene->other_words == scene->unknown_words &&
                              figure->longest >= SHORT_DIGITS && is_brief_answer(scene, figure);
    if (figure->digits >= SHORT_DIGITS && (scene->other_words == 0 || follows_name))
        return true;
    const bool very_round =
        figure->digits < SHORT_DIGITS || str_ends_with(symbols, "000") || str_ends_with(symbols, "500");
    if (placed || figure->scaled || (is_round(symbols) && very_round) || figure->digits < CUED_DIGITS)
        return false;
    if (figure->longest >= SHORT_DIGITS && !digits_are_year(symbols) && !is_round(symbols))
        return true;
    return figure->groups != 2 && is_brief_answer(scene, figure);
}

/* A digest or a random id: hexadecimal after any prefix, with letters all through it. */
static bool is_opaque(const Figure *figure, Str symbols) {
    enum { PREFIX = 4, LEAST_SIZE = 24, LEAST_CHANGES = 5 };
    int changes = 0;
    if (symbols.size < LEAST_SIZE || figure->groups > 1)
        return false;
    for (size_t i = PREFIX; i < symbols.size; i++) {
        if (symbols.data[i] > 'f')
            return false;
        changes += ascii_is_digit(symbols.data[i]) != ascii_is_digit(symbols.data[i - 1]);
    }
    return changes >= LEAST_CHANGES;
}

static FigureVerdict judge_run(const FigureScene *scene, const Figure *figure, Str symbols, FigureCue cue) {
    const Signs *signs = scene->signs;
    if ((figure->digits > 0 && is_amount(scene, figure, symbols, cue)) ||
        (!scene->is_speech && is_opaque(figure, symbols)))
        return VERDICT_EXPLAINED;
    if (figure->digits >= LONG_DIGITS || figure->groups >= DICTATED_GROUPS || is_code(scene, figure, cue))
        return VERDICT_SECRET;
    if (cue.signs == SIGN_MEASURE
            ? figure->longest < SHORT_DIGITS && figure->groups < CUED_DIGITS
            : !(cue.signs == SIGN_SECRET && cue.is_direct) && counts_things(signs, figure, symbols))
        return VERDICT_EXPLAINED;
    if (is_pronoun(signs, figure))
        return VERDICT_EXPLAINED;
    const bool placed = signs_at(signs, figure->tokens.start - 1, SIGN_PLACE);
    const bool looks_ordinary = figure->scaled || is_round(symbols) || (placed && digits_are_year(symbols));
    const bool secret = is_cued(figure, cue, looks_ordinary) ||
                        (scene->is_speech && (is_answer(scene, figure, looks_ordinary, placed) ||
                                              is_unexplained(scene, figure, symbols, placed)));
    return secret ? VERDICT_SECRET : VERDICT_OPEN;
}

/* A whole date of the last century is seldom anything but a birth's, nor is one that is given by itself when
 * nobody asked when. */
static bool is_secret_date(const FigureScene *scene, const Figure *date, FigureCue cue) {
    const Question *question = &scene->question;
    const int before = date->tokens.start - 1;
    const bool lost_its_day = date->day == 0 && before >= 0 && scene->other_words <= 2 &&
                              (signs_among(scene->signs, before, "of") ||
                               (scene->other_words == 1 && signs_unknown(scene->signs, before)));
    const bool alone = scene->other_words == 0 || lost_its_day;
    const bool whole = date->year > 0 && (date->day > 0 || alone);
    if (cue.signs == SIGN_BIRTH || (cue.signs == SIGN_SECRET && cue.is_direct && date->digits > 0))
        return true;
    if (!scene->is_speech)
        return false;
    if (question_awaits(question, SIGN_BIRTH) ||
        (question_asks(question, SIGN_BIRTH) && question->age <= 1 && date->year > 0) ||
        (question_awaits(question, SIGN_SECRET) && date->longest > 0 && scene->other_words == 0))
        return true;
    return whole && (date->year < 2000 || (scene->signs->any & SIGN_BIRTH) != 0 ||
                     (scene->in_call && alone && !question_asks(question, SIGN_QUANTITY)));
}

FigureVerdict figure_judge(const FigureScene *scene, const Figure *figure, Str symbols,
                           const Figure *previous) {
    const FigureCue cue = find_cue(scene->signs, figure, previous);
    if (figure->kind == FIGURE_RUN)
        return judge_run(scene, figure, symbols, cue);

    /* Recognisers write "eleven twenty" as 11:20, whatever it was. */
    const bool secret =
        figure->kind == FIGURE_DATE
            ? is_secret_date(scene, figure, cue)
            : (cue.signs == SIGN_SECRET && cue.is_direct) ||
                  (question_awaits(&scene->question, SIGN_SECRET | SIGN_BIRTH) && scene->other_words == 0);
    return secret ? VERDICT_SECRET : VERDICT_EXPLAINED;
}
