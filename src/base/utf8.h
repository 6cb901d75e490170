/* Reading and writing UTF-8. */
#ifndef RETAG_BASE_UTF8_H
#define RETAG_BASE_UTF8_H

#include "base/str.h"

enum { UNICODE_REPLACEMENT = 0xFFFD };

/* The code point at `*position`, which moves past it. A bad sequence reads as U+FFFD. */
int32_t utf8_next(Str text, size_t *position);
int32_t utf8_before(Str text, size_t position); /* 0 at the start */
void utf8_append(Buffer *buffer, int32_t code);
bool utf8_is_ascii(Str text);
size_t utf8_valid_prefix(Str text);                     /* text.size if all of it is valid */
void utf8_repair(Buffer *repaired, Str text);           /* appends, with U+FFFD for each bad sequence */
int utf8_length(Str text);                              /* in code points */
Str utf8_slice(Str text, int start, int end);           /* by code points */
size_t utf8_skip(Str text, size_t position, int count); /* the byte `count` code points on */

/* Cuts pieces out of a text by code points, in linear time as long as they come in order. */
typedef struct {
    Str text;
    size_t byte;
    int point;  /* the code point at `byte` */
    bool ascii; /* the text is known to be */
} SpanCursor;

static inline size_t span_cursor_skip(const SpanCursor *cursor, size_t byte, int count) {
    return cursor->ascii ? MIN(byte + (size_t)MAX(count, 0), cursor->text.size)
                         : utf8_skip(cursor->text, byte, count);
}

static inline Str span_cursor_take(SpanCursor *cursor, int start, int end) {
    const size_t first = span_cursor_skip(cursor, cursor->byte, start - cursor->point);
    cursor->byte = span_cursor_skip(cursor, first, end - start);
    cursor->point = end;
    return str_slice(cursor->text, first, cursor->byte);
}

#endif
