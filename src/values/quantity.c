#include "values/quantity.h"

#include <inttypes.h>

/* As in "two three thousand" or "fifteen twenty dollars". */
static bool is_rough_range(int64_t low, int64_t high) {
    return low < high && high - low <= low && (high - low <= 2 || (low % 5 == 0 && high % 5 == 0));
}

/* 2029-2030 or 500-1000, but not 555-0100 or 1234-5678. */
static bool is_written_range(const NumberRun *run) {
    const int64_t low = run->first[0].value;
    const int64_t high = run->first[1].value;
    if (run->count != 2 || !run->first[0].written || !run->first[1].written || low <= 0 || low >= high)
        return false;
    return (low >= 1900 && high < 2100) || (run->divided && low % 25 == 0 && high % 25 == 0);
}

/* "one twenty five thousand". */
static bool is_clipped_scale(const NumberRun *run) {
    const NumberGroup *groups = run->first;
    return run->count == 2 && groups[0].size == 1 && groups[1].zeros > 2 && groups[1].count >= 10 &&
           groups[1].size == (size_t)groups[1].zeros + 2 && !is_rough_range(groups[0].value, groups[1].count);
}

/* "one two five". */
static bool is_spelled(const NumberRun *run) {
    return run->count > 2 && run->size == (size_t)run->count && !run->divided;
}

/* 1 200 000. */
static bool is_spaced(const NumberRun *run) {
    const NumberGroup *groups = run->first;
    return groups[0].written && groups[1].written && groups[0].size <= 3 && groups[1].size == 3 &&
           run->size == groups[0].size + 3 * (size_t)(run->count - 1) && !run->divided && !run->scaled &&
           !run->thousands &&
           (run->count == 2 ? !is_rough_range(groups[0].value, groups[1].value) : groups[2].size == 3);
}

/* "twelve fifty" or "twelve oh five". */
static bool ends_in_pair(const NumberRun *run) {
    const NumberGroup *groups = run->first;
    return !run->divided && groups[0].value > 0 && run->size == groups[0].size + 2 &&
           (run->count == 2 || groups[1].value == 0);
}

/* Digits that punctuation divides are one number only if they are as many as a phone number's, since 10-15
 * is a range and 1,5 a list or a decimal. */
static bool joins_untyped(const NumberRun *run) {
    enum { PHONE_DIGITS = 7 };
    const NumberGroup *groups = run->first;
    if (run->count == 2 && groups[1].zeros > 0)
        return is_clipped_scale(run) || (groups[0].zeros == 0 && groups[1].zeros == 2 &&
                                         !is_rough_range(groups[0].value, groups[1].count));
    return (!run->divided || run->size >= PHONE_DIGITS) && (run->count == 1 || !run->thousands) &&
           !is_written_range(run);
}

static bool joins_number(const NumberRun *run) {
    return is_clipped_scale(run) || is_spelled(run) || is_spaced(run) ||
           (ends_in_pair(run) && !run->scaled && !run->first[0].written && !run->first[1].written);
}

/* A last pair of digits is cents. After a single digit it is so only with the ending of a price: "two fifty
 * dollars" is 250, and "two fifty" could be either. */
static bool joins_money(const NumberRun *run, QuantitySetting setting, Decimal *decimal) {
    const NumberGroup *groups = run->first;
    const bool pair = ends_in_pair(run);
    if (is_clipped_scale(run) || is_spaced(run) || (is_spelled(run) && (!pair || setting.priced)))
        return true;
    if (pair && is_rough_range(groups[0].value, groups[1].value))
        return false;
    if (pair && groups[0].size == 1 && groups[1].value < 95)
        return setting.priced && !groups[1].written;
    decimal->point -= 2;
    return pair || (run->count == 3 && !run->divided && groups[0].size == 1 && groups[1].size == 2 &&
                    groups[2].size == 2);
}

/* Whether the groups make one quantity. `in_cents` says that a word for cents follows. */
static bool joins(const NumberRun *run, QuantitySetting setting, bool in_cents, Decimal *decimal) {
    if (setting.type == VALUE_UNTYPED && !setting.priced)
        return joins_untyped(run);
    if (run->opened)
        return false;
    if (run->count == 1)
        return true;
    if (in_cents)
        return (ends_in_pair(run) && !is_rough_range(run->first[0].value, run->first[1].value)) ||
               (run->size == 2 && run->first[0].value == 0);
    return setting.type == VALUE_NUMBER ? joins_number(run) : joins_money(run, setting, decimal);
}

typedef struct {
    int64_t numerator, denominator;
} Fraction;

/* 3/4, "3 over 4", "three fifths" or "a fifth", which only a number can be. */
static bool take_denominator(PhraseCursor *cursor, Fraction *fraction) {
    int share = 0;
    if (word_take(cursor, "/|⁄|over"))
        return number_take_numeral(cursor, 1, 6, &fraction->denominator) ||
               (number_take_below_hundred(cursor, &fraction->denominator) && !cursor->ordinal);
    if (!word_take_class(cursor, WORD_SHARES, &share) && fraction->numerator == 1)
        word_take_class(cursor, WORD_ORDINAL, &share);
    fraction->denominator = share;
    return share > 2;
}

static bool take_fraction(PhraseCursor *cursor, ValueType type, Fraction *fraction) {
    PhraseCursor ahead = *cursor;
    int share = 0;
    *fraction = (Fraction){1, 0};
    const bool counted = word_take(&ahead, "a|an") ||
                         number_take_numeral(&ahead, 1, 6, &fraction->numerator) ||
                         number_take_below_hundred(&ahead, &fraction->numerator);
    if (ahead.ordinal)
        return false;
    if (counted)
        word_take(&ahead, "-");
    if (word_take_class(&ahead, WORD_SHARE, &share))
        fraction->denominator = share;
    else if (!counted || type != VALUE_NUMBER || !take_denominator(&ahead, fraction))
        return false;
    if (fraction->denominator == 0)
        return false;
    if (fraction->numerator > 9 && fraction->numerator > fraction->denominator &&
        str_is(ahead.at[-2].key, "⁄")) /* 1½ is normalised to 11⁄2 */
        fraction->numerator = fraction->numerator / 10 * fraction->denominator + fraction->numerator % 10;
    *cursor = ahead;
    return true;
}

static bool comes_multiplier(PhraseCursor cursor) {
    return word_comes(&cursor, WORD_SCALE) || word_comes(&cursor, WORD_SCALE_SLANG) ||
           word_comes(&cursor, WORD_DOZEN);
}

/* "half a million". Only a number may be a fraction of nothing: "three quarters" is also 75 cents. */
static bool finish_fraction(PhraseCursor *cursor, ValueType type, Fraction fraction, Decimal *decimal) {
    buffer_printf(decimal->digits, "%" PRId64, fraction.numerator / fraction.denominator);
    decimal->point = decimal->digits->count;
    PhraseCursor ahead = *cursor;
    word_take(&ahead, "of|-");
    const bool article = word_take(&ahead, "a|an");
    if (comes_multiplier(ahead) || (article && word_comes(&ahead, WORD_CURRENCY)))
        *cursor = ahead;
    else if (type != VALUE_NUMBER)
        return false;
    return decimal_append_fraction(decimal->digits, fraction.numerator % fraction.denominator,
                                   fraction.denominator);
}

/* The "and a half" of "two and a half". In "a million and a half" it is half a million. */
static bool take_added_fraction(PhraseCursor *cursor, ValueType type, Decimal *decimal) {
    const PhraseWord *last = cursor->at - 1;
    const size_t zeros = word_is(last, WORD_SCALE) ? (size_t)last->values[WORD_SCALE] : 0;
    PhraseCursor ahead = *cursor;
    Fraction fraction;
    if ((!word_take(&ahead, "and") && !word_comes(&ahead, WORD_NUMERAL)) ||
        !take_fraction(&ahead, type, &fraction) || fraction.numerator >= fraction.denominator)
        return true;
    *cursor = ahead;
    decimal->digits->count -= zeros > 2 ? zeros : 0;
    const bool ends = decimal_append_fraction(decimal->digits, fraction.numerator, fraction.denominator);
    decimal_shift(decimal, 0);
    return ends;
}

/* After the word "point". */
static bool take_spoken_places(PhraseCursor *cursor, Buffer *digits) {
    const size_t start = digits->count;
    PhraseCursor before_scale = *cursor;
    NumberGroup group;
    for (before_scale.end = cursor->at;
         before_scale.end < cursor->end && !word_is(before_scale.end, WORD_SCALE);)
        before_scale.end++;
    while (!before_scale.ordinal && number_take_group(&before_scale, digits, &group))
        cursor->at = before_scale.at;
    return digits->count > start && !before_scale.ordinal;
}

/* ".5", "a couple", or the "a" of "a dollar". */
static bool take_without_whole(PhraseCursor *cursor, QuantitySetting setting, Decimal *decimal) {
    const bool article = word_take(cursor, "a|an");
    if (setting.type != VALUE_UNTYPED && !setting.searching && word_take(cursor, "couple")) {
        word_take(cursor, "of");
        buffer_push(decimal->digits, '2');
        decimal->point = decimal->digits->count;
        return true;
    }
    buffer_push(decimal->digits, article ? '1' : '0');
    decimal->point = decimal->digits->count;
    if (article)
        return comes_multiplier(*cursor) || word_comes(cursor, WORD_CURRENCY) ||
               word_comes(cursor, WORD_CENT);
    if (word_take(cursor, "point"))
        return take_spoken_places(cursor, decimal->digits);
    if (!word_take(cursor, ".") || !word_comes(cursor, WORD_NUMERAL) || !word_comes_attached(cursor))
        return false;
    buffer_append(decimal->digits, cursor->at++->key);
    return true;
}

/* The 1 of "1 3/4" is no group of a run. */
static PhraseCursor before_written_fraction(PhraseCursor cursor, ValueType type) {
    PhraseCursor ahead = cursor;
    Fraction unused;
    if (word_take_class(&ahead, WORD_NUMERAL, NULL) && word_comes(&ahead, WORD_NUMERAL) &&
        take_fraction(&ahead, type, &unused))
        cursor.end = cursor.at + 1;
    return cursor;
}

static bool take_unscaled(PhraseCursor *cursor, QuantitySetting setting, Decimal *decimal) {
    Fraction fraction;
    if (take_fraction(cursor, setting.type, &fraction))
        return finish_fraction(cursor, setting.type, fraction, decimal);
    PhraseCursor whole = before_written_fraction(*cursor, setting.type);
    const NumberRun run = number_take_run(&whole, false, decimal->digits);
    *cursor = (PhraseCursor){whole.at, cursor->end, cursor->hearing, whole.ordinal};
    if (run.count == 0)
        return take_without_whole(cursor, setting, decimal);
    decimal->point = decimal->digits->count;
    if (!joins(&run, setting, word_comes(cursor, WORD_CENT), decimal) || (run.count > 1 && cursor->ordinal))
        return false;
    if (cursor->ordinal || decimal_places(decimal) > 0)
        return true;
    if (word_is(cursor->at - 1, WORD_OH) && comes_multiplier(*cursor))
        return false;
    if (run.count > 1 && !(is_spaced(&run) && (setting.priced || setting.type != VALUE_UNTYPED)))
        return !word_comes(cursor, WORD_SCALE);
    if (word_take(cursor, setting.type == VALUE_UNTYPED ? "point" : "point|dot"))
        return take_spoken_places(cursor, decimal->digits);
    return number_take_attached(cursor, ".", 0, decimal->digits) ||
           take_added_fraction(cursor, setting.type, decimal);
}

/* 1.5e-3. */
static void take_exponent(PhraseCursor *cursor, Decimal *decimal) {
    PhraseCursor ahead = *cursor;
    int64_t power = 0;
    if (!word_comes_attached(&ahead) || !word_take(&ahead, "e") || !word_comes_attached(&ahead))
        return;
    const bool negative = !word_take(&ahead, "+") && word_take(&ahead, "-");
    if (!number_take_numeral(&ahead, 1, 2, &power))
        return;
    decimal_shift(decimal, (int)(negative ? -power : power));
    *cursor = ahead;
}

/* Abbreviations need a type or a currency, since 5k may be a seat and 12m a length. */
static void take_scales(PhraseCursor *cursor, const PhraseWord *start, QuantitySetting setting,
                        Decimal *decimal) {
    const bool typed = setting.type != VALUE_UNTYPED;
    int last = 0; /* the greatest so far: the k of "1 million 200k" does not scale it all */
    for (const PhraseWord *word = start; word < cursor->at; word++)
        last = word_is(word, WORD_SCALE) ? MAX(last, word->values[WORD_SCALE]) : last;
    for (int zeros = 0;; last = zeros) {
        PhraseCursor ahead = *cursor;
        if (word_comes_attached(&ahead))
            word_take(&ahead, "-");
        const bool found = word_take_class(&ahead, WORD_SCALE, &zeros) ||
                           word_take_class(&ahead, WORD_SCALE_SLANG, &zeros) ||
                           ((setting.priced || typed) && word_take_class(&ahead, WORD_SCALE_SHORT, &zeros)) ||
                           ((setting.priced || (typed && !setting.searching)) &&
                            word_take_class(&ahead, WORD_SCALE_LETTER, &zeros));
        if (!found || zeros <= last)
            return;
        decimal_shift(decimal, zeros);
        *cursor = ahead;
    }
}

bool quantity_take(PhraseCursor *cursor, QuantitySetting setting, Decimal *decimal) {
    const PhraseWord *start = cursor->at;
    if (!take_unscaled(cursor, setting, decimal))
        return false;
    if (cursor->ordinal)
        return setting.type != VALUE_MONEY && !setting.searching;
    if (setting.type == VALUE_NUMBER)
        take_exponent(cursor, decimal);
    if (word_take_class(cursor, WORD_DOZEN, NULL)) {
        decimal_multiply(decimal, 12);
        decimal_trim(decimal);
    }
    take_scales(cursor, start, setting, decimal);
    return true;
}
