/* Values that the test spells out itself, on a calendar that it counts day by day. */
#include <inttypes.h>

#include "base/random.h"
#include "test.h"
#include "values/phrases.h"

static const char *const SMALL[] = {"zero",    "one",     "two",       "three",    "four",
                                    "five",    "six",     "seven",     "eight",    "nine",
                                    "ten",     "eleven",  "twelve",    "thirteen", "fourteen",
                                    "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"};
static const char *const TENS[] = {"twenty", "thirty",  "forty",  "fifty",
                                   "sixty",  "seventy", "eighty", "ninety"};
static const char *const MONTHS[] = {"January", "February", "March",     "April",   "May",      "June",
                                     "July",    "August",   "September", "October", "November", "December"};
static const char *const WEEKDAYS[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};

enum { ROUNDS = 500, CALENDAR_DAYS = 140 * 365, MARGIN = 9 * 366 };

typedef struct {
    int year, month, day, weekday;
} CountedDay;

typedef struct {
    Random random;
    Arena arena;
    Text text;
    Phrases phrases;
    ValueContext context;
    CountedDay *days; /* from 1970 */
} SpellingRig;

#define SAY(...) arena_printf(&rig->arena, __VA_ARGS__).data

static int below(SpellingRig *rig, int bound) {
    return random_below(&rig->random, bound);
}

static const char *spell(SpellingRig *rig, int64_t number) {
    static const char *const NAMES[] = {"trillion", "billion", "million", "thousand", "hundred"};
    static const int64_t SIZES[] = {1000000000000, 1000000000, 1000000, 1000, 100};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        if (number < SIZES[i])
            continue;
        const int64_t rest = number % SIZES[i];
        const char *head = SAY("%s %s", spell(rig, number / SIZES[i]), NAMES[i]);
        const char *joint = rest < 100 && below(rig, 2) ? " and " : " ";
        return rest > 0 ? SAY("%s%s%s", head, joint, spell(rig, rest)) : head;
    }
    if (number < 20 || number % 10 == 0)
        return number < 20 ? SMALL[number] : TENS[number / 10 - 2];
    static const char *const JOINTS[] = {" ", "-", " uh "};
    return SAY("%s%s%s", TENS[number / 10 - 2], JOINTS[below(rig, 3)], SMALL[number % 10]);
}

static const char *spell_pair(SpellingRig *rig, int number) {
    return SAY("%s%s", number < 10 ? "oh " : "", spell(rig, number));
}

/* It has that value by itself, and in a sentence it is the longest phrase at its start. */
static void check_phrase(SpellingRig *rig, ValueType type, const char *phrase, const char *expected) {
    text_set(&rig->text, str_from(phrase));
    phrases_set(&rig->phrases, &rig->text);
    const Str value = phrases_value(&rig->phrases, type, &rig->context).text;
    CHECK_THAT(str_is(value, expected), "%s: `%.*s`, not %s", phrase, STR_ARGS(value), expected);
    text_set(&rig->text, str_from(SAY("so about %s please", phrase)));
    phrases_set(&rig->phrases, &rig->text);
    PhraseEnds ends;
    phrases_ends(&rig->phrases, type, 2, &ends);
    CHECK_THAT(ends.count > 0 && ends.tokens[0] == text_length(&rig->text) - 1, "%s is not found", phrase);
}

static void run_rounds(void (*check)(SpellingRig *rig)) {
    SpellingRig rig = {.random = {1}, .days = NEW_ARRAY(CountedDay, CALENDAR_DAYS)};
    CountedDay day = {1970, 1, 1, 3};
    for (int i = 0; i < CALENDAR_DAYS; i++) {
        const bool leap = day.year % 4 == 0 && day.year != 2100;
        const int lengths[] = {31, 28 + leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
        rig.days[i] = day;
        day.weekday = (day.weekday + 1) % 7;
        day.day = day.day % lengths[day.month - 1] + 1;
        day.month = day.day > 1 ? day.month : day.month % 12 + 1;
        day.year += day.day == 1 && day.month == 1;
    }
    for (int i = 0; i < ROUNDS; i++, arena_reset(&rig.arena))
        check(&rig);
    free(rig.days);
    arena_free(&rig.arena);
    text_free(&rig.text);
    phrases_free(&rig.phrases);
}

static void check_amounts(SpellingRig *rig) {
    int64_t number = 0;
    for (int i = below(rig, 15); i >= 0; i--)
        number = 10 * number + (below(rig, 3) > 0 ? below(rig, 10) : 0);
    const int cents = 1 + below(rig, 99);
    const char *words = spell(rig, number);
    const char *price = SAY("%" PRId64 ".%02d", number, cents);
    check_phrase(rig, VALUE_NUMBER, words, SAY("%" PRId64, number));
    check_phrase(rig, VALUE_MONEY, SAY("%s euros and %s cents", words, spell(rig, cents)), price);
    check_phrase(rig, VALUE_MONEY, SAY("%s dollars %s", words, spell_pair(rig, cents)), price);
    check_phrase(rig, VALUE_MONEY, SAY("$%s million", price), SAY("%" PRId64 "0000", 100 * number + cents));
}

TEST(phrases_random, amounts_read_back) {
    run_rounds(check_amounts);
}

static const char *iso(SpellingRig *rig, int index) {
    const CountedDay day = rig->days[index];
    return SAY("%d-%02d-%02d", day.year, day.month, day.day);
}

static void check_full_dates(SpellingRig *rig) {
    const int index = below(rig, CALENDAR_DAYS);
    const CountedDay day = rig->days[index];
    const char *month = MONTHS[day.month - 1];
    const char *year = day.year % 100 == 0 || below(rig, 2)
                           ? spell(rig, day.year)
                           : SAY("%s %s", spell(rig, day.year / 100), spell_pair(rig, day.year % 100));
    rig->context.day_first = below(rig, 2);
    const int first = rig->context.day_first ? day.day : day.month;
    const char *const phrases[] = {
        SAY("%s %s %s", month, spell(rig, day.day), year),
        SAY("%s, %d %.3s %d", WEEKDAYS[day.weekday], day.day, month, day.year),
        SAY("%d/%d/%d", first, day.day + day.month - first, day.year),
        SAY("the %dth of %s %s", day.day, month, year),
        iso(rig, index),
    };
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        check_phrase(rig, VALUE_DATE, phrases[i], iso(rig, index));
}

TEST(phrases_random, full_dates_read_back) {
    run_rounds(check_full_dates);
}

/* Walks outwards from today to the first day with the fields that are not 0; the future wins a tie. */
static int walk(const SpellingRig *rig, int today, ValueTense tense, int month, int day,
                int weekday_from_one) {
    for (int step = 0;; step = step > 0 ? -step : 1 - step) {
        const CountedDay at = rig->days[today + step];
        if (step * tense >= 0 && (month == 0 || at.month == month) && (day == 0 || at.day == day) &&
            (weekday_from_one == 0 || at.weekday + 1 == weekday_from_one))
            return today + step;
    }
}

static void check_relative_dates(SpellingRig *rig) {
    const int today = MARGIN + below(rig, CALENDAR_DAYS - 2 * MARGIN);
    const ValueTense tense = (ValueTense)(below(rig, 3) - 1);
    rig->context =
        (ValueContext){.has_now = true, .now = (int64_t)today * 86400 + below(rig, 86400), .tense = tense};
    const CountedDay day = rig->days[below(rig, CALENDAR_DAYS)];
    const char *weekday = WEEKDAYS[day.weekday];
    const int count = 2 + below(rig, 200);
    const int monday = walk(rig, today, TENSE_PAST, 0, 0, 1);
    const struct {
        const char *phrase;
        int index;
    } cases[] = {
        {weekday, walk(rig, today, tense, 0, 0, day.weekday + 1)},
        {SAY("the %dth", day.day), walk(rig, today, tense, 0, day.day, 0)},
        {SAY("%s the %dth", weekday, day.day), walk(rig, today, tense, 0, day.day, day.weekday + 1)},
        {SAY("%s %d", MONTHS[day.month - 1], day.day), walk(rig, today, tense, day.month, day.day, 0)},
        {SAY("next %s", weekday), monday + 7 + day.weekday},
        {SAY("a week on %s", weekday), walk(rig, today, TENSE_FUTURE, 0, 0, day.weekday + 1) + 7},
        {"the third of next month", walk(rig, today + 1, TENSE_FUTURE, 0, 1, 0) + 2},
        {SAY("%s days ago", spell(rig, count)), today - count},
        {SAY("in %d weeks", count), today + 7 * count},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_phrase(rig, VALUE_DATE, cases[i].phrase, iso(rig, cases[i].index));
}

TEST(phrases_random, relative_dates_match_a_walk_through_the_calendar) {
    run_rounds(check_relative_dates);
}

static void check_times(SpellingRig *rig) {
    const int hour = below(rig, 24);
    const int minute = 1 + below(rig, 59);
    const int index = below(rig, CALENDAR_DAYS);
    const char *dial = SMALL[(hour + 11) % 12 + 1];
    const char *part = hour < 12 ? "morning" : hour < 18 ? "afternoon" : "evening";
    const char *expected = SAY("%02d:%02d:00", hour, minute);
    const char *const phrases[] = {
        SAY("%02d:%02d", hour, minute),
        SAY("%d.%02d%s", (hour + 11) % 12 + 1, minute, hour < 12 ? "am" : "PM"),
        SAY("%s %s %s", dial, spell_pair(rig, minute), hour < 12 ? "a m" : "p.m."),
        SAY("%d minutes past %s in the %s", minute, dial, part),
        SAY("%d minutes to %s in the %s", 60 - minute, SMALL[hour % 12 + 1], part),
    };
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        const char *moment = SAY("%sT%s", iso(rig, index), expected);
        check_phrase(rig, VALUE_TIME, phrases[i], expected);
        check_phrase(rig, VALUE_DATETIME, SAY("%s at %s", iso(rig, index), phrases[i]), moment);
        check_phrase(rig, VALUE_DATETIME, SAY("%s on %s", phrases[i], iso(rig, index)), moment);
    }
}

TEST(phrases_random, times_read_back) {
    run_rounds(check_times);
}
