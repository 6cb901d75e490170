#include "text/display.h"

#include <utf8proc.h>

#include "text/unicode.h"

enum { SHOWN_LIMIT = 160, NON_JOINER = 0x200C, JOINER = 0x200D };

void display_append(Buffer *out, Str text) {
    for (size_t position = 0; position < text.size;) {
        const int32_t code = utf8_next(text, &position);
        if (code == '\n' || code == '\t')
            buffer_append(out, code == '\n' ? STR("\\n") : STR("\\t"));
        else if (!unicode_is_blank(code) || unicode_is_space(code) || code == NON_JOINER || code == JOINER)
            utf8_append(out, code);
        else if (code <= 0xFF)
            buffer_printf(out, "\\x%02x", (unsigned)code);
        else
            buffer_printf(out, "\\u%04x", (unsigned)code);
    }
}

Str display_str(Arena *arena, Str text) {
    const size_t end = utf8_skip(text, 0, SHOWN_LIMIT);
    Buffer shown = {0};
    display_append(&shown, str_slice(text, 0, end));
    buffer_append(&shown, end < text.size ? STR("...") : STR(""));
    return arena_keep(arena, &shown);
}

int display_width(Str shown) {
    int width = 0;
    for (size_t position = 0; position < shown.size;)
        width += utf8proc_charwidth(utf8_next(shown, &position));
    return width;
}
