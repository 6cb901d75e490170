#include "values/number.h"

#include <inttypes.h>

static const struct {
    int zeros;
    int64_t value;
    bool verbatim; /* HEAR_VERBATIM knows it */
} SCALES[] = {{2, 100, true},       {3, 1000, true},       {5, 100000, false},        {6, 1000000, true},
              {7, 10000000, false}, {9, 1000000000, true}, {12, 1000000000000, false}};

enum { HUNDRED, THOUSAND, SCALE_COUNT = COUNT_OF(SCALES), VALUE_DIGITS = 18 };

static int64_t value_of(Str digits) {
    int64_t value = 0;
    if (digits.size > VALUE_DIGITS)
        return -1;
    for (size_t i = 0; i < digits.size; i++)
        value = 10 * value + (digits.data[i] - '0');
    return value;
}

bool number_take_numeral(PhraseCursor *cursor, size_t fewest, size_t most, int64_t *value) {
    if (!word_comes(cursor, WORD_NUMERAL) || cursor->at->key.size < fewest || cursor->at->key.size > most)
        return false;
    *value = value_of(cursor->at++->key);
    return true;
}

static bool take_word(PhraseCursor *cursor, int least, int most, int64_t *value) {
    PhraseCursor ahead = *cursor;
    int found = -1;
    ahead.ordinal = word_comes(cursor, WORD_ORDINAL);
    word_take_class(&ahead, ahead.ordinal ? WORD_ORDINAL : WORD_CARDINAL, &found);
    if (cursor->ordinal || found < least || found > most)
        return false;
    *cursor = ahead;
    *value = found;
    return true;
}

bool number_take_below_hundred(PhraseCursor *cursor, int64_t *value) {
    if (!take_word(cursor, 1, 90, value))
        return false;
    PhraseCursor ahead = *cursor;
    int64_t units = 0;
    word_take(&ahead, "-");
    if (*value >= 20 && take_word(&ahead, 1, 9, &units))
        *cursor = ahead;
    *value += units;
    return true;
}

bool number_take_zero(PhraseCursor *cursor) {
    int64_t zero = 0;
    return word_take_class(cursor, WORD_OH, NULL) || take_word(cursor, 0, 0, &zero);
}

static bool starts_group(PhraseCursor cursor) {
    int64_t unused = 0;
    return word_comes(&cursor, WORD_OH) || word_take(&cursor, "double|triple") ||
           take_word(&cursor, 0, 90, &unused) || word_comes(&cursor, WORD_NUMERAL);
}

static bool take_mark_before_numeral(PhraseCursor *cursor, const char *marks) {
    PhraseCursor ahead = *cursor;
    if (!word_take(&ahead, marks) || !word_comes(&ahead, WORD_NUMERAL) || !ahead.at->attached)
        return false;
    *cursor = ahead;
    return true;
}

/* What a scale word can count, or have added to it. */
static bool take_count(PhraseCursor *cursor, int64_t *value) {
    PhraseCursor ahead = *cursor;
    if (cursor->ordinal || !number_take_numeral(&ahead, 1, 3, value))
        return number_take_below_hundred(cursor, value);
    if (cursor->at->key.data[0] == '0' ||
        (word_comes_attached(&ahead) && take_mark_before_numeral(&ahead, ",|-|:|/")))
        return false;
    *cursor = ahead;
    return true;
}

static bool take_scale(PhraseCursor *cursor, int scale) {
    PhraseCursor ahead = *cursor;
    int zeros = 0;
    if (cursor->hearing != HEAR_VERBATIM && word_comes_attached(&ahead))
        word_take(&ahead, "-");
    if (cursor->ordinal || !word_take_class(&ahead, WORD_SCALE, &zeros) || zeros != SCALES[scale].zeros ||
        (cursor->hearing == HEAR_VERBATIM && !SCALES[scale].verbatim))
        return false;
    *cursor = ahead;
    return true;
}

/* The "two fifty" or "two oh five" of "three thousand two fifty". */
static bool take_clipped_hundreds(PhraseCursor *cursor, int64_t *value) {
    PhraseCursor ahead = *cursor;
    int64_t hundreds = 0;
    int64_t rest = 0;
    if (cursor->hearing == HEAR_VERBATIM || !take_word(&ahead, 1, 9, &hundreds))
        return false;
    const bool padded = word_take_class(&ahead, WORD_OH, NULL);
    if (!number_take_below_hundred(&ahead, &rest) || padded != (rest < 10) || ahead.ordinal ||
        word_comes(&ahead, WORD_SCALE) || (cursor->hearing == HEAR_DIGITS && starts_group(ahead)))
        return false;
    *cursor = ahead;
    *value = 100 * hundreds + rest;
    return true;
}

static bool take_up_to(PhraseCursor *cursor, int scale, int64_t *value);

/* What follows a scale word is added to it, unless it begins a run of digits, as the "five" does in "eight
 * hundred five five five", or another number, as the "three" does in "two hundred three hundred". */
static int64_t take_remainder(PhraseCursor *cursor, int scale) {
    const bool verbatim = cursor->hearing == HEAR_VERBATIM;
    PhraseCursor ahead = *cursor;
    int64_t rest = 0;
    const bool joined = word_take(&ahead, "and") || (scale > HUNDRED && word_take(&ahead, ",")) ||
                        (!verbatim && word_comes_attached(&ahead) && word_take(&ahead, "-") &&
                         word_comes(&ahead, WORD_CARDINAL));
    if (!(scale == THOUSAND && take_clipped_hundreds(&ahead, &rest)) && !take_up_to(&ahead, scale - 1, &rest))
        return 0;
    PhraseCursor beyond = ahead;
    const bool dictated = cursor->hearing != HEAR_AMOUNT && !joined && rest < 100 && starts_group(ahead);
    if (rest >= SCALES[scale].value || dictated || (!verbatim && take_scale(&beyond, scale)))
        return 0;
    *cursor = ahead;
    return rest;
}

/* A number with no scale above `scale`, which is -1 for none. */
static bool take_up_to(PhraseCursor *cursor, int scale, int64_t *value) {
    if (scale < 0)
        return take_count(cursor, value);
    PhraseCursor ahead = *cursor;
    int64_t count = 0;
    const bool counted = take_up_to(&ahead, scale - 1, &count);
    if (counted) {
        *cursor = ahead;
        *value = count;
    } else {
        count = 1;
        word_take(&ahead, "a");
    }
    if (count >= INT64_MAX / SCALES[scale].value || !take_scale(&ahead, scale))
        return counted;
    *cursor = ahead;
    *value = count * SCALES[scale].value + take_remainder(cursor, scale);
    return true;
}

bool number_take_cardinal(PhraseCursor *cursor, int64_t *value) {
    const uint32_t starts = WORD_MASK(WORD_NUMERAL) | WORD_MASK(WORD_CARDINAL) | WORD_MASK(WORD_ORDINAL);
    PhraseCursor ahead = *cursor;
    word_take(&ahead, "a");
    if (ahead.at == ahead.end || (ahead.at->classes & (starts | WORD_MASK(WORD_SCALE))) == 0)
        return false;
    return take_up_to(cursor, SCALE_COUNT - 1, value);
}

bool number_take_attached(PhraseCursor *cursor, const char *marks, size_t count, Buffer *digits) {
    PhraseCursor ahead = *cursor;
    if (!word_comes_attached(cursor) || !take_mark_before_numeral(&ahead, marks) ||
        (count > 0 && ahead.at->key.size != count))
        return false;
    buffer_append(digits, ahead.at->key);
    cursor->at = ahead.at + 1;
    return true;
}

/* The rest of 1,200,000, or of the Indian 12,00,000. */
static bool take_thousands(PhraseCursor *cursor, bool may_be_indian, Buffer *digits) {
    enum { PAIRS = 4 };
    const size_t start = digits->count;
    PhraseCursor ahead = *cursor;
    for (int i = 0; i < PAIRS && may_be_indian; i++)
        number_take_attached(&ahead, ",", 2, digits);
    bool found = false;
    for (; number_take_attached(&ahead, ",", 3, digits); found = true)
        *cursor = ahead;
    digits->count = found ? digits->count : start;
    return found;
}

static bool take_written(PhraseCursor *cursor, Buffer *digits, NumberGroup *group) {
    const bool ordinal = word_comes(cursor, WORD_NUMERAL_NTH);
    if (!ordinal && !word_comes(cursor, WORD_NUMERAL))
        return false;
    const Str numeral = cursor->at++->key;
    buffer_append(digits, numeral);
    cursor->ordinal = ordinal;
    group->written = true;
    group->thousands = !ordinal && numeral.size <= 3 && take_thousands(cursor, numeral.size < 3, digits);
    return true;
}

static bool take_repeated(PhraseCursor *cursor, Buffer *digits) {
    PhraseCursor ahead = *cursor;
    int times = 0;
    int64_t digit = 0;
    if (!word_take_class(&ahead, WORD_REPEAT, &times) || ahead.at == ahead.end)
        return false;
    if (ahead.at->key.size == 1 && ascii_is_digit(ahead.at->key.data[0]))
        digit = ahead.at++->key.data[0] - '0';
    else if (!number_take_zero(&ahead) && !take_word(&ahead, 1, 9, &digit))
        return false;
    for (int i = 0; i < times; i++)
        buffer_push(digits, (char)('0' + digit));
    *cursor = ahead;
    return true;
}

/* A numeral is spoken only when it counts a scale word. */
static bool take_spoken(PhraseCursor *cursor, Buffer *digits, NumberGroup *group) {
    PhraseCursor ahead = *cursor;
    int64_t value = 0;
    if (!number_take_zero(&ahead) && !number_take_cardinal(&ahead, &value))
        return false;
    for (const PhraseWord *word = cursor->at; word < ahead.at; word++)
        if (word_is(word, WORD_SCALE))
            group->zeros = MAX(group->zeros, word->values[WORD_SCALE]);
    if (group->zeros == 0 && word_comes(cursor, WORD_NUMERAL))
        return false;
    take_count(cursor, &group->count);
    buffer_printf(digits, "%" PRId64, value);
    *cursor = ahead;
    return true;
}

bool number_take_group(PhraseCursor *cursor, Buffer *digits, NumberGroup *group) {
    const size_t start = digits->count;
    *group = (NumberGroup){0};
    if (!take_repeated(cursor, digits) && !take_spoken(cursor, digits, group) &&
        !take_written(cursor, digits, group))
        return false;
    group->size = digits->count - start;
    group->value = value_of(str_after(buffer_str(digits), start));
    return true;
}

NumberRun number_take_run(PhraseCursor *cursor, bool dots, Buffer *digits) {
    NumberRun run = {0};
    for (PhraseCursor ahead = *cursor; !ahead.ordinal; run.count++, *cursor = ahead) {
        const bool later = run.count > 0;
        const bool closed = later && word_take(&ahead, ")");
        const char *between = dots ? "-|,|(|dash|hyphen" : "-|,|(";
        const bool marked = word_take(&ahead, later ? between : "(|+") || closed;
        const bool dotted = dots && later && !marked && word_take(&ahead, ".|/|dot");
        NumberGroup group;
        if ((later && word_comes(&ahead, WORD_SCALE)) || !number_take_group(&ahead, digits, &group))
            break;
        if (run.count < (int)COUNT_OF(run.first))
            run.first[run.count] = group;
        run.size += group.size;
        run.divided |= marked && group.written;
        run.dotted |= dotted;
        run.opened |= marked && !later;
        run.scaled |= group.zeros > 0;
        run.thousands |= group.thousands;
    }
    return run;
}
