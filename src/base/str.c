#include "base/str.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <xxhash.h>

int str_compare(Str a, Str b) {
    const size_t shared = MIN(a.size, b.size);
    const int order = shared > 0 ? memcmp(a.data, b.data, shared) : 0;
    return order != 0 ? order : COMPARE(a.size, b.size);
}

int str_compare_items(const void *a, const void *b) {
    return str_compare(*(const Str *)a, *(const Str *)b);
}

bool str_equal_caseless(Str a, Str b) {
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
            return false;
    return true;
}

bool str_starts_with(Str str, const char *prefix) {
    const size_t size = strlen(prefix);
    return str.size >= size && str_is(str_slice(str, 0, size), prefix);
}

bool str_ends_with(Str str, const char *suffix) {
    const size_t size = strlen(suffix);
    return str.size >= size && str_is(str_after(str, str.size - size), suffix);
}

Str str_trim(Str str) {
    while (str.size > 0 && ascii_is_space(str.data[0]))
        str = str_after(str, 1);
    while (str.size > 0 && ascii_is_space(str.data[str.size - 1]))
        str.size--;
    return str;
}

Str str_brief(Str str) {
    size_t end = 0;
    while (end < MIN(str.size, 80) && (unsigned char)str.data[end] >= ' ')
        end++;
    while (end > 0 && end < str.size && (str.data[end] & 0xC0) == 0x80)
        end--;
    return str_slice(str, 0, end);
}

size_t str_find(Str str, char c) {
    const char *found = str.size > 0 ? memchr(str.data, c, str.size) : NULL;
    return found != NULL ? (size_t)(found - str.data) : str.size;
}

size_t str_search(Str str, const char *needle) {
    const char *found = str.size > 0 ? memmem(str.data, str.size, needle, strlen(needle)) : NULL;
    return found != NULL ? (size_t)(found - str.data) : str.size;
}

size_t str_count(Str str, char c) {
    size_t count = 0;
    for (size_t i = str_find(str, c); i < str.size; i += 1 + str_find(str_after(str, i + 1), c))
        count++;
    return count;
}

bool str_next_piece(Str *rest, char separator, Str *piece) {
    if (rest->data == NULL)
        return false;
    const size_t end = str_find(*rest, separator);
    *piece = str_slice(*rest, 0, end);
    *rest = end < rest->size ? str_after(*rest, end + 1) : (Str){NULL, 0};
    return true;
}

bool str_next_word(Str *rest, Str *word) {
    size_t start = 0;
    while (start < rest->size && ascii_is_space(rest->data[start]))
        start++;
    size_t end = start;
    while (end < rest->size && !ascii_is_space(rest->data[end]))
        end++;
    *word = str_slice(*rest, start, end);
    *rest = str_after(*rest, end);
    return end > start;
}

enum { NUMBER_BYTES = 64 };

static bool terminate_number(Str str, char digits[NUMBER_BYTES]) {
    if (str.size == 0 || str.size >= NUMBER_BYTES)
        return false;
    memcpy(digits, str.data, str.size);
    digits[str.size] = '\0';
    return true;
}

bool str_to_integer(Str str, int64_t *value) {
    char digits[NUMBER_BYTES];
    char *end = NULL;
    if (!terminate_number(str, digits))
        return false;
    errno = 0;
    *value = strtoll(digits, &end, 10);
    return errno == 0 && end == digits + str.size;
}

bool str_to_number(Str str, double *value) {
    char digits[NUMBER_BYTES];
    char *end = NULL;
    if (!terminate_number(str, digits))
        return false;
    *value = strtod(digits, &end);
    return end == digits + str.size && isfinite(*value);
}

/* It gives up on most pairs at their first difference. */
bool str_is_within(Str a, Str b, int edits) {
    if (edits < 0 || MAX(a.size, b.size) - MIN(a.size, b.size) > (size_t)edits)
        return false;
    size_t same = 0;
    while (same < MIN(a.size, b.size) && a.data[same] == b.data[same])
        same++;
    if (same == MIN(a.size, b.size))
        return true;
    const bool swapped = same + 1 < MIN(a.size, b.size) && a.data[same] == b.data[same + 1] &&
                         a.data[same + 1] == b.data[same];
    return edits > 0 &&
           (str_is_within(str_after(a, same + 1), str_after(b, same + 1), edits - 1) ||
            str_is_within(str_after(a, same + 1), str_after(b, same), edits - 1) ||
            str_is_within(str_after(a, same), str_after(b, same + 1), edits - 1) ||
            (swapped && str_is_within(str_after(a, same + 2), str_after(b, same + 2), edits - 1)));
}

uint64_t str_hash(Str str, uint64_t seed) {
    return XXH3_64bits_withSeed(str.data, str.size, seed);
}

char *str_copy(Str str) {
    char *copy = NEW_ARRAY(char, str.size + 1);
    memory_copy(copy, str.data, str.size);
    return copy;
}

char *str_format(const char *format, ...) {
    Buffer buffer = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&buffer, format, arguments);
    va_end(arguments);
    return buffer.items;
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    VECTOR_RESERVE(*buffer, buffer->count + 64);
    const size_t room = buffer->capacity - buffer->count;
    const size_t size = (size_t)vsnprintf(buffer->items + buffer->count, room, format, arguments);
    if (size >= room) {
        VECTOR_RESERVE(*buffer, buffer->count + size + 1);
        vsnprintf(buffer->items + buffer->count, size + 1, format, again);
    }
    buffer->count += size;
    va_end(again);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_terminated(Buffer *buffer) {
    VECTOR_RESERVE(*buffer, buffer->count + 1);
    buffer->items[buffer->count] = '\0';
    return buffer->items;
}
