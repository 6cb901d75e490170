#include "values/number.h"

#include <inttypes.h>

#include "values/moment.h"

/* Each by its value, and then its ordinal. */
static const char *const SMALL[][2] = {
    {"zero", "zeroth"},         {"one", "first"},           {"two", "second"},
    {"three", "third"},         {"four", "fourth"},         {"five", "fifth"},
    {"six", "sixth"},           {"seven", "seventh"},       {"eight", "eighth"},
    {"nine", "ninth"},          {"ten", "tenth"},           {"eleven", "eleventh"},
    {"twelve", "twelfth"},      {"thirteen", "thirteenth"}, {"fourteen", "fourteenth"},
    {"fifteen", "fifteenth"},   {"sixteen", "sixteenth"},   {"seventeen", "seventeenth"},
    {"eighteen", "eighteenth"}, {"nineteen", "nineteenth"},
};
static const char *const TENS[][2] = {
    {"twenty", "twentieth"}, {"thirty", "thirtieth"},   {"forty", "fortieth"},   {"fifty", "fiftieth"},
    {"sixty", "sixtieth"},   {"seventy", "seventieth"}, {"eighty", "eightieth"}, {"ninety", "ninetieth"},
};
static const struct {
    const char *name;
    int zeros;
    int64_t value;
} SCALES[] = {
    {"hundred", 2, 100}, {"thousand", 3, 1000}, {"million", 6, 1000000}, {"billion", 9, 1000000000}};

enum { HUNDRED, SCALE_COUNT = COUNT_OF(SCALES) };

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ZEROS WORDS("oh", "o", "nought", "naught")
#define SIGNS WORDS("-", "−", "minus", "negative")
#define CURRENCIES                                                                                           \
    WORDS("$", "€", "£", "¥", "₹", "dollar", "dollars", "buck", "bucks", "euro", "euros", "pound", "pounds", \
          "usd", "eur", "gbp")
#define CENTS WORDS("cent", "cents", "¢", "pence")

/* Copied to look ahead. */
typedef struct {
    const Text *text;
    int token;
    bool ordinal; /* the last word was one, so nothing may follow */
} NumberCursor;

static Str peek(const NumberCursor *cursor) {
    if (cursor->token >= text_length(cursor->text))
        return STR("");
    const Range key = cursor->text->tokens.items[cursor->token].key;
    return str_slice(buffer_str(&cursor->text->folded), (size_t)key.start, (size_t)key.end);
}

static inline bool word_is(Str word, const char *name) {
    return word.size > 0 && word.data[0] == name[0] && str_is(word, name);
}

static bool is_among(Str word, const char *const *names) {
    while (*names != NULL && !word_is(word, *names))
        names++;
    return *names != NULL;
}

static bool take(NumberCursor *cursor, const char *const *names) {
    const bool found = is_among(peek(cursor), names);
    cursor->token += found;
    return found;
}

/* The value of a word below a hundred, or -1. */
static int word_value(Str word, bool *ordinal) {
    if (word.size < 3 || strchr("efnostz", word.data[0]) == NULL)
        return -1;
    for (int i = 0; i < (int)(COUNT_OF(SMALL) + COUNT_OF(TENS)); i++)
        for (int form = 0; form < 2; form++)
            if (word_is(word, i < 20 ? SMALL[i][form] : TENS[i - 20][form])) {
                *ordinal = form == 1;
                return i < 20 ? i : 10 * (i - 18);
            }
    return -1;
}

static bool take_word(NumberCursor *cursor, int least, int most, int64_t *value) {
    bool ordinal = false;
    const int found = cursor->ordinal ? -1 : word_value(peek(cursor), &ordinal);
    if (found < least || found > most)
        return false;
    *cursor = (NumberCursor){cursor->text, cursor->token + 1, ordinal};
    *value = found;
    return true;
}

static bool take_below_hundred(NumberCursor *cursor, int64_t *value) {
    if (!take_word(cursor, 1, 90, value))
        return false;
    NumberCursor ahead = *cursor;
    int64_t units = 0;
    take(&ahead, WORDS("-"));
    if (*value >= 20 && take_word(&ahead, 1, 9, &units))
        *cursor = ahead;
    *value += units;
    return true;
}

static bool starts_group(NumberCursor cursor) {
    int64_t unused = 0;
    return take(&cursor, ZEROS) || take(&cursor, WORDS("double", "triple")) ||
           take_word(&cursor, 0, 90, &unused);
}

/* A number with no scale above `scale`, which is -1 for none. What follows a scale word is added to it,
 * unless it begins a run of digits, as the "five" does in "eight hundred five five five". */
static bool take_cardinal(NumberCursor *cursor, int scale, int64_t *value) {
    if (scale < 0)
        return take_below_hundred(cursor, value);
    NumberCursor ahead = *cursor;
    int64_t count = 1;
    const bool counted = take_cardinal(&ahead, scale - 1, &count);
    if (!counted)
        take(&ahead, WORDS("a"));
    if (ahead.ordinal || !take(&ahead, WORDS(SCALES[scale].name))) {
        *cursor = counted ? ahead : *cursor;
        *value = count;
        return counted;
    }
    *cursor = ahead;
    *value = count * SCALES[scale].value;
    int64_t rest = 0;
    const bool joined = take(&ahead, WORDS("and")) || (scale > HUNDRED && take(&ahead, WORDS(",")));
    if (take_cardinal(&ahead, scale - 1, &rest) && rest < SCALES[scale].value &&
        (joined || rest >= 100 || !starts_group(ahead))) {
        *cursor = ahead;
        *value += rest;
    }
    return true;
}

static bool take_spoken(NumberCursor *cursor, Buffer *digits) {
    NumberCursor ahead = *cursor;
    int64_t value = 0;
    const int times = take(&ahead, WORDS("double")) ? 2 : take(&ahead, WORDS("triple", "treble")) ? 3 : 1;
    const Str word = peek(&ahead);
    if (times > 1 && word.size == 1 && ascii_is_digit(word.data[0])) {
        value = word.data[0] - '0';
        ahead.token++;
    } else if (!take(&ahead, ZEROS) && !take_word(&ahead, 0, times > 1 ? 9 : 0, &value) &&
               (times > 1 || !take_cardinal(&ahead, SCALE_COUNT - 1, &value))) {
        return false;
    }
    for (int i = 0; i < times; i++)
        buffer_printf(digits, "%" PRId64, value);
    *cursor = ahead;
    return true;
}

static bool may_start_group(Str word) {
    bool unused = false;
    for (int scale = 0; scale < SCALE_COUNT; scale++)
        if (word_is(word, SCALES[scale].name))
            return true;
    return word_value(word, &unused) >= 0 || is_among(word, ZEROS) ||
           is_among(word, WORDS("a", "double", "triple", "treble"));
}

int number_take_spoken(const Text *text, int token, Buffer *digits) {
    NumberCursor cursor = {text, token, false};
    if (may_start_group(peek(&cursor)))
        take_spoken(&cursor, digits);
    return cursor.token;
}

bool number_is_currency(const Text *text, int token) {
    return token >= 0 && take(&(NumberCursor){text, token, false}, CURRENCIES);
}

static size_t count_digits(Str word) {
    size_t count = 0;
    while (count < word.size && ascii_is_digit(word.data[count]))
        count++;
    return count;
}

/* Takes `mark` and the digits after it, if no space comes before either. `count` is 0 for any number. */
static bool take_attached(NumberCursor *cursor, const char *mark, size_t count, Buffer *digits) {
    const Token *tokens = cursor->text->tokens.items;
    NumberCursor ahead = *cursor;
    if (!take(&ahead, WORDS(mark)))
        return false;
    const Str word = peek(&ahead);
    if (word.size == 0 || count_digits(word) != word.size || (count > 0 && word.size != count) ||
        tokens[ahead.token].bytes.start != tokens[cursor->token].bytes.end ||
        (cursor->token > 0 && tokens[cursor->token - 1].bytes.end != tokens[cursor->token].bytes.start))
        return false;
    buffer_append(digits, word);
    cursor->token = ahead.token + 1;
    return true;
}

/* 0123, 1,200 or 23rd. */
static bool take_written(NumberCursor *cursor, Buffer *digits) {
    const Str word = peek(cursor);
    const size_t count = count_digits(word);
    if (count == 0 || (count < word.size && !is_among(str_after(word, count), WORDS("st", "nd", "rd", "th"))))
        return false;
    buffer_append(digits, str_slice(word, 0, count));
    *cursor = (NumberCursor){cursor->text, cursor->token + 1, count < word.size};
    for (bool more = word.size <= 3 && !cursor->ordinal; more;)
        more = take_attached(cursor, ",", 3, digits);
    return true;
}

/* Returns how many there were, or -1 if they make no number. Digits that punctuation divides are one number
 * only if they are as many as a phone number's, since 10-15 is a range and 1,5 a list or a decimal. */
static int take_groups(NumberCursor *cursor, Buffer *digits) {
    enum { PHONE_DIGITS = 7 };
    const size_t start = digits->count;
    bool divided = false;
    int groups = 0;
    for (NumberCursor ahead = *cursor; !ahead.ordinal; groups++, *cursor = ahead) {
        const bool closed = groups > 0 && take(&ahead, WORDS(")"));
        const bool marked = take(&ahead, groups > 0 ? WORDS("-", ",", "(") : WORDS("(", "+")) || closed;
        if (take_written(&ahead, digits))
            divided |= marked;
        else if (!take_spoken(&ahead, digits))
            break;
    }
    return (groups > 1 && cursor->ordinal) || (divided && digits->count - start < PHONE_DIGITS) ? -1 : groups;
}

/* Its digits lie in `digits` from `start` on, and the decimal point comes before `point`. */
typedef struct {
    Buffer *digits;
    size_t start, point;
} Decimal;

static bool take_decimal(NumberCursor *cursor, Decimal *decimal) {
    Buffer *digits = decimal->digits;
    const int groups = take_groups(cursor, digits);
    if (groups == 0)
        buffer_push(digits, '0');
    decimal->point = digits->count;
    if (groups < 0 || groups > 1 || cursor->ordinal)
        return groups > 0;
    if (!take(cursor, WORDS("point")))
        return take_attached(cursor, ".", 0, digits) || groups > 0;
    for (int64_t digit = 0; take_word(cursor, 0, 9, &digit) || take(cursor, ZEROS); digit = 0)
        buffer_push(digits, (char)('0' + digit));
    return (digits->count > decimal->point || take_groups(cursor, digits) == 1) && !cursor->ordinal;
}

/* As in "1.5 million". */
static void take_scale(NumberCursor *cursor, Decimal *decimal) {
    Buffer *digits = decimal->digits;
    for (int scale = 0; scale < SCALE_COUNT; scale++) {
        if (!take(cursor, WORDS(SCALES[scale].name)))
            continue;
        for (decimal->point += (size_t)SCALES[scale].zeros; digits->count < decimal->point;)
            buffer_push(digits, '0');
        while (decimal->start + 1 < decimal->point && digits->items[decimal->start] == '0')
            decimal->start++;
    }
}

static void insert(Buffer *buffer, size_t place, char c) {
    buffer_push(buffer, c);
    memmove(buffer->items + place + 1, buffer->items + place, buffer->count - 1 - place);
    buffer->items[place] = c;
}

/* "percent", "cents", "dollars", or "dollars and five cents". */
static bool take_unit(NumberCursor *cursor, Decimal *decimal) {
    Buffer *digits = decimal->digits;
    const bool whole = decimal->point == digits->count;
    if (whole && take(cursor, CENTS)) {
        while (digits->count < decimal->start + 3)
            insert(digits, decimal->start, '0');
        decimal->point = digits->count - 2;
    } else if (!take(cursor, WORDS("%", "percent")) && take(cursor, CURRENCIES) && whole &&
               peek(cursor).size > 0) {
        take(cursor, WORDS("and"));
        if (take_groups(cursor, digits) != 1 || cursor->ordinal || digits->count > decimal->point + 2)
            return false;
        if (digits->count == decimal->point + 1)
            insert(digits, decimal->point, '0');
        take(cursor, CENTS);
    }
    return true;
}

bool number_read(const Text *text, Buffer *number) {
    const Str all = buffer_str(&text->folded);
    if (is_among(all, ZEROS) || moment_size(all) > 0)
        return false;
    NumberCursor cursor = {text, 0, false};
    Decimal decimal = {number, number->count, 0};
    const size_t start = number->count;
    bool negative = take(&cursor, SIGNS);
    if (take(&cursor, CURRENCIES) && !negative)
        negative = take(&cursor, SIGNS);
    bool ok = take_decimal(&cursor, &decimal);
    if (ok && !cursor.ordinal) {
        take_scale(&cursor, &decimal);
        ok = take_unit(&cursor, &decimal);
    }
    if (!ok || cursor.token < text_length(text)) {
        number->count = start;
        return false;
    }
    if (decimal.point < number->count)
        insert(number, decimal.point, '.');
    memmove(number->items + start, number->items + decimal.start, number->count - decimal.start);
    number->count -= decimal.start - start;
    if (negative)
        insert(number, start, '-');
    return true;
}

bool number_may_start(Str original) {
    char letters[16];
    Str word = {letters, 0};
    while (word.size < MIN(original.size, sizeof letters) && ascii_is_letter(original.data[word.size])) {
        letters[word.size] = ascii_lower(original.data[word.size]);
        word.size++;
    }
    if (word.size == 0 || (word.size < original.size && (unsigned char)original.data[word.size] >= 0x80))
        return true;
    return may_start_group(word) || is_among(word, SIGNS) || is_among(word, CURRENCIES) ||
           word_is(word, "point");
}
