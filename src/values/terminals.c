#include "values/terminals.h"

#include "values/number.h"

static bool take_spoken(PhraseCursor *cursor, int64_t *value) {
    return number_take_below_hundred(cursor, value) && !cursor->ordinal;
}

/* "oh five". */
static bool take_spoken_padded(PhraseCursor *cursor, int64_t *value) {
    return number_take_zero(cursor) &&
           (number_take_zero(cursor) || (take_spoken(cursor, value) && *value < 10));
}

static bool is_padded(const PhraseCursor *cursor) {
    PhraseCursor ahead = *cursor;
    return number_take_zero(&ahead) || (word_comes(cursor, WORD_NUMERAL) && cursor->at->key.data[0] == '0');
}

static bool take_small(PhraseCursor *cursor, int64_t *value) {
    return number_take_numeral(cursor, 1, 2, value) ||
           (is_padded(cursor) ? take_spoken_padded(cursor, value) : take_spoken(cursor, value));
}

static bool take_unpadded(PhraseCursor *cursor, int64_t *value) {
    return !is_padded(cursor) && take_small(cursor, value);
}

static bool take_padded(PhraseCursor *cursor, int64_t *value) {
    return is_padded(cursor) && take_small(cursor, value);
}

static bool take_ordinal(PhraseCursor *cursor, int64_t *value) {
    if (word_comes(cursor, WORD_NUMERAL_NTH))
        return str_to_integer(cursor->at++->key, value);
    if (number_take_numeral(cursor, 1, 2, value))
        return word_take(cursor, "st|nd|rd|th");
    return number_take_below_hundred(cursor, value) && cursor->ordinal;
}

static bool take_day(PhraseCursor *cursor, int64_t *value) {
    const PhraseCursor start = *cursor;
    if (take_ordinal(cursor, value))
        return true;
    *cursor = start;
    *value = 0;
    return take_small(cursor, value);
}

static bool take_written_pair(PhraseCursor *cursor, int64_t *value) {
    return number_take_numeral(cursor, 2, 2, value);
}

static bool take_spoken_pair(PhraseCursor *cursor, int64_t *value) {
    return is_padded(cursor) ? take_spoken_padded(cursor, value) : take_spoken(cursor, value) && *value >= 10;
}

static bool take_pair(PhraseCursor *cursor, int64_t *value) {
    return take_written_pair(cursor, value) || take_spoken_pair(cursor, value);
}

static bool take_count(PhraseCursor *cursor, int64_t *value) {
    return number_take_numeral(cursor, 1, 5, value) ||
           (number_take_cardinal(cursor, value) && !cursor->ordinal);
}

/* Digits that come one by one. It moves only if it succeeds. */
static bool take_dictated(PhraseCursor *cursor, int count, int64_t *value) {
    PhraseCursor ahead = *cursor;
    int64_t found = 0;
    for (int i = 0; i < count; i++) {
        int64_t digit = 0;
        if (!number_take_zero(&ahead) &&
            !((number_take_numeral(&ahead, 1, 1, &digit) || take_spoken(&ahead, &digit)) && digit < 10))
            return false;
        found = 10 * found + digit;
    }
    *cursor = ahead;
    *value = found;
    return true;
}

/* 1984, "nineteen eighty four", "nineteen oh five", "one nine eight four" or "two thousand and nine". */
static bool take_year(PhraseCursor *cursor, int64_t *value) {
    PhraseCursor ahead = *cursor;
    int64_t century = 0;
    int64_t year = 0;
    if (take_dictated(cursor, 4, value))
        return true;
    if (!take_spoken(&ahead, &century) || !take_spoken_pair(&ahead, &year))
        return take_count(cursor, value);
    *cursor = ahead;
    *value = 100 * century + year;
    return true;
}

/* The minutes that need no word for them. "10 to 11" and "two to three" are ranges. */
static bool take_fives(PhraseCursor *cursor, int64_t *value) {
    const bool written = word_comes(cursor, WORD_NUMERAL);
    return take_unpadded(cursor, value) && *value % 5 == 0 && (!written || *value > 12);
}

static bool take_hhmm(PhraseCursor *cursor, int64_t *value) {
    return number_take_numeral(cursor, 3, 4, value);
}

static bool take_unpadded_hhmm(PhraseCursor *cursor, int64_t *value) {
    return !is_padded(cursor) && take_hhmm(cursor, value);
}

static bool take_padded_hhmm(PhraseCursor *cursor, int64_t *value) {
    return number_take_numeral(cursor, 4, 4, value);
}

static bool take_eight_digits(PhraseCursor *cursor, int64_t *value) {
    return number_take_numeral(cursor, 8, 8, value) || take_dictated(cursor, 8, value);
}

static bool take_year_last(PhraseCursor *cursor, int64_t *value) {
    return take_eight_digits(cursor, value) && *value % 10000 >= 1900 && *value % 10000 < 2100;
}

static bool take_places(PhraseCursor *cursor, int64_t *value) {
    const bool found = number_take_numeral(cursor, 1, 9, value);
    *value = 1;
    return found;
}

static const FormTerminal TERMINALS[] = {
    {"YEAR", WHEN_YEAR, 1700, 2199, .take = take_year, .divisible = true},
    {"YY", WHEN_SHORT_YEAR, 0, 99, .take = take_pair},
    {"WRITTEN_YY", WHEN_SHORT_YEAR, 0, 99, .take = take_written_pair},
    {"MONTH", WHEN_MONTH, 1, 12, .kind = WORD_MONTH},
    {"MONTH_NUMBER", WHEN_MONTH, 1, 12, .take = take_small},
    {"ORDINAL_MONTH", WHEN_MONTH, 1, 12, .take = take_ordinal},
    {"DAY", WHEN_DAY, 1, 31, .take = take_day, .divisible = true},
    {"ORDINAL_DAY", WHEN_DAY, 1, 31, .take = take_ordinal},
    {"FIRST", WHEN_FIRST, 1, 31, .take = take_small},
    {"SECOND", WHEN_SECOND, 1, 31, .take = take_small},
    {"YYYYMMDD", WHEN_YYYYMMDD, 19000101, 20991231, .take = take_eight_digits},
    {"YEAR_LAST", WHEN_YEAR_LAST, 1010000, 31319999, .take = take_year_last},
    {"WEEKDAY", WHEN_WEEKDAY, 0, 6, .kind = WORD_WEEKDAY},
    {"LAST_WEEKDAY", WHEN_LAST_WEEKDAY, 0, 6, .kind = WORD_WEEKDAY},
    {"NTH", WHEN_NTH, 1, 5, .take = take_ordinal},
    {"WHICH", WHEN_WHICH, -1, 1, .kind = WORD_WHICH},
    {"WEEKS", WHEN_WEEKS, -1, 1, .kind = WORD_WHICH},
    {"MONTHS", WHEN_MONTHS, -1, 1, .kind = WORD_WHICH},
    {"YEARS", WHEN_YEARS, -1, 1, .kind = WORD_WHICH},
    {"WEEK_COUNT", WHEN_WEEKS, 1, 99, .take = take_small},
    {"COUNT", WHEN_COUNT, 0, 99999, .take = take_count},
    {"MORE_COUNT", WHEN_MORE_COUNT, 1, 99, .take = take_small},
    {"UNIT", WHEN_UNIT, UNIT_MINUTE, UNIT_WEEK, .kind = WORD_UNIT},
    {"SHORT_UNIT", WHEN_UNIT, UNIT_SECOND, UNIT_HOUR, .kind = WORD_UNIT},
    {"LONG_UNIT", WHEN_UNIT, UNIT_DAY, UNIT_YEAR, .kind = WORD_UNIT},
    {"MORE_SHORT_UNIT", WHEN_MORE_UNIT, UNIT_SECOND, UNIT_HOUR, .kind = WORD_UNIT},
    {"MORE_LONG_UNIT", WHEN_MORE_UNIT, UNIT_DAY, UNIT_MONTH, .kind = WORD_UNIT},
    {"HOUR", WHEN_HOUR, 1, 24, .take = take_unpadded},
    {"PADDED_HOUR", WHEN_HOUR, 0, 9, .take = take_padded},
    {"LATE_HOUR", WHEN_HOUR, 13, 24, .take = take_spoken},
    {"MINUTE", WHEN_MINUTE, 0, 59, .take = take_pair},
    {"SPOKEN_MINUTE", WHEN_MINUTE, 0, 59, .take = take_spoken_pair},
    {"SECONDS", WHEN_SECONDS, 0, 59, .take = take_pair},
    {"PLACES", WHEN_EXACT, 1, 1, .take = take_places}, /* of a second, which are dropped */
    {"HHMM", WHEN_HHMM, 100, 1259, .take = take_unpadded_hhmm},
    {"PADDED_HHMM", WHEN_HHMM, 0, 2400, .take = take_padded_hhmm},
    {"LEAD", WHEN_LEAD, 1, 59, .take = take_unpadded},
    {"FIVES", WHEN_LEAD, 5, 25, .take = take_fives},
    {"MERIDIEM", WHEN_MERIDIEM, 0, 12, .kind = WORD_MERIDIEM},
    {"PART", WHEN_PART, PART_MORNING, PART_NIGHT, .kind = WORD_PART},
};

const FormTerminal *terminal_find(Str name) {
    for (size_t i = 0; i < COUNT_OF(TERMINALS); i++)
        if (str_is(name, TERMINALS[i].name))
            return &TERMINALS[i];
    return NULL;
}

uint32_t terminal_starts(const FormTerminal *terminal) {
    if (terminal->take == NULL)
        return WORD_MASK(terminal->kind);
    const uint32_t numbers = WORD_MASK(WORD_OH + 1) - 1;
    return terminal->take == take_count ? numbers | WORD_MASK(WORD_SCALE) | WORD_MASK(WORD_LINK) : numbers;
}

bool terminal_take(const FormTerminal *terminal, PhraseCursor *cursor, int *value) {
    PhraseCursor ahead = {cursor->at, cursor->end, HEAR_AMOUNT, false};
    int64_t found = 0;
    if (terminal->take != NULL ? !terminal->take(&ahead, &found)
                               : !word_take_class(&ahead, terminal->kind, value))
        return false;
    found = terminal->take != NULL ? found : *value;
    cursor->at = ahead.at;
    if (found < terminal->least || found > terminal->most)
        return false;
    *value = (int)found;
    return true;
}
