/* Text that was not saved as UTF-8. */
#ifndef RETAG_BASE_ENCODING_H
#define RETAG_BASE_ENCODING_H

#include "base/str.h"

/* "UTF-8", "UTF-16LE" and so on, from a byte-order mark or from where the zero bytes lie; else NULL.
 * `*mark` is the size of the mark. */
const char *encoding_of_start(Str start, size_t *mark);

typedef enum {
    BYTES_ASCII,
    BYTES_UTF8,         /* perhaps damaged here and there */
    BYTES_WINDOWS_1252, /* accented letters and punctuation, few in a row */
    BYTES_DAMAGED,      /* nothing says what they are */
    BYTES_FOREIGN,      /* whole words of another encoding, on most lines */
} ByteKind;

ByteKind encoding_judge(Str bytes);
void encoding_append_windows_1252(Buffer *text, Str bytes);

/* Converts to UTF-8, a piece at a time. */
typedef struct Decoder Decoder;

Decoder *decoder_create(const char *encoding); /* NULL if iconv does not know the name */
void decoder_destroy(Decoder *decoder);

/* Appends to `text`. A bad sequence gives the byte 0xFF, which is never valid UTF-8, so that the caller
 * can tell. An empty piece marks the end. */
void decoder_run(Decoder *decoder, Str piece, Buffer *text);

#endif
