#include "read/durations.h"

#include <math.h>

bool duration_of_clock(Str text, double *seconds) {
    const size_t point = MIN(str_find(text, '.'), str_find(text, ','));
    const Str fraction = str_after(text, MIN(point + 1, text.size));
    int parts = 0;
    int64_t value = 0;
    *seconds = 0;
    for (Str rest = str_slice(text, 0, point), part; str_next_piece(&rest, ':', &part); parts++) {
        if (!str_to_integer(part, &value) || value < 0)
            return false;
        *seconds = 60 * *seconds + (double)value;
    }
    double scale = 0.1;
    for (size_t i = 0; i < fraction.size; i++, scale /= 10) {
        if (!ascii_is_digit(fraction.data[i]))
            return false;
        *seconds += scale * (fraction.data[i] - '0');
    }
    return parts == 2 || parts == 3;
}

/* Numbers, each followed by its unit. */
static double add_up_units(Str text) {
    double seconds = text.size > 0 ? 0 : NAN;
    for (size_t size = 0; text.size > 0; text = str_after(text, size + 1), size = 0) {
        double value = 0;
        while (size < text.size && !ascii_is_letter(text.data[size]))
            size++;
        if (size == text.size || !str_to_number(str_slice(text, 0, size), &value))
            return NAN;
        const char unit = ascii_lower(text.data[size]);
        seconds += value * (unit == 'h' ? 3600 : unit == 'm' ? 60 : unit == 's' ? 1 : (double)NAN);
    }
    return seconds;
}

/* Protocol buffers leave out a member that is zero. */
static double number_or_zero(const Json *value) {
    double number = 0;
    return str_to_number(json_text(value), &number) ? number : 0;
}

double duration_of_value(const Json *value, double units_a_second) {
    const Str text = json_text(value);
    double number = 0;
    if (value != NULL && value->kind == JSON_OBJECT)
        return number_or_zero(json_member(value, "seconds")) +
               number_or_zero(json_member(value, "nanos")) / 1e9;
    if (str_to_number(text, &number))
        return number / units_a_second;
    if (str_starts_with(text, "-") && duration_of_clock(str_after(text, 1), &number))
        return 0; /* it was being said as Teams began to listen */
    if (duration_of_clock(text, &number))
        return number;
    return add_up_units(str_after(text, str_starts_with(text, "PT") ? 2 : 0));
}
