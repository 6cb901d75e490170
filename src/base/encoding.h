/* The one place where bytes become text. iconv does all the converting. */
#ifndef RETAG_BASE_ENCODING_H
#define RETAG_BASE_ENCODING_H

#include "base/str.h"

typedef struct Decoder Decoder;

/* For the bytes that begin with `start`. A byte-order mark, whose size is put in `*mark`, overrides `named`,
 * which may be NULL. Returns NULL if iconv does not know the encoding. */
Decoder *decoder_create(Str start, const char *named, size_t *mark);
void decoder_destroy(Decoder *decoder);

const char *decoder_name(const Decoder *decoder); /* of what it converts from, or else UTF-8 */

/* Whether the bytes must go through decoder_run. Otherwise they are UTF-8, or Windows-1252. */
bool decoder_converts(const Decoder *decoder);

/* Appends to `text`. A bad sequence gives the byte 0xFF, which is never valid UTF-8, so that the caller
 * can tell. An empty piece marks the end. */
void decoder_run(Decoder *decoder, Str piece, Buffer *text);

typedef enum {
    BYTES_ASCII,
    BYTES_UTF8,         /* perhaps damaged here and there */
    BYTES_WINDOWS_1252, /* accented letters and punctuation, few in a row */
    BYTES_DAMAGED,      /* nothing says what they are */
    BYTES_FOREIGN,      /* whole words of another encoding, on most lines */
} ByteKind;

/* Judges a sample. Once one has been found to be UTF-8, a bad byte is always damage. */
ByteKind decoder_judge(Decoder *decoder, Str sample);

/* Appends a record that is not valid UTF-8: as Windows-1252, or else with U+FFFD, and then returns false.
 * Each is judged alone, so that it reads the same whichever rank gets it. */
bool decoder_mend(Decoder *decoder, Str record, Buffer *text);

#endif
