#include "mask/figures.h"

#include "values/moment.h"
#include "values/number.h"

enum { GAP_LIMIT = 4 }; /* tokens between two groups */

static const uint32_t GROUP_STARTS = WORD_MASK(WORD_CARDINAL) | WORD_MASK(WORD_ORDINAL) | WORD_MASK(WORD_OH) |
                                     WORD_MASK(WORD_REPEAT) | WORD_MASK(WORD_SCALE);

/* One numeral, or what the number grammar takes in one breath. */
typedef struct {
    int end; /* the token after it, or its own token if there is none */
    int digits, letters;
    bool written, scaled, ordinal, has_unit;
} FigureGroup;

static FigureGroup take_numeral(const Signs *signs, int token, Buffer *symbols) {
    const Str key = signs_key(signs, token);
    FigureGroup group = {.end = token + 1, .written = true};
    size_t leading = 0;
    while (leading < key.size && ascii_is_digit(key.data[leading]))
        leading++;
    const Str suffix = str_after(key, leading);
    if (leading > 0 && suffix.size > 0) {
        group.ordinal = leading <= 2 && (str_is(suffix, "st") || str_is(suffix, "nd") ||
                                         str_is(suffix, "rd") || str_is(suffix, "th"));
        group.has_unit = (signs_of_word(signs, suffix) & SIGN_UNIT) != 0 ||
                         (str_is(suffix, "s") && key.data[leading - 1] == '0');
    }
    for (size_t position = 0; position < (group.ordinal || group.has_unit ? leading : key.size);) {
        const int32_t code = utf8_next(key, &position);
        const bool digit = unicode_is_digit(code);
        const bool letter = code < 0x80 && ascii_is_letter((char)code);
        if (digit || letter)
            buffer_push(symbols, (char)(code < 0x80 ? code : 'A' + code % 16));
        group.digits += digit;
        group.letters += letter;
    }
    return group;
}

/* Appends its symbols. */
static FigureGroup take_group(const Signs *signs, int token, Buffer *symbols) {
    if (signs_at(signs, token, SIGN_NUMERAL))
        return take_numeral(signs, token, symbols);
    if (!signs_class_at(signs, token, GROUP_STARTS) &&
        !signs_class_at(signs, token + 1, WORD_MASK(WORD_SCALE)))
        return (FigureGroup){.end = token};
    PhraseCursor cursor = words_cursor(&signs->words, token, HEAR_VERBATIM);
    NumberGroup spoken;
    if (!number_take_group(&cursor, symbols, &spoken))
        return (FigureGroup){.end = token};
    return (FigureGroup){.end = (int)(cursor.at - signs->words.list.items),
                         .digits = (int)spoken.size,
                         .scaled = spoken.zeros > 0,
                         .ordinal = cursor.ordinal};
}

static FigureGroup peek_group(const Signs *signs, int token, Buffer *symbols) {
    const size_t count = symbols->count;
    const FigureGroup group = take_group(signs, token, symbols);
    symbols->count = count;
    return group;
}

static void add_group(Figure *figure, FigureGroup group) {
    figure->tokens.end = group.end;
    figure->groups += group.digits > 0;
    figure->digits += group.digits;
    figure->letters += group.letters;
    figure->longest = MAX(figure->longest, group.written ? group.digits : 0);
    figure->scaled |= group.scaled;
    figure->has_unit = group.has_unit;
}

static bool is_numeral(const Signs *signs, int token, size_t fewest, size_t most) {
    const Str key = signs_key(signs, token);
    return key.size >= fewest && key.size <= most && ascii_is_digit(key.data[0]);
}

static bool is_tight_colon(const Signs *signs, int token) {
    return signs_attached(signs, token) && signs_attached(signs, token + 1) && signs_among(signs, token, ":");
}

/* The token after 9:30, 9:30pm or 09:30:15; or `token`. */
static int find_clock_end(const Signs *signs, int token) {
    int end = token + 1;
    if (!is_numeral(signs, token, 1, 2) || is_tight_colon(signs, token - 1))
        return token;
    for (; end < token + 5 && is_tight_colon(signs, end); end += 2) {
        const Str key = signs_key(signs, end + 1);
        if (!is_numeral(signs, end + 1, 2, 4) || (key.size > 2 && ascii_is_digit(key.data[2])))
            return token;
    }
    return end > token + 1 && !is_tight_colon(signs, end) ? end : token;
}

static bool is_meridiem(const Signs *signs, int token) {
    return signs_among(signs, token, "a|p") &&
           signs_among(signs, token + 1 + signs_among(signs, token + 1, "."), "m");
}

/* "b", "bravo", "b for bob" or "b as in bob". */
static FigureGroup take_letter(const Signs *signs, int token, Buffer *symbols) {
    const Str key = signs_key(signs, token);
    const int example = signs_among(signs, token + 1, "for") ? token + 2
                        : signs_among(signs, token + 1, "as") && signs_among(signs, token + 2, "in")
                            ? token + 3
                            : token;
    const bool shown = example > token && key.size == 1 && signs_at(signs, example, SIGN_WORD) &&
                       signs_key(signs, example).data[0] == key.data[0];
    if (!shown && !signs_at(signs, token, SIGN_LETTER))
        return (FigureGroup){.end = token};
    buffer_push(symbols, key.data[0]);
    return (FigureGroup){.end = shown ? example + 1 : token + 1, .letters = 1};
}

/* Before any digit, "oh" is a zero only if dictation follows. "First" and "second" are never dictated. */
static FigureGroup take_item(const Signs *signs, int token, const Figure *run, Buffer *symbols) {
    const size_t count = symbols->count;
    bool may_be_group = true;
    if (run->digits == 0 && signs_class_at(signs, token, WORD_MASK(WORD_OH))) {
        const FigureGroup next = peek_group(signs, token + 1, symbols);
        may_be_group = next.digits > 0 && (!next.written || next.digits == 1);
    }
    const FigureGroup group = may_be_group ? take_group(signs, token, symbols) : (FigureGroup){.end = token};
    if (group.end > token && (group.written || !group.ordinal))
        return group;
    symbols->count = count;
    return signs_at(signs, token, SIGN_LETTER | SIGN_SCRAP) ? take_letter(signs, token, symbols)
                                                            : (FigureGroup){.end = token};
}

/* The "to" of "four one to five", among single digits or letters. */
static bool is_misheard(const Signs *signs, int token, FigureGroup last, Buffer *symbols) {
    return signs_at(signs, token, SIGN_HOMOPHONE) && last.end == token && last.digits + last.letters == 1 &&
           (signs_at(signs, token + 1, SIGN_LETTER) || peek_group(signs, token + 1, symbols).digits == 1);
}

static bool ends_as_time(const Signs *signs, int token, Figure *run) {
    if (run->digits == 0 || run->digits > 4 || run->letters > 0)
        return false;
    run->has_unit |= is_meridiem(signs, token);
    return run->has_unit || (run->digits < 4 && find_clock_end(signs, token) > token);
}

/* Scraps count between items, and next to letters at either end. */
static void read_run(const Signs *signs, Figure *run, Buffer *symbols) {
    const int start = run->tokens.start;
    FigureGroup last = {0};
    int scraps = 0;
    for (int token = start; token <= run->tokens.end + GAP_LIMIT && !ends_as_time(signs, token, run);) {
        FigureGroup item = take_item(signs, token, run, symbols);
        if (item.end == token && signs_at(signs, token, SIGN_SCRAP)) {
            const Str key = signs_key(signs, token);
            if (token == start && !signs_at(signs, token + 1, SIGN_LETTER))
                return;
            buffer_append(symbols, key);
            if (run->letters >= 2 && last.end == token &&
                (key.size > 1 || !signs_at(signs, token + 1, SIGN_WORD)))
                item = (FigureGroup){.end = token + 1, .letters = (int)key.size};
            else
                scraps += (int)key.size;
        }
        if (item.end > token && !item.written && signs_at(signs, token - 1, SIGN_STOP) && last.written &&
            signs_at(signs, item.end, SIGN_UNIT))
            return; /* "4417, one moment" */
        if (item.end > token) {
            *(run->letters + item.letters > 0 ? &item.letters : &run->scraps) += scraps;
            run->scattered |= run->digits > 0 && item.digits > 0 && !item.scaled &&
                              (item.written || last.written) && !signs_attached(signs, token);
            add_group(run, last = item);
            run->symbols.end = (int)symbols->count;
            token = item.end;
            scraps = 0;
        } else if (signs_at(signs, token, SIGN_SCRAP) ||
                   (token > start && (signs_at(signs, token, SIGN_GAP) || is_tight_colon(signs, token) ||
                                      is_misheard(signs, token, last, symbols)))) {
            token++;
        } else {
            return;
        }
    }
}

static int value_of(Str digits) {
    int64_t value = 0;
    return digits.size <= 4 && str_to_integer(digits, &value) ? (int)value : 0;
}

/* The day and year after a month: up to six digits, in groups that a date can have. Fails if dictation goes
 * on from there. */
static bool read_date_tail(const Signs *signs, Figure *date, Buffer *symbols) {
    for (const size_t start = symbols->count;;) {
        const int token = date->tokens.end + signs_among(signs, date->tokens.end, ",|the|of|-|/");
        const size_t before = symbols->count;
        const FigureGroup group = take_group(signs, token, symbols);
        const Str digits = str_after(buffer_str(symbols), before);
        if (group.digits == 0 || group.letters > 0 || group.has_unit ||
            find_clock_end(signs, token) > token || (group.digits > 2 && !digits_are_year(digits)) ||
            (date->year > 0 && group.written)) {
            symbols->count = before;
            return true;
        }
        if (symbols->count - start > 6)
            return false;
        add_group(date, group);
        const Str since = str_after(buffer_str(symbols), start);
        if (since.size >= 4 && digits_are_year(str_after(since, since.size - 4)))
            date->year = value_of(str_after(since, since.size - 4));
        else if (date->day == 0)
            date->day = value_of(digits);
        else if (group.written && value_of(digits) > 31 && !signs_at(signs, group.end, SIGN_WORD))
            date->year = 1900 + value_of(digits);
    }
}

/* "March 3rd, 1979", "third of march", "27th of the 9th 1979", or a piece of one. The grammar of dates would
 * refuse those that were misheard, which give as much away. */
static bool read_date(const Signs *signs, Figure *date, Buffer *symbols) {
    const int start = date->tokens.start;
    const FigureGroup day = take_group(signs, start, symbols);
    int token = day.end;
    if (day.digits > 2 || day.letters > 0)
        return false;
    if (day.digits > 0) {
        add_group(date, day);
        date->day = value_of(str_after(buffer_str(symbols), (size_t)date->symbols.start));
        token += signs_among(signs, token, "th|st|nd|rd");
        token += signs_among(signs, token, "of|-|/");
        token += signs_among(signs, token, "the");
    }
    if (signs_class_at(signs, token, WORD_MASK(WORD_MONTH))) {
        date->month = (uint8_t)signs->words.list.items[token].values[WORD_MONTH];
        date->tokens.end = token + 1;
    } else {
        const FigureGroup month = peek_group(signs, token, symbols);
        if (!day.ordinal || !month.ordinal)
            return day.ordinal && signs_among(signs, start - 1, "the") && month.digits == 0;
        const size_t before = symbols->count;
        add_group(date, take_group(signs, token, symbols));
        date->month = value_of(str_after(buffer_str(symbols), before));
    }
    return read_date_tail(signs, date, symbols) && (date->groups > 0 || !signs_among(signs, start, "may")) &&
           !(signs_at(signs, token, SIGN_LETTER) &&
             signs_at(signs, date->tokens.end, SIGN_LETTER | SIGN_HOMOPHONE) && date->day + date->year < 10);
}

/* With a letter in it, as the ids of calls have. */
static size_t uuid_size(Str text) {
    static const char FORM[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    bool lettered = false;
    for (size_t i = 0; i < sizeof FORM - 1; i++) {
        const char c = (char)(i < text.size ? ascii_lower(text.data[i]) : ' ');
        lettered |= c >= 'a' && c <= 'f';
        if (FORM[i] == '-' ? c != '-' : !ascii_is_digit(c) && (c < 'a' || c > 'f'))
            return 0;
    }
    return lettered ? sizeof FORM - 1 : 0;
}

/* The token after the `size` bytes from `start`, if a number ends there; or else `start`. */
static int find_form_end(const Signs *signs, int start, size_t size) {
    const Token *tokens = signs->text->tokens.items;
    const int last = tokens[start].bytes.start + (int)size;
    int end = start;
    while (end < signs_length(signs) && tokens[end].bytes.end <= last)
        end++;
    const bool goes_on = signs_attached(signs, end) && signs_attached(signs, end + 1) &&
                         signs_at(signs, end + 1, SIGN_NUMERAL);
    return end > start && tokens[end - 1].bytes.end == last && !goes_on ? end : start;
}

/* A date or a time that is written in digits, as far as `end`. */
static bool read_written(const Signs *signs, FigureKind kind, int end, Figure *figure, Buffer *symbols) {
    int parts[2] = {0};
    size_t count = 0;
    for (int token = figure->tokens.start; token < end; token++) {
        const size_t before = symbols->count;
        if (!signs_at(signs, token, SIGN_NUMERAL))
            continue;
        add_group(figure, take_numeral(signs, token, symbols));
        const Str digits = str_after(buffer_str(symbols), before);
        if (digits_are_year(digits))
            figure->year = value_of(digits);
        else if (count < COUNT_OF(parts) && kind == FIGURE_DATE)
            parts[count++] = value_of(digits);
    }
    figure->kind = kind;
    figure->month = MIN(parts[0], parts[1]);
    figure->day = MAX(parts[0], parts[1]);
    figure->tokens.end = end;
    return end > figure->tokens.start;
}

/* "A" and "I" are words, unless nothing follows. */
static bool is_loose_scrap(const Signs *signs, int token, bool is_last) {
    return signs_at(signs, token, SIGN_SCRAP) && (signs_key(signs, token).size > 1 || is_last);
}

static void add_loose_scraps(const Signs *signs, Figure *run) {
    const int before = run->tokens.start - 1;
    const int after = run->tokens.end;
    const bool is_last = !signs_at(signs, after + 1, SIGN_WORD);
    if (is_loose_scrap(signs, before, false)) {
        run->loose.start--;
        run->scraps += (int)signs_key(signs, before).size;
    }
    if (is_loose_scrap(signs, after, is_last) && (is_last || signs_among(signs, after + 1, "and"))) {
        run->loose.end++;
        run->scraps += (int)signs_key(signs, after).size;
    }
}

static Figure read_figure(const Signs *signs, int start, Str rest, Buffer *symbols) {
    const Figure blank = {.tokens = {start, start}, .symbols = {(int)symbols->count, (int)symbols->count}};
    Figure figure = blank;
    const size_t moment = ascii_is_digit(rest.data[0]) ? moment_size(rest) : 0;
    if (!read_written(signs, FIGURE_DATE, find_form_end(signs, start, moment), &figure, symbols) &&
        !read_written(signs, FIGURE_CLOCK, find_clock_end(signs, start), &figure, symbols)) {
        figure.kind = FIGURE_DATE;
        if (!read_date(signs, &figure, symbols)) {
            figure = blank;
            symbols->count = (size_t)blank.symbols.start;
            read_run(signs, &figure, symbols);
            symbols->count = (size_t)figure.symbols.end;
        }
    }
    figure.symbols.end = (int)symbols->count;
    figure.loose = figure.tokens;
    if (figure.kind == FIGURE_RUN && figure.digits > 0 && figure.longest <= 4 && figure.digits <= 6)
        add_loose_scraps(signs, &figure);
    return figure;
}

void figures_find(Figures *figures, Signs *signs) {
    for (int token = 0, next = 0; token < signs_length(signs); token = MAX(next, token + 1)) {
        if (!signs_at(signs, token, SIGN_NUMERAL | SIGN_LETTER | SIGN_SCRAP) &&
            !signs_class_at(signs, token, GROUP_STARTS | WORD_MASK(WORD_MONTH)) &&
            signs_key(signs, token).size != sizeof "abcdefab" - 1)
            continue;
        const Str rest =
            str_after(buffer_str(&signs->text->normal), (size_t)signs->text->tokens.items[token].bytes.start);
        if ((next = find_form_end(signs, token, uuid_size(rest))) > token)
            continue;
        const Figure figure = read_figure(signs, token, rest, &figures->symbols);
        const uint32_t spelt = figure.digits == 0 && figure.letters > 1
                                   ? signs_of_word(signs, figure_symbols(figures, &figure))
                                   : 0;
        next = figure.tokens.end;
        if ((spelt & (SIGN_SECRET | SIGN_GENERIC | SIGN_BIRTH)) != 0)
            signs->any |= signs->list.items[next - 1] = spelt | SIGN_WORD;
        else if (next > token)
            VECTOR_PUSH(figures->list, figure);
    }
}

void figures_free(Figures *figures) {
    VECTOR_FREE(figures->list);
    VECTOR_FREE(figures->symbols);
}
