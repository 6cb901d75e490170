#include "encoder/charsmap.h"

#include <utf8proc.h>

#include "base/utf8.h"

/* The tokenizers library looks a whole grapheme up only if it has at most this many bytes. */
enum { SHORT_GRAPHEME = 5, UTF8_LONGEST = 4 };

static bool decode_base64(Str text, Buffer *bytes) {
    const Str digits = STR("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
    uint32_t bits = 0;
    int held = 0;
    for (size_t i = 0; i < text.size && text.data[i] != '='; i++) {
        const size_t digit = str_find(digits, text.data[i]);
        if (digit == digits.size)
            return false;
        bits = bits << 6 | (uint32_t)digit;
        held += 6;
        if (held >= 8) {
            held -= 8;
            buffer_push(bytes, (char)(bits >> held & 0xFF));
        }
    }
    return true;
}

static uint32_t word_at(const Charsmap *map, size_t index) {
    uint32_t word = 0;
    memcpy(&word, map->bytes.items + index * sizeof word, sizeof word);
    return word;
}

bool charsmap_decode(Charsmap *map, Str base64) {
    if (!decode_base64(base64, &map->bytes) || map->bytes.count < sizeof(uint32_t))
        return false;
    map->unit_count = word_at(map, 0) / sizeof(uint32_t);
    return (map->unit_count + 1) * sizeof(uint32_t) <= map->bytes.count;
}

/* Outside the trie, a unit whose label matches no byte and whose value is no replacement. */
static uint32_t unit_at(const Charsmap *map, uint32_t node) {
    return node < map->unit_count ? word_at(map, (size_t)node + 1) : UINT32_MAX;
}

/* An inner unit has a label in bits 0 to 7, "ends a key" in bit 8, and an offset from bit 10 on,
 * which bit 9 scales by 256. A leaf has bit 31 set, and a value under it. */
static uint32_t unit_offset(uint32_t unit) {
    return unit >> 10 << (unit & 0x200 ? 8 : 0);
}

/* The replacement of the shortest key that starts `text`, which stands for all of the text. */
static bool look_up(const Charsmap *map, Str text, Str *replacement) {
    const Str replacements = str_after(buffer_str(&map->bytes), (map->unit_count + 1) * sizeof(uint32_t));
    uint32_t node = unit_offset(unit_at(map, 0));
    for (size_t i = 0; i < text.size && text.data[i] != '\0'; i++) {
        const uint32_t byte = (unsigned char)text.data[i];
        const uint32_t unit = unit_at(map, node ^ byte);
        if ((unit & 0x800000FF) != byte)
            return false;
        node ^= byte ^ unit_offset(unit);
        if (unit & 0x100) {
            const Str rest = str_after(replacements, MIN(unit_at(map, node) & 0x7FFFFFFF, replacements.size));
            *replacement = str_slice(rest, 0, str_find(rest, '\0'));
            return true;
        }
    }
    return false;
}

static bool replace(const Charsmap *map, const Glyph *glyphs, size_t count, GlyphVector *out) {
    char bytes[SHORT_GRAPHEME + UTF8_LONGEST];
    size_t size = 0;
    for (size_t i = 0; i < count && size <= SHORT_GRAPHEME; i++)
        size += (size_t)utf8proc_encode_char(glyphs[i], (uint8_t *)bytes + size);
    Str replacement;
    if (size > SHORT_GRAPHEME || !look_up(map, (Str){bytes, size}, &replacement))
        return false;
    for (size_t position = 0; position < replacement.size;)
        VECTOR_PUSH(*out, utf8_next(replacement, &position));
    return true;
}

void charsmap_apply(const Charsmap *map, const Glyph *glyphs, size_t count, GlyphVector *out) {
    int32_t state = 0;
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && !utf8proc_grapheme_break_stateful(glyphs[end - 1], glyphs[end], &state))
            end++;
        if (end - start > 1 && replace(map, glyphs + start, end - start, out))
            continue;
        for (size_t i = start; i < end; i++)
            if (!replace(map, glyphs + i, 1, out))
                VECTOR_PUSH(*out, glyphs[i]);
    }
}
