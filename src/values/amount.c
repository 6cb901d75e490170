#include "values/amount.h"

#include "values/quantity.h"

typedef struct {
    PhraseCursor cursor;
    QuantitySetting setting;
    Decimal decimal;
    int currency; /* 0 until one is named, and NONE once two disagree */
} AmountReading;

static void name_currency(AmountReading *reading, int currency) {
    if (reading->currency != NONE)
        reading->currency = glossary_currency_of_both(reading->currency, currency);
}

/* "$", "hk $", "canadian dollars" or "pounds sterling". In "send us $20" no country is named. */
static bool take_currency(AmountReading *reading, bool leads) {
    PhraseCursor ahead = reading->cursor;
    int country = 0;
    int currency = 0;
    if (!leads && word_comes_attached(&ahead))
        word_take(&ahead, "-");
    const bool placed = word_take_class(&ahead, WORD_COUNTRY, &country);
    if ((placed && leads && reading->setting.searching && !word_comes_attached(&ahead)) ||
        !word_take_class(&ahead, WORD_CURRENCY, &currency))
        return false;
    name_currency(reading, country);
    name_currency(reading, currency);
    if (word_take_class(&ahead, WORD_CURRENCY, &currency) ||
        (!leads && !reading->setting.searching && word_take_class(&ahead, WORD_COUNTRY, &currency)))
        name_currency(reading, currency);
    reading->cursor = ahead;
    return true;
}

static bool take_cent(AmountReading *reading) {
    PhraseCursor *cursor = &reading->cursor;
    int currency = 0;
    if (word_take_class(cursor, WORD_CENT, &currency)) {
        name_currency(reading, currency);
        return true;
    }
    return reading->setting.type == VALUE_MONEY && !reading->setting.searching && word_take(cursor, "p|c");
}

/* The "and five cents" or "fifty" after whole units. Without its word it must follow the currency's. */
static bool take_added_cents(AmountReading *reading, bool after_name) {
    PhraseCursor *cursor = &reading->cursor;
    Buffer *digits = reading->decimal.digits;
    const bool joined = word_take(cursor, "and|,");
    PhraseCursor ahead = *cursor;
    if (joined && after_name && word_take(&ahead, "a") && word_take(&ahead, "half")) {
        buffer_append(digits, STR("50"));
        *cursor = ahead;
        return true;
    }
    if (joined && word_take(cursor, "no")) {
        buffer_append(digits, STR("00"));
        return take_cent(reading);
    }
    const NumberRun run = number_take_run(cursor, false, digits);
    if (run.count == 0 || run.size > 2 || run.opened || cursor->ordinal ||
        (run.count > 1 && run.first[0].value > 0))
        return false;
    if (run.size == 1) {
        buffer_push(digits, VECTOR_LAST(*digits));
        digits->items[digits->count - 2] = '0';
    }
    return take_cent(reading) || (after_name && !(reading->setting.searching && (joined || run.size == 1)));
}

/* Whether it is the second "$" of "20 $30", which belongs to what follows. */
static bool starts_next_amount(PhraseCursor cursor) {
    return !word_comes_attached(&cursor) && word_take_class(&cursor, WORD_CURRENCY, NULL) &&
           word_comes(&cursor, WORD_NUMERAL) && word_comes_attached(&cursor);
}

static bool take_money_unit(AmountReading *reading, bool led) {
    PhraseCursor *cursor = &reading->cursor;
    if (take_cent(reading)) {
        const bool whole = decimal_places(&reading->decimal) == 0;
        decimal_shift(&reading->decimal, -2);
        return whole;
    }
    if (starts_next_amount(*cursor))
        return false;
    const bool named = take_currency(reading, false);
    if (cursor->at == cursor->end)
        return true;
    const bool after_name = named && (!led || ascii_is_letter(cursor->at[-1].key.data[0]));
    return (led || named) && decimal_places(&reading->decimal) == 0 && take_added_cents(reading, after_name);
}

/* In running text, a dash is a minus sign only if it leans on its number alone. */
static bool take_sign(PhraseCursor *cursor, bool searching) {
    PhraseCursor ahead = *cursor;
    if (!word_take_class(&ahead, WORD_SIGN, NULL))
        return false;
    if (searching && !ascii_is_letter(cursor->at->key.data[0]) &&
        (cursor->at->attached || !word_comes_attached(&ahead)))
        return false;
    *cursor = ahead;
    return true;
}

/* Where euros are spent, 1.000 is a thousand. */
static bool may_have_grouping_point(const AmountReading *reading) {
    const Decimal *decimal = &reading->decimal;
    return decimal_places(decimal) == 3 && decimal->digits->items[decimal->start] != '0' &&
           strcmp(glossary_currency_code(reading->currency), "EUR") == 0;
}

static bool take_amount(AmountReading *reading) {
    PhraseCursor *cursor = &reading->cursor;
    const QuantitySetting setting = reading->setting;
    bool negative = take_sign(cursor, setting.searching);
    const bool led = setting.priced && take_currency(reading, true);
    negative = negative || (led && take_sign(cursor, false));
    if (!quantity_take(cursor, setting, &reading->decimal))
        return false;
    if (setting.type == VALUE_MONEY || setting.priced) {
        if (cursor->ordinal || !take_money_unit(reading, led) || reading->currency == NONE ||
            may_have_grouping_point(reading))
            return false;
    } else if (!cursor->ordinal && !setting.searching) {
        word_take(cursor, "%|percent|per cent");
    }
    if (setting.type != VALUE_UNTYPED)
        decimal_shift(&reading->decimal, 0);
    if (setting.type == VALUE_NUMBER)
        decimal_trim(&reading->decimal);
    if (setting.type == VALUE_MONEY && decimal_places(&reading->decimal) == 1)
        buffer_push(reading->decimal.digits, '0');
    decimal_finish(&reading->decimal, negative);
    return true;
}

/* Dots and slashes must divide at least three groups, or it is a decimal or a fraction. */
static bool take_digits(PhraseCursor *cursor, Buffer *digits) {
    const NumberRun run = number_take_run(cursor, true, digits);
    return run.count > 0 && !cursor->ordinal && (!run.opened || run.count > 1 || run.size > 6) &&
           (!run.dotted || run.count > 2);
}

static uint32_t classes_among(PhraseCursor cursor) {
    uint32_t classes = 0;
    for (; cursor.at < cursor.end; cursor.at++)
        classes |= cursor.at->classes;
    return classes;
}

/* A typed slot may have caught the words around "about fifty" or "fifty dollars even". */
static PhraseCursor without_hedges(PhraseCursor cursor) {
    word_take(&cursor, "about|around|approximately|roughly|exactly|just|only|like");
    PhraseCursor last = cursor;
    last.at = cursor.end - (cursor.at < cursor.end);
    cursor.end -= word_take(&last, "even|exactly|total");
    return cursor;
}

bool amount_read(PhraseCursor cursor, ValueType type, bool searching, Buffer *value, const char **currency) {
    if (!searching && (type == VALUE_NUMBER || type == VALUE_MONEY))
        cursor = without_hedges(cursor);
    const uint32_t classes = classes_among(cursor);
    const bool priced = (classes & (WORD_MASK(WORD_CURRENCY) | WORD_MASK(WORD_CENT))) != 0;
    const bool lone_oh = cursor.end - cursor.at == 1 && word_is(cursor.at, WORD_OH) &&
                         (type == VALUE_UNTYPED || cursor.at->key.data[0] == 'o');
    if (lone_oh || (priced && type == VALUE_NUMBER) ||
        (searching && type == VALUE_MONEY && !priced && (classes & WORD_MASK(WORD_SCALE_SLANG)) == 0))
        return false;
    const size_t start = value->count;
    cursor.hearing = priced || type == VALUE_MONEY ? HEAR_AMOUNT : HEAR_DIGITS;
    AmountReading reading = {cursor, {type, searching, priced}, {value, start, start}, 0};
    const bool taken = type == VALUE_DIGITS ? take_digits(&reading.cursor, value) : take_amount(&reading);
    if (!taken || reading.cursor.at < cursor.end) {
        value->count = start;
        return false;
    }
    *currency = type == VALUE_MONEY ? glossary_currency_code(reading.currency) : "";
    return true;
}
