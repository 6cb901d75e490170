#include "read/clock.h"

#include "base/utf8.h"
#include "batch/calls.h"

#include <math.h>
#include <time.h>

static const TurnTime NO_TIME = {.seconds = NAN};

/* Each list ends in NULL. Two-digit years come first, since %Y would take those as they stand. */
static const char *const PLAIN_DATES[] = {
    "%Y-%m-%d",  "%Y/%m/%d",     "%d.%m.%y",      "%d.%m.%Y", "%d-%b-%y",    "%d-%b-%Y", "%d %b %Y",
    "%b %d, %Y", "%a, %d %b %Y", "%a, %b %d, %Y", "%b %d %Y", "%a %b %d %Y", "%Y%m%d",   NULL};
static const char *const MONTH_FIRST[] = {"%m/%d/%y", "%m/%d/%Y", "%m-%d-%Y", NULL};
static const char *const DAY_FIRST[] = {"%d/%m/%y", "%d/%m/%Y", "%d-%m-%Y", NULL};

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " ");
}

static const char *take_date(const char *text, const char *const *forms, double *seconds) {
    for (; *forms != NULL; forms++) {
        struct tm parts = {0};
        const char *rest = strptime(text, *forms, &parts);
        const int day = parts.tm_mday;
        if (rest == NULL || strchr("Tt ,", *rest) == NULL || parts.tm_year < 0)
            continue;
        *seconds = (double)timegm(&parts);
        if (parts.tm_mday == day)
            return rest + strspn(rest, "Tt ,");
    }
    return NULL;
}

/* Up to three numbers joined by colons, the last with any fraction after a point or a comma. */
static const char *take_fields(const char *text, double fields[3], int *count) {
    for (*count = 0; *count < 3 && ascii_is_digit(*text); text += *text == ':') {
        double *field = &fields[(*count)++];
        for (*field = 0; ascii_is_digit(*text); text++)
            *field = 10 * *field + (*text - '0');
        if ((*text == '.' || *text == ',') && ascii_is_digit(text[1])) {
            double digits = 0;
            double scale = 1;
            for (text++; ascii_is_digit(*text); text++, scale *= 10)
                digits = 10 * digits + (*text - '0');
            *field += digits / scale;
            break;
        }
        if (*text != ':')
            break;
    }
    return text;
}

static const char *take_half_of_day(const char *text, double *hours) {
    const bool afternoon = strncasecmp(text, "pm", 2) == 0;
    if (!afternoon && strncasecmp(text, "am", 2) != 0)
        return text;
    *hours = fmod(*hours, 12) + 12 * afternoon;
    return skip_spaces(text + 2);
}

/* A zone's name gives no offset, since several zones may share one. */
static const char *take_zone(const char *text, int *zone) {
    static const char CAPITALS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    struct tm parts = {0};
    text += strncmp(text, "UTC", 3) == 0 || strncmp(text, "GMT", 3) == 0 ? 3 : 0;
    const char *rest = strptime(text, "%z", &parts);
    *zone = (int)parts.tm_gmtoff;
    rest = skip_spaces(rest != NULL ? rest : text);
    const size_t capitals = strspn(rest, CAPITALS);
    const bool is_name = *rest == '(' || *rest == '[' || (capitals > 0 && strchr(rest, '/') != NULL) ||
                         (capitals >= 3 && rest[capitals] == '\0');
    return is_name ? rest + strlen(rest) : rest;
}

static TurnTime read_time_of_day(const char *text, TurnTime time) {
    double fields[3] = {0};
    int count = 0;
    text = take_half_of_day(skip_spaces(take_fields(text, fields, &count)), &fields[0]);
    if (count == 1 && fields[0] > 24) { /* HHMMSS */
        fields[2] = fmod(fields[0], 100);
        fields[1] = fmod(floor(fields[0] / 100), 100);
        fields[0] = floor(fields[0] / 10000);
    }
    text = take_zone(text, &time.zone);
    time.seconds += 3600 * fields[0] + 60 * fields[1] + fields[2] - time.zone;
    return *text == '\0' && fields[0] <= 24 && fields[1] < 60 && fields[2] < 61 ? time : NO_TIME;
}

/* No call lasts three years, so a number that large is Unix time, in seconds or in their thousandths. */
static TurnTime read_number(double seconds) {
    while (seconds >= 1e11 && isfinite(seconds))
        seconds /= 1000;
    return isfinite(seconds) ? (TurnTime){seconds, .dated = seconds >= 1e8} : NO_TIME;
}

static TurnTime read_undated(const char *text) {
    char *end = NULL;
    const double number = strtod(text, &end);
    if (end != text && (*end == '\0' || strcmp(end, "s") == 0))
        return read_number(number);
    double fields[3] = {0};
    int count = 0;
    const char *rest = skip_spaces(take_fields(text, fields, &count));
    const bool of_day = *rest != '\0';
    if (count == 0 || *take_half_of_day(rest, &fields[0]) != '\0')
        return NO_TIME;
    double seconds = 0;
    for (int i = 0; i < (of_day ? 3 : count); i++)
        seconds = 60 * seconds + fields[i];
    TurnTime time = read_number(seconds);
    time.of_day = (of_day || count == 3) && seconds < DAY_SECONDS;
    return time;
}

/* YYYYMMDDhhmm[ss]. Unix time has had 10, 13, 16 or 19 digits since 2001. */
static TurnTime read_compact(const char *text) {
    const size_t size = strlen(text);
    struct tm parts = {0};
    if ((size != 12 && size != 14) || strspn(text, "0123456789") != size)
        return NO_TIME;
    const char *rest = strptime(text, size == 12 ? "%Y%m%d%H%M" : "%Y%m%d%H%M%S", &parts);
    return rest == text + size && text[0] == '2' ? (TurnTime){(double)timegm(&parts), .dated = true}
                                                 : NO_TIME;
}

/* Most times are a few digits of seconds. Both parts of the quotient are exact, so it is what strtod gives.
 */
static double read_short_number(Str text) {
    enum { SHORT_BYTES = 11 };
    double digits = 0;
    double scale = 0;
    if (text.size > SHORT_BYTES || !ascii_is_digit(text.data[0]))
        return NAN;
    for (size_t i = 0; i < text.size; i++) {
        if (!ascii_is_digit(text.data[i]) && (text.data[i] != '.' || scale > 0))
            return NAN;
        scale = text.data[i] == '.' ? 1 : 10 * scale;
        digits = text.data[i] == '.' ? digits : 10 * digits + (text.data[i] - '0');
    }
    return scale > 0 ? digits / scale : digits;
}

TurnTime turn_time_read(Str text, bool day_first) {
    char copy[64] = {0};
    text = str_trim(text);
    if (text.size == 0 || text.size >= sizeof copy)
        return NO_TIME;
    const double seconds = read_short_number(text);
    if (!isnan(seconds))
        return read_number(seconds);
    for (size_t at = 0, size = 0; at < text.size; size++) { /* spreadsheets put a no-break space before PM */
        const int32_t code = utf8_next(text, &at);
        copy[size] = (char)(code == 0xA0 || code == 0x202F ? ' ' : code < 0x80 ? code : '?');
    }
    TurnTime time = read_compact(copy);
    time = isnan(time.seconds) ? read_undated(copy) : time;
    if (!isnan(time.seconds))
        return time;
    const char *const *const lists[] = {PLAIN_DATES, day_first ? DAY_FIRST : MONTH_FIRST,
                                        day_first ? MONTH_FIRST : DAY_FIRST};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const char *rest = take_date(copy, lists[i], &time.seconds);
        if (rest != NULL)
            return read_time_of_day(rest, (TurnTime){time.seconds, .dated = true, .swapped = i == 2});
    }
    return NO_TIME;
}
