#include "mask/sensitive.h"

#include "mask/addresses.h"
#include "mask/dictation.h"

enum {
    LINK_TOKENS = 8,   /* between the pieces of a number */
    NEAR_TOKENS = 4,   /* between a number and its correction */
    BESIDE_TOKENS = 3, /* between the parts of one that was misheard */
    SHORT_TURN_WORDS = 4,
    PAUSE_TURNS = 2, /* of "okay" and "go on" between pieces */
};

void sensitive_hide(Sensitive *sensitive, Range points) {
    if (points.end > points.start)
        memset(sensitive->hidden.items + points.start, true, (size_t)(points.end - points.start));
}

static Range points_of(const Text *text, Range tokens, int base) {
    const Range points = text_origin_of_tokens(text, tokens);
    return (Range){base + points.start, base + points.end};
}

static Str symbols_of(const Sensitive *sensitive, const Figure *figure) {
    return figure_symbols(&sensitive->figures, figure);
}

void sensitive_start(Sensitive *sensitive, bool in_call) {
    sensitive->hidden.count = sensitive->figures.list.count = sensitive->figures.symbols.count = 0;
    secrets_clear(&sensitive->secrets);
    sensitive->question = (Question){0};
    sensitive->in_call = in_call;
    sensitive->pause = NONE;
}

static Range begin_text(Sensitive *sensitive, SensitiveText text) {
    const Range place = {(int)sensitive->hidden.count, (int)sensitive->hidden.count + text.length};
    VECTOR_RESIZE(sensitive->hidden, place.end + 1);
    memset(sensitive->hidden.items + place.start, false, (size_t)text.length);
    sensitive->hidden.count--;
    signs_set(&sensitive->signs, text.text);
    for (size_t i = 0; i < text.named_count; i++)
        sensitive_hide(sensitive,
                       (Range){place.start + text.named[i].start, place.start + text.named[i].end});
    return place;
}

/* Each stretch of tokens that the user's slots and rules touch. */
static void learn_named(Sensitive *sensitive, int base) {
    const Text *text = sensitive->signs.text;
    for (int start = 0, end = 0; start < text_length(text); start = ++end) {
        while (end < text_length(text) &&
               sensitive_hides_any(sensitive, points_of(text, (Range){end, end + 1}, base)))
            end++;
        secrets_add_words(&sensitive->secrets, &sensitive->signs, (Range){start, end}, end - start);
    }
}

static bool is_slight(const Signs *signs, int token) {
    return !signs_at(signs, token, SIGN_WORD) || signs_at(signs, token, SIGN_LINK | SIGN_GAP | SIGN_BE);
}

/* The tokens of "hold on" or "let me see"; or 0. */
static int count_stalling(const Signs *signs, int token) {
    if (signs_among(signs, token, "hold|hang") && signs_among(signs, token + 1, "on"))
        return 2;
    return signs_among(signs, token, "let") && signs_among(signs, token + 1, "me|'s") &&
                   signs_among(signs, token + 2, "see|check|look|think")
               ? 3
               : 0;
}

static bool only_links(const Signs *signs, int start, int end) {
    for (int token = start; token < end; token += MAX(count_stalling(signs, token), 1))
        if (token >= start + LINK_TOKENS || (!is_slight(signs, token) && count_stalling(signs, token) == 0))
            return false;
    return true;
}

static FigureScene describe(const Sensitive *sensitive, size_t first, bool is_speech) {
    const Signs *signs = &sensitive->signs;
    const Figures *figures = &sensitive->figures;
    FigureScene scene = {
        signs, is_speech ? sensitive->question : (Question){0}, is_speech, sensitive->in_call, 0, 0};
    for (int token = 0; token < signs_length(signs); token++)
        if (first < figures->list.count && figures->list.items[first].tokens.start == token) {
            token = figures->list.items[first++].tokens.end - 1;
        } else {
            scene.unknown_words += signs_unknown(signs, token);
            scene.other_words += !is_slight(signs, token);
        }
    return scene;
}

static Range widen(const FigureScene *scene, const Figure *figure) {
    const Signs *signs = scene->signs;
    Range tokens = scene->is_speech ? figure->loose : figure->tokens;
    tokens.start -= figure->kind == FIGURE_RUN &&
                    ((signs_attached(signs, tokens.start) && signs_among(signs, tokens.start - 1, "(|+")) ||
                     signs_class_at(signs, tokens.start - 1, WORD_MASK(WORD_OH)));
    return tokens;
}

/* Returns its last token, or NONE. */
static int hide_dictation(Sensitive *sensitive, const FigureScene *scene, size_t first, int base) {
    Figures *figures = &sensitive->figures;
    const Range tokens = dictation_find(scene, figures->list.items + first, figures->list.count - first);
    if (tokens.end == 0)
        return NONE;
    sensitive_hide(sensitive, points_of(scene->signs->text, tokens, base));
    for (size_t i = first; i < figures->list.count; i++)
        figures->list.items[i].verdict = VERDICT_SECRET;
    return tokens.end - 1;
}

/* Appends the text's figures. Returns the last token of a secret one, or NONE. */
static int judge_figures(Sensitive *sensitive, int base, bool is_speech, bool has_named) {
    const Signs *signs = &sensitive->signs;
    Figures *figures = &sensitive->figures;
    const size_t first = figures->list.count;
    figures_find(figures, &sensitive->signs);
    if (first == figures->list.count)
        return NONE;
    const FigureScene scene = describe(sensitive, first, is_speech);
    int last_secret = NONE;
    const Figure *previous = NULL;
    for (size_t i = first; i < figures->list.count; previous = &figures->list.items[i++]) {
        Figure *figure = &figures->list.items[i];
        const int gap = i > first ? figure[-1].tokens.end : 0;
        figure->verdict = figure_judge(&scene, figure, symbols_of(sensitive, figure), previous);
        figure->points = points_of(signs->text, widen(&scene, figure), base);
        figure->continues = is_speech && (i > first || sensitive->pause != NONE) &&
                            only_links(signs, gap, figure->tokens.start) &&
                            (figure->digits > 0 || figure[-1].letters > 0);
        figure->is_near = is_speech && i > first && figure->tokens.start - gap <= NEAR_TOKENS;
        figure->is_beside = figure->is_near && figure->tokens.start - gap <= BESIDE_TOKENS &&
                            scene.other_words <= BESIDE_TOKENS &&
                            !signs_at(signs, figure->tokens.start - 1, SIGN_STOP | SIGN_MEASURE) &&
                            figure[-1].longest > 0 && figure->longest > 0 &&
                            !signs_among(signs, figure->tokens.start - 1, "at|on|by");
        figure->is_unasked =
            scene.in_call && scene.question.signs == 0 && scene.other_words <= SHORT_TURN_WORDS;
        figure->is_alone = is_speech && scene.in_call &&
                           scene.other_words <= signs_among(signs, figure->tokens.start - 1, "the") &&
                           !question_asks(&scene.question, SIGN_QUANTITY);
        if (has_named && sensitive_hides_any(sensitive, points_of(signs->text, figure->tokens, base)))
            secrets_add_figure(&sensitive->secrets, figure, symbols_of(sensitive, figure), true);
        last_secret = figure->verdict == VERDICT_SECRET ? figure->tokens.end - 1 : last_secret;
    }
    const int last_dictated = hide_dictation(sensitive, &scene, first, base);
    return MAX(last_secret, last_dictated);
}

/* Returns the last token of one, or NONE. */
static int hide_words(Sensitive *sensitive, int base, const Question *question, bool learns) {
    const Signs *signs = &sensitive->signs;
    const bool expected = question_asks(question, SIGN_EMAIL) || (signs->any & SIGN_EMAIL) != 0;
    int last = NONE;
    for (MailAddress address = {0}; address_find_next(signs, expected, &address);
         last = address.tokens.end - 1) {
        sensitive_hide(sensitive, points_of(signs->text, address.tokens, base));
        if (learns)
            secrets_add_words(&sensitive->secrets, signs, address.tokens,
                              address.mailbox_end - address.tokens.start);
    }
    for (Range phrase = {0};
         phrase = question_find_phrase(question, signs, phrase.end), phrase.end > phrase.start;) {
        sensitive_hide(sensitive, points_of(signs->text, phrase, base));
        if (learns)
            secrets_add_words(&sensitive->secrets, signs, phrase, phrase.end - phrase.start);
        last = MAX(last, phrase.end - 1);
    }
    return last;
}

/* A number may go on after a turn that ends with it, and after one that only prompts for more. */
static void note_pause(Sensitive *sensitive, size_t first) {
    const Signs *signs = &sensitive->signs;
    if (first < sensitive->figures.list.count) {
        const int end = VECTOR_LAST(sensitive->figures.list).tokens.end;
        sensitive->pause = only_links(signs, end, signs_length(signs)) ? 0 : NONE;
    } else if (sensitive->pause != NONE) {
        const bool prompts = describe(sensitive, first, true).unknown_words == 0 &&
                             (signs->any & (SIGN_QUANTITY | SIGN_MEASURE | SIGN_LABEL)) == 0;
        sensitive->pause = prompts && sensitive->pause < PAUSE_TURNS ? sensitive->pause + 1 : NONE;
    }
}

Range sensitive_hear(Sensitive *sensitive, SensitiveText turn) {
    const size_t first = sensitive->figures.list.count;
    const Range place = begin_text(sensitive, turn);
    if (turn.named_count > 0)
        learn_named(sensitive, place.start);
    const int last_figure = judge_figures(sensitive, place.start, true, turn.named_count > 0);
    const int last_word = hide_words(sensitive, place.start, &sensitive->question, true);
    if (sensitive->in_call) {
        note_pause(sensitive, first);
        question_advance(&sensitive->question, &sensitive->signs, MAX(last_figure, last_word));
    }
    return place;
}

static bool is_piece(const Figure *figure) {
    return figure->verdict == VERDICT_SECRET ||
           (figure->verdict == VERDICT_OPEN && figure->kind == FIGURE_RUN);
}

/* Pieces that continue one another are one number. */
static void join_pieces(Sensitive *sensitive) {
    Figure *list = sensitive->figures.list.items;
    for (size_t start = 0, end = 0; start < sensitive->figures.list.count;
         start = end = MAX(end, start + 1)) {
        Figure whole = {.symbols = list[start].symbols};
        for (; end < sensitive->figures.list.count && is_piece(&list[end]) &&
               (end == start || list[end].continues);
             end++) {
            whole.digits += list[end].digits;
            whole.groups += list[end].groups;
            whole.letters += list[end].letters;
            whole.symbols.end = list[end].symbols.end;
            whole.verdict = list[end].verdict == VERDICT_SECRET ? VERDICT_SECRET : whole.verdict;
        }
        if (end - start < 2 || (whole.verdict != VERDICT_SECRET && whole.digits < LONG_DIGITS &&
                                whole.groups < DICTATED_GROUPS && whole.letters + whole.digits < LONG_DIGITS))
            continue;
        for (size_t i = start; i < end; i++)
            list[i].verdict = VERDICT_SECRET;
        secrets_add_figure(&sensitive->secrets, &whole, symbols_of(sensitive, &whole), false);
    }
}

/* "4417, or maybe 471"; and dates that were misheard, as "6:40 1962" and "27 or 7 2006". */
static void spread(const Sensitive *sensitive, const Figure *from, Figure *to) {
    if (from->verdict != VERDICT_SECRET || to->scaled || str_ends_with(symbols_of(sensitive, to), "000"))
        return;
    if (MAX(from, to)->is_beside && (to->verdict == VERDICT_OPEN || to->kind != FIGURE_RUN))
        to->verdict = VERDICT_SECRET;
    if (to->verdict == VERDICT_OPEN && to->digits + to->letters >= CUED_DIGITS &&
        !str_ends_with(symbols_of(sensitive, to), "00"))
        to->verdict = VERDICT_SECRET;
}

static bool is_birth(const Figure *figure) {
    return figure->kind == FIGURE_DATE && figure->verdict == VERDICT_SECRET &&
           (figure->is_alone || figure->is_unasked);
}

/* Where a date of birth has been given, a bare date is another try at it. If nobody asked for it, the log
 * lacks the questions of a check of identity, and the short turns before it are its other answers. */
static void take_other_answers(Figure *list, size_t count) {
    bool has_birth = false;
    size_t check_end = 0;
    for (size_t i = 0; i < count; i++) {
        has_birth |= is_birth(&list[i]);
        check_end = is_birth(&list[i]) && list[i].is_unasked ? i : check_end;
    }
    for (size_t i = 0; has_birth && i < count; i++) {
        const bool is_date = list[i].kind == FIGURE_DATE;
        const bool in_check = i < check_end && list[i].is_unasked && list[i].longest > 0;
        if ((is_date && list[i].is_alone) || (in_check && (is_date || list[i].verdict == VERDICT_OPEN)))
            list[i].verdict = VERDICT_SECRET;
    }
}

void sensitive_settle(Sensitive *sensitive) {
    Figure *list = sensitive->figures.list.items;
    const size_t count = sensitive->figures.list.count;
    join_pieces(sensitive);
    take_other_answers(list, count);
    for (size_t i = 1; i < count; i++)
        if (list[i].is_near)
            spread(sensitive, &list[i - 1], &list[i]);
    for (size_t i = count; i-- > 1;)
        if (list[i].is_near)
            spread(sensitive, &list[i], &list[i - 1]);
    for (size_t i = 0; i < count; i++)
        if (list[i].verdict == VERDICT_SECRET) {
            sensitive_hide(sensitive, list[i].points);
            secrets_add_figure(&sensitive->secrets, &list[i], symbols_of(sensitive, &list[i]), false);
        }
    sensitive->spoken = sensitive->hidden.count;
    sensitive->hides_speech = sensitive_hides_any(sensitive, (Range){0, (int)sensitive->spoken});
}

void sensitive_echo_figures(Sensitive *sensitive) {
    for (size_t i = 0; i < sensitive->figures.list.count && secrets_count(&sensitive->secrets) > 0; i++) {
        const Figure *figure = &sensitive->figures.list.items[i];
        if (figure->verdict != VERDICT_SECRET &&
            secrets_have_figure(&sensitive->secrets, figure, symbols_of(sensitive, figure)))
            sensitive_hide(sensitive, figure->points);
    }
}

void sensitive_echo_words(Sensitive *sensitive, const Text *text, Range place) {
    for (int token = 0; token < text_length(text) && dict_count(&sensitive->secrets.words) > 0; token++) {
        const int count = secrets_match_words(&sensitive->secrets, text, token);
        if (count > 0)
            sensitive_hide(sensitive, points_of(text, (Range){token, token + count}, place.start));
    }
}

/* Another hearing of a turn, or one of its words, need not spell a secret as the turn did. */
static void hide_retelling(Sensitive *sensitive, int base, bool is_one_word) {
    const uint32_t numbers = WORD_MASK(WORD_CARDINAL) | WORD_MASK(WORD_ORDINAL) | WORD_MASK(WORD_OH) |
                             WORD_MASK(WORD_REPEAT) | WORD_MASK(WORD_SCALE) | WORD_MASK(WORD_MONTH);
    const Signs *signs = &sensitive->signs;
    for (int token = 0; token < signs_length(signs); token++)
        if (signs_at(signs, token, SIGN_NUMERAL | SIGN_LETTER | SIGN_SCRAP) ||
            signs_class_at(signs, token, numbers) ||
            (is_one_word && secrets_have_fragment(&sensitive->secrets, signs_key(signs, token))))
            sensitive_hide(sensitive, points_of(signs->text, (Range){token, token + 1}, base));
}

/* In a column, a number of one or two digits is more likely a channel than an echo, and a date is the call's.
 */
static bool scan_figures(Sensitive *sensitive, size_t first, ScanPlace place, uint32_t key) {
    bool echoed = false;
    for (size_t i = first; i < sensitive->figures.list.count; i++) {
        const Figure *figure = &sensitive->figures.list.items[i];
        const Str symbols = symbols_of(sensitive, figure);
        const bool telling = symbols.size >= CUED_DIGITS || figure->month > 0;
        const bool echo = place != SCAN_KEY && telling &&
                          secrets_have_figure(&sensitive->secrets, figure, symbols) &&
                          (figure->verdict != VERDICT_OPEN || symbols.size > CUED_DIGITS ||
                           dict_find(&sensitive->secrets.numbers, symbols) != NONE);
        if (figure->verdict == VERDICT_SECRET || echo || (key != 0 && telling))
            sensitive_hide(sensitive, figure->points);
        if (key != 0 && telling)
            secrets_add_figure(&sensitive->secrets, figure, symbols, false);
        echoed |= echo;
    }
    return echoed;
}

Range sensitive_scan(Sensitive *sensitive, SensitiveText string, ScanPlace place, uint32_t key) {
    Figures *figures = &sensitive->figures;
    const size_t first = figures->list.count;
    const size_t symbols = figures->symbols.count;
    sensitive->hidden.count = sensitive->spoken;
    const Range points = begin_text(sensitive, string);
    if ((key & SIGN_PHRASE) != 0)
        sensitive_hide(sensitive, points);
    if (place != SCAN_KEY && sensitive_hides_any(sensitive, points))
        learn_named(sensitive, points.start);
    judge_figures(sensitive, points.start, false, false);
    const bool echoed = scan_figures(sensitive, first, place, key);
    hide_words(sensitive, points.start, &(Question){0}, false);
    if (place != SCAN_KEY)
        sensitive_echo_words(sensitive, string.text, points);
    const bool is_one_word = str_count(buffer_str(&string.text->normal), ' ') == 0;
    if (sensitive->hides_speech &&
        (is_one_word ? place == SCAN_ITEM
                     : echoed || (place == SCAN_ITEM && sensitive_hides_any(sensitive, points))))
        hide_retelling(sensitive, points.start, is_one_word);
    figures->list.count = first;
    figures->symbols.count = symbols;
    return points;
}

uint32_t sensitive_read_key(Sensitive *sensitive, const Text *words) {
    const Signs *signs = &sensitive->signs;
    signs_set(&sensitive->signs, words);
    int last = signs_length(signs) - 1;
    if (signs_among(signs, last, "number|num|nbr|no") && signs_among(signs, last - 1, "account|acct|card"))
        return SIGN_SECRET;
    last -= !signs_at(signs, last, SIGN_SECRET) &&
            (signs_at(signs, last, SIGN_GENERIC) || signs_among(signs, last, "date|name"));
    return last >= 0 ? signs->list.items[last] & (SIGN_SECRET | SIGN_BIRTH | SIGN_PHRASE) : 0;
}

void sensitive_free(Sensitive *sensitive) {
    VECTOR_FREE(sensitive->hidden);
    secrets_free(&sensitive->secrets);
    signs_free(&sensitive->signs);
    figures_free(&sensitive->figures);
}
