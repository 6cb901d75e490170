/* A file as a stream of text, with look-ahead: decompressed, converted from UTF-16 or a named encoding,
 * and with \n for the \r of old Mac files. The text may still hold bytes that are not UTF-8. */
#ifndef RETAG_READ_SOURCE_H
#define RETAG_READ_SOURCE_H

#include "base/encoding.h"

/* In bytes. docs/limits.md gives the reasons. */
enum {
    ROW_LIMIT = 1 << 20,        /* a row's text */
    RECORD_LIMIT = 8 << 20,     /* a row as written, with its escapes and other columns */
    DOCUMENT_LIMIT = 128 << 20, /* a JSON value, a YAML file, or a line that is being skipped */
    KEPT_OF_LONG_ROW = 256,
};

typedef struct Source Source;

/* Reads the first `size` bytes of the file, or all of it if that is negative. `encoding` may be NULL; a
 * byte-order mark overrides it, and is skipped. Returns NULL on failure. */
Source *source_open(const char *path, int64_t size, const char *encoding, Error *error);
void source_close(Source *source);

Decoder *source_decoder(const Source *source);

/* From now on, looks at the bytes that are consumed, even by a reader that only skims them. */
void source_watch_bytes(Source *source);
bool source_met_bad_bytes(const Source *source); /* any that are not UTF-8, among those */

/* The unread bytes: at least `wanted`, unless the stream ends first. Valid until the next peek. */
Str source_peek(Source *source, size_t wanted);
Str source_sample(Source *source, size_t size); /* the same, and no more than `size` */
void source_consume(Source *source, size_t count);

int64_t source_offset(const Source *source);      /* in the text */
void source_seek(Source *source, int64_t offset); /* forwards only */
bool source_can_jump(const Source *source);       /* a seek skips the bytes without reading them */

/* A hash of the bytes consumed since the last call or seek. */
uint64_t source_take_hash(Source *source);

/* A stream that cannot be read further simply ends. This then fails, with STATUS_PARTIAL. */
bool source_check(const Source *source, Error *error);

/* The next line with its end, not consumed. Only a part of one that is longer than RECORD_LIMIT. */
Str source_peek_line(Source *source);

/* Takes a line and gives it without its end; false if none is left. `*fault` is NULL, or says why
 * the line is not whole. */
bool source_line(Source *source, Str *line, const char **fault);

Str line_without_end(Str line);

#endif
