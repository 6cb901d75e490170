#include "base/utf8.h"

#include <utf8proc.h>

static bool is_continuation(char byte) {
    return (byte & 0xC0) == 0x80;
}

/* Negative for a bad sequence, which is a byte and the continuation bytes it announced. */
static int32_t decode(Str text, size_t *position) {
    const unsigned char lead = (unsigned char)text.data[*position];
    if (lead < 0x80) {
        ++*position;
        return lead;
    }
    int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text.data + *position,
                                                   (utf8proc_ssize_t)(text.size - *position), &code);
    if (size > 0) {
        *position += (size_t)size;
        return code;
    }
    int announced = lead > 0xF4 ? 0 : (lead >= 0xC2) + (lead >= 0xE0) + (lead >= 0xF0);
    do
        ++*position;
    while (announced-- > 0 && *position < text.size && is_continuation(text.data[*position]));
    return -1;
}

int32_t utf8_next(Str text, size_t *position) {
    const int32_t code = decode(text, position);
    return code < 0 ? UNICODE_REPLACEMENT : code;
}

int32_t utf8_before(Str text, size_t position) {
    if (position == 0)
        return 0;
    do
        position--;
    while (position > 0 && is_continuation(text.data[position]));
    return utf8_next(text, &position);
}

void utf8_append(Buffer *buffer, int32_t code) {
    VECTOR_RESERVE(*buffer, buffer->count + 4);
    buffer->count += (size_t)utf8proc_encode_char(code, (uint8_t *)buffer->items + buffer->count);
}

bool utf8_is_ascii(Str text) {
    unsigned char bits = 0;
    for (size_t i = 0; i < text.size; i++)
        bits |= (unsigned char)text.data[i];
    return bits < 0x80;
}

size_t utf8_valid_prefix(Str text) {
    if (utf8_is_ascii(text))
        return text.size;
    for (size_t position = 0; position < text.size;) {
        const size_t start = position;
        if (decode(text, &position) < 0)
            return start;
    }
    return text.size;
}

void utf8_repair(Buffer *repaired, Str text) {
    for (size_t position = 0; position < text.size;)
        utf8_append(repaired, utf8_next(text, &position));
}

int utf8_length(Str text) {
    int length = 0;
    for (size_t i = 0; i < text.size; i++)
        length += !is_continuation(text.data[i]);
    return length;
}

size_t utf8_skip(Str text, size_t position, int count) {
    enum { STRIDE = 8 };
    for (uint64_t bytes; count >= STRIDE && position + STRIDE <= text.size;
         count -= STRIDE, position += STRIDE) {
        memcpy(&bytes, text.data + position, STRIDE);
        if (bytes & 0x8080808080808080)
            break;
    }
    for (; count > 0 && position < text.size; count--) {
        if ((unsigned char)text.data[position] < 0x80)
            position++;
        else
            utf8_next(text, &position);
    }
    return position;
}

Str utf8_slice(Str text, int start, int end) {
    const size_t first = utf8_skip(text, 0, start);
    return str_slice(text, first, utf8_skip(text, first, end - start));
}
