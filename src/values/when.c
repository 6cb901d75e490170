#include "values/when.h"

#include <time.h>

#include "values/glossary.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, WEEK = 7 * DAY, LEAP_YEAR = 2000 };

/* The hours that each DayPart can mean. Past 24 they are the next day's. */
static const struct { int first, last; } PARTS[] = {{0, 11}, {12, 19}, {15, 23}, {17, 28}}, DAYTIME = {7, 18};

/* By TimeUnit. */
static const struct {
    int seconds, months;
} UNITS[] = {{1, 0}, {MINUTE, 0}, {HOUR, 0}, {DAY, 0}, {WEEK, 0}, {2 * WEEK, 0}, {0, 1}, {0, 12}};

/* Months and days that are out of range carry over. */
static int64_t midnight_of(int year, int month, int day) {
    return timegm(&(struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day});
}

typedef struct {
    int year, month, day, weekday, seconds;
} CalendarDay;

static CalendarDay day_of(int64_t seconds) {
    struct tm parts = {0};
    gmtime_r(&(time_t){seconds}, &parts);
    return (CalendarDay){parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, (parts.tm_wday + 6) % 7,
                         HOUR * parts.tm_hour + MINUTE * parts.tm_min + parts.tm_sec};
}

static int month_length(int year, int month) {
    return day_of(midnight_of(year, month + 1, 0)).day;
}

/* Gauss's rule for the Gregorian calendar, with Lichtenberg's correction. */
static int64_t easter_of(int year) {
    const int century = year / 100;
    const int solar = (3 * century + 3) / 4;
    const int seed = (19 * (year % 19) + 15 + solar - (8 * century + 13) / 25) % 30;
    const int64_t full_moon = midnight_of(year, 3, 21 + seed - (seed + year % 19 / 11) / 29);
    return full_moon + DAY * (7 - (day_of(full_moon).weekday + 1) % 7);
}

/* Turns the fields that hold several things into plain ones. */
static When unpack(When when, bool day_first) {
    const int *fields = when.fields;
    if (when_has(&when, WHEN_YEAR_LAST)) {
        when_set(&when, WHEN_FIRST, fields[WHEN_YEAR_LAST] / 1000000);
        when_set(&when, WHEN_SECOND, fields[WHEN_YEAR_LAST] / 10000 % 100);
        when_set(&when, WHEN_YEAR, fields[WHEN_YEAR_LAST] % 10000);
    }
    if (when_has(&when, WHEN_FIRST)) {
        const bool swapped = day_first ? fields[WHEN_SECOND] <= 12 : fields[WHEN_FIRST] > 12;
        when_set(&when, WHEN_MONTH, fields[swapped ? WHEN_SECOND : WHEN_FIRST]);
        when_set(&when, WHEN_DAY, fields[swapped ? WHEN_FIRST : WHEN_SECOND]);
    }
    if (when_has(&when, WHEN_YYYYMMDD)) {
        when_set(&when, WHEN_YEAR, fields[WHEN_YYYYMMDD] / 10000);
        when_set(&when, WHEN_MONTH, fields[WHEN_YYYYMMDD] / 100 % 100);
        when_set(&when, WHEN_DAY, fields[WHEN_YYYYMMDD] % 100);
    }
    if (when_has(&when, WHEN_HHMM)) {
        when_set(&when, WHEN_HOUR, fields[WHEN_HHMM] / 100);
        when_set(&when, WHEN_MINUTE, fields[WHEN_HHMM] % 100);
    }
    return when;
}

/* Seconds from the midnight that starts the day, which may be over a day's; or -1. */
static int clock_of(const When *when) {
    const int *fields = when->fields;
    const int hour = fields[WHEN_HOUR];
    const bool has_meridiem = when_has(when, WHEN_MERIDIEM);
    const bool has_part = when_has(when, WHEN_PART);
    const int lead = MINUTE * (fields[WHEN_TO] ? -fields[WHEN_LEAD] : fields[WHEN_LEAD]);
    int clock = HOUR * hour + MINUTE * fields[WHEN_MINUTE] + fields[WHEN_SECONDS] + lead;
    const bool exact = hour == 0 || hour > 12 || (fields[WHEN_EXACT] && !has_meridiem && !has_part);
    if (fields[WHEN_MINUTE] > 59 || clock < 0 || hour > 24 || (has_meridiem && hour == 12 && lead < 0))
        return -1;
    if (has_meridiem && exact && clock / (12 * HOUR) % 2 != fields[WHEN_MERIDIEM] / 12)
        return -1;
    if (has_meridiem && !exact)
        clock = clock % (12 * HOUR) + HOUR * fields[WHEN_MERIDIEM];
    if ((has_meridiem || exact) && !has_part)
        return clock;
    const int period = has_meridiem || exact ? DAY : 12 * HOUR;
    const int first = HOUR * (has_part ? PARTS[fields[WHEN_PART]].first : DAYTIME.first);
    clock = first + (clock - first + 2 * DAY) % period;
    return !has_part || clock / HOUR <= PARTS[fields[WHEN_PART]].last ? clock : -1;
}

static bool is_possible(const When *when) {
    const int month = when->fields[WHEN_MONTH];
    const int day = when->fields[WHEN_DAY];
    const int year = when_has(when, WHEN_YEAR) ? when->fields[WHEN_YEAR] : LEAP_YEAR;
    if (when_has(when, WHEN_MONTH) && when_has(when, WHEN_DAY) &&
        (month < 1 || month > 12 || day == 0 || day > month_length(year, month)))
        return false;
    return !when_has(when, WHEN_HOUR) || clock_of(when) >= 0;
}

bool when_is_possible(const When *when) {
    const When plain = unpack(*when, false);
    return is_possible(&plain);
}

/* A search for the day that a phrase means. Days are the seconds of their midnights. */
typedef struct {
    When when;
    const ValueContext *context;
    CalendarDay now;
    int64_t today;
    int64_t origin; /* a day from here on is in the future, given the phrase's time of day */
    ValueTense tense;
} DaySearch;

static bool find_in_month(const When *when, int year, int month, int64_t *day) {
    const int *fields = when->fields;
    if (when_has(when, WHEN_EASTER)) {
        *day = easter_of(year) + DAY * fields[WHEN_EASTER];
        return true;
    }
    const int length = month_length(year, month);
    int number = fields[WHEN_DAY] < 0 ? length : fields[WHEN_DAY];
    if (when_has(when, WHEN_NTH)) {
        const int earliest = fields[WHEN_NTH] < 0 ? length - 6 : 7 * fields[WHEN_NTH] - 6;
        number =
            earliest + (fields[WHEN_WEEKDAY] - day_of(midnight_of(year, month, earliest)).weekday + 7) % 7;
    }
    *day = midnight_of(year, month, number);
    return number <= length;
}

/* The day that fits, `step` centuries, years, months, weeks or days from now: whichever is left open. */
static bool find_occurrence(const DaySearch *search, int step, int64_t *day) {
    const When *when = &search->when;
    const CalendarDay now = search->now;
    const int month = when->fields[WHEN_MONTH];
    if (when_has(when, WHEN_SHORT_YEAR))
        return find_in_month(when, 100 * (now.year / 100 + step) + when->fields[WHEN_SHORT_YEAR], month, day);
    if (when_has(when, WHEN_MONTH) || when_has(when, WHEN_EASTER))
        return find_in_month(when, now.year + step, month, day);
    if (when_has(when, WHEN_DAY) || when_has(when, WHEN_NTH))
        return find_in_month(when, now.year, now.month + step, day);
    const bool weekly = when_has(when, WHEN_WEEKDAY);
    *day = search->today + DAY * (weekly ? 7 * step + when->fields[WHEN_WEEKDAY] - now.weekday : step);
    return true;
}

static bool fits_weekday(const When *when, int64_t day) {
    return !when_has(when, WHEN_WEEKDAY) || day_of(day).weekday == when->fields[WHEN_WEEKDAY];
}

/* The closest occurrence on one side. A weekday picks among months, but is a mistake if it is not that of
 * the closest "march 7". A Friday the 31st can be 20 months from the next. */
static bool find_neighbour(const DaySearch *search, int side, int64_t *day) {
    enum { STEPS = 21 };
    const When *when = &search->when;
    for (int step = -1; step <= STEPS; step++)
        if (find_occurrence(search, side * step, day) && side * (*day - search->origin) >= 0 &&
            !(when->fields[WHEN_OTHER_DAY] && *day == search->today) &&
            (when_has(when, WHEN_MONTH) || fits_weekday(when, *day)))
            return fits_weekday(when, *day);
    return false;
}

static bool names_day(const When *when) {
    return when_has(when, WHEN_DAYS) || when_has(when, WHEN_DAY) || when_has(when, WHEN_WEEKDAY) ||
           when_has(when, WHEN_EASTER);
}

/* "Friday at ten" is on the day that "friday" is. */
static bool find_nearest(const DaySearch *search, int64_t *day) {
    const int64_t origin = names_day(&search->when) ? search->today : search->origin;
    int64_t before = 0;
    const bool past = search->tense != TENSE_FUTURE && find_neighbour(search, -1, &before);
    const bool future = search->tense != TENSE_PAST && find_neighbour(search, 1, day);
    if (past && (!future || origin - before < *day - origin))
        *day = before;
    return past || future;
}

/* "Next friday" is in next week, but "next christmas" is the first to come. "This friday" is in this week,
 * unless the tense rules that out. */
static bool find_which(DaySearch *search, int64_t *day) {
    When *when = &search->when;
    const int which = when->fields[WHEN_WHICH];
    if (which == 0)
        return (find_occurrence(search, 0, day) && search->tense * (*day - search->today) >= 0) ||
               find_nearest(search, day);
    if (when_has(when, WHEN_WEEKDAY) && !when_has(when, WHEN_DAY) && !when_has(when, WHEN_NTH))
        return find_occurrence(search, which, day);
    when_set(when, WHEN_OTHER_DAY, 1);
    return find_neighbour(search, which, day);
}

/* A year of two digits is more often one of birth than one far ahead. */
static bool find_relative_day(DaySearch *search, int64_t *day) {
    enum { YEARS_AHEAD = 20 };
    static const WhenField STEPPED[] = {WHEN_YEARS, WHEN_MONTHS, WHEN_WEEKS};
    const When *when = &search->when;
    if (when_has(when, WHEN_DAYS)) {
        *day = search->today + DAY * when->fields[WHEN_DAYS];
        const CalendarDay found = day_of(*day);
        return (!when_has(when, WHEN_DAY) || found.day == when->fields[WHEN_DAY]) &&
               (!when_has(when, WHEN_MONTH) || found.month == when->fields[WHEN_MONTH]) &&
               (!when_has(when, WHEN_YEAR) || found.year == when->fields[WHEN_YEAR]);
    }
    for (size_t i = 0; i < COUNT_OF(STEPPED); i++)
        if (when_has(when, STEPPED[i]))
            return find_occurrence(search, when->fields[STEPPED[i]], day);
    if (when_has(when, WHEN_SHORT_YEAR) && search->tense == TENSE_NEAREST) {
        search->origin = midnight_of(search->now.year + YEARS_AHEAD, search->now.month, search->now.day);
        return find_neighbour(search, -1, day);
    }
    return when_has(when, WHEN_WHICH) ? find_which(search, day) : find_nearest(search, day);
}

/* Without a reference time, a year of two digits lies between 1969 and 2068, as in POSIX. That must then be
 * surely past, or not surely so, if the type says which. */
static bool find_day(DaySearch *search, int64_t *day, bool *relative) {
    enum { SURELY_PAST = 2025 };
    const When *when = &search->when;
    const int month = when->fields[WHEN_MONTH];
    const int short_year = when->fields[WHEN_SHORT_YEAR];
    const int year = short_year + (short_year < 69 ? 2000 : 1900);
    if (when_has(when, WHEN_YEAR) && !when_has(when, WHEN_DAYS))
        return find_in_month(when, when->fields[WHEN_YEAR], month, day);
    *relative = true;
    if (search->context->has_now)
        return find_relative_day(search, day);
    return when_has(when, WHEN_SHORT_YEAR) &&
           search->tense != (year <= SURELY_PAST ? TENSE_FUTURE : TENSE_PAST) &&
           find_in_month(when, year, month, day);
}

/* A month after 31 January is the last of February. Half a week or a month is no exact span. */
static bool add_span(const When *when, int64_t *seconds) {
    const int *fields = when->fields;
    const int unit = fields[WHEN_UNIT];
    const int more = fields[WHEN_MORE_UNIT];
    const int64_t halves = 2 * (int64_t)fields[WHEN_COUNT] + fields[WHEN_HALF];
    if (fields[WHEN_HALF] && unit != UNIT_MINUTE && unit != UNIT_HOUR && unit != UNIT_YEAR)
        return false;
    const int months = (int)halves * UNITS[unit].months / 2 + fields[WHEN_MORE_COUNT] * UNITS[more].months;
    const CalendarDay from = day_of(*seconds);
    const int month = from.month + fields[WHEN_DIRECTION] * months;
    const int64_t span =
        halves * UNITS[unit].seconds / 2 + (int64_t)fields[WHEN_MORE_COUNT] * UNITS[more].seconds;
    *seconds = midnight_of(from.year, month, MIN(from.day, month_length(from.year, month))) + from.seconds +
               fields[WHEN_DIRECTION] * span;
    return true;
}

/* Whether a day is named and its night has run into the next, so that either date may be meant. Only
 * "midnight tonight" and its like leave no doubt. */
static bool is_doubtful_night(const When *when, int clock) {
    return names_day(when) && clock >= DAY && (clock >= DAY + HOUR || !when_has(when, WHEN_PART));
}

bool when_resolve(const When *said, ValueType type, const ValueContext *context, int64_t *seconds,
                  bool *relative) {
    DaySearch search = {.when = unpack(*said, context->day_first), .context = context};
    const When *when = &search.when;
    if (!is_possible(when))
        return false;
    search.now = day_of(context->has_now ? context->now : 0);
    search.today = midnight_of(search.now.year, search.now.month, search.now.day);
    search.tense = when_has(when, WHEN_TENSE) ? (ValueTense)when->fields[WHEN_TENSE] : context->tense;
    const int clock =
        when_has(when, WHEN_HOUR) ? clock_of(when) : when->fields[WHEN_NOW] * search.now.seconds;
    search.origin = search.today + (type == VALUE_DATETIME ? search.now.seconds - clock : 0);
    *relative |= when_has(when, WHEN_NOW);
    if (when_has(when, WHEN_NOW) && (!context->has_now || (context->lacks_clock && type != VALUE_DATE)))
        return false;
    int64_t day = 0;
    if (type != VALUE_TIME &&
        (is_doubtful_night(when, clock) || !find_day(&search, &day, relative) || !fits_weekday(when, day)))
        return false;
    *seconds = day + clock;
    if (!add_span(when, seconds))
        return false;
    const int seek = when->fields[WHEN_SEEK];
    *seconds +=
        DAY * seek * (1 + (seek * (when->fields[WHEN_LAST_WEEKDAY] - day_of(*seconds).weekday) + 6) % 7);
    const CalendarDay found = day_of(*seconds);
    if (type == VALUE_TIME)
        *seconds = found.seconds;
    if (when_has(when, WHEN_LAST_WEEKDAY) && found.weekday != when->fields[WHEN_LAST_WEEKDAY])
        return false;
    return found.year >= 1000 && found.year <= 9999;
}

void when_write(int64_t seconds, ValueType type, Buffer *text) {
    const CalendarDay day = day_of(seconds);
    if (type != VALUE_TIME)
        buffer_printf(text, "%04d-%02d-%02d", day.year, day.month, day.day);
    if (type == VALUE_DATETIME)
        buffer_push(text, 'T');
    if (type != VALUE_DATE)
        buffer_printf(text, "%02d:%02d:%02d", day.seconds / HOUR, day.seconds % HOUR / MINUTE,
                      day.seconds % MINUTE);
}
