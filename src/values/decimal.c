#include "values/decimal.h"

static void insert(Buffer *buffer, size_t place, char c) {
    buffer_push(buffer, c);
    memmove(buffer->items + place + 1, buffer->items + place, buffer->count - 1 - place);
    buffer->items[place] = c;
}

void decimal_shift(Decimal *decimal, int power) {
    Buffer *digits = decimal->digits;
    for (; power < 0; power++)
        insert(digits, decimal->start, '0');
    for (decimal->point += (size_t)power; digits->count < decimal->point;)
        buffer_push(digits, '0');
    size_t first = decimal->start;
    while (first + 1 < decimal->point && digits->items[first] == '0')
        first++;
    memmove(digits->items + decimal->start, digits->items + first, digits->count - first);
    digits->count -= first - decimal->start;
    decimal->point -= first - decimal->start;
}

void decimal_multiply(Decimal *decimal, int factor) {
    Buffer *digits = decimal->digits;
    int carry = 0;
    for (size_t i = digits->count; i-- > decimal->start; carry /= 10) {
        carry += factor * (digits->items[i] - '0');
        digits->items[i] = (char)('0' + carry % 10);
    }
    for (; carry > 0; carry /= 10, decimal->point++)
        insert(digits, decimal->start, (char)('0' + carry % 10));
}

bool decimal_append_fraction(Buffer *digits, int64_t numerator, int64_t denominator) {
    enum { PLACES = 12 };
    for (int i = 0; i < PLACES && numerator > 0; i++) {
        buffer_push(digits, (char)('0' + 10 * numerator / denominator));
        numerator = 10 * numerator % denominator;
    }
    return numerator == 0;
}

void decimal_trim(Decimal *decimal) {
    while (decimal_places(decimal) > 0 && VECTOR_LAST(*decimal->digits) == '0')
        decimal->digits->count--;
}

void decimal_finish(Decimal *decimal, bool negative) {
    if (decimal_places(decimal) > 0)
        insert(decimal->digits, decimal->point, '.');
    if (negative)
        insert(decimal->digits, decimal->start, '-');
}
