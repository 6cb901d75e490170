#include "values/moment.h"

#include <time.h>

/* Takes one of the `marks`, if there are any, and then `digits` digits. Otherwise nothing moves. */
static bool take(Str *rest, const char *marks, size_t digits, int least, int most, int *value) {
    const size_t start = marks[0] != '\0';
    if (rest->size < start + digits || (start > 0 && str_count(str_from(marks), rest->data[0]) == 0))
        return false;
    int number = 0;
    for (size_t i = start; i < start + digits; i++) {
        if (!ascii_is_digit(rest->data[i]))
            return false;
        number = 10 * number + (rest->data[i] - '0');
    }
    if (number < least || number > most)
        return false;
    *value = number;
    *rest = str_after(*rest, start + digits);
    return true;
}

/* Seconds ahead of UTC. */
static int take_zone(Str *rest) {
    const int sign = str_starts_with(*rest, "-") ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    if (str_starts_with(*rest, "Z"))
        *rest = str_after(*rest, 1);
    else if (take(rest, "+-", 2, 0, 14, &hours) && !take(rest, ":", 2, 0, 59, &minutes))
        take(rest, "", 2, 0, 59, &minutes);
    return sign * (3600 * hours + 60 * minutes);
}

static int take_time_of_day(Str *text) {
    enum { FRACTION_DIGITS = 9 };
    Str rest = *text;
    int hour = 0;
    int minute = 0;
    int second = 0;
    int unused = 0;
    if (!take(&rest, "T ", 2, 0, 24, &hour) || !take(&rest, ":", 2, 0, 59, &minute))
        return 0;
    if (take(&rest, ":", 2, 0, 60, &second) && take(&rest, ".,", 1, 0, 9, &unused))
        for (int i = 1; i < FRACTION_DIGITS; i++)
            take(&rest, "", 1, 0, 9, &unused);
    const int zone = take_zone(&rest);
    *text = rest;
    return 3600 * hour + 60 * minute + second - zone;
}

size_t moment_read(Str text, int64_t *seconds) {
    Str rest = text;
    struct tm date = {0};
    if (!take(&rest, "", 4, 1900, 2099, &date.tm_year) || !take(&rest, "-/", 2, 1, 12, &date.tm_mon) ||
        !take(&rest, "-/", 2, 1, 31, &date.tm_mday))
        return 0;
    date.tm_year -= 1900;
    date.tm_mon--;
    const int time = take_time_of_day(&rest);
    if (seconds != NULL)
        *seconds = (int64_t)timegm(&date) + time;
    return rest.size > 0 && ascii_is_digit(rest.data[0]) ? 0 : text.size - rest.size;
}

static bool take_day_or_month(Str *rest, const char *marks, int *value) {
    return take(rest, marks, 2, 1, 31, value) || take(rest, marks, 1, 1, 9, value);
}

/* A year of two digits needs slashes, since 12-10-31 is as likely a bank's sort code. */
size_t moment_size(Str text) {
    Str rest = text;
    int first = 0;
    int second = 0;
    int year = 0;
    if (!take_day_or_month(&rest, "", &first) || !take_day_or_month(&rest, "-/.", &second) ||
        MIN(first, second) > 12 ||
        !(take(&rest, "-/.", 4, 1900, 2099, &year) || take(&rest, "/", 2, 0, 99, &year)))
        return moment_read(text, NULL);
    take_time_of_day(&rest);
    return rest.size > 0 && ascii_is_digit(rest.data[0]) ? 0 : text.size - rest.size;
}
