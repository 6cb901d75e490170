/* A file as a stream of decompressed bytes, with look-ahead. */
#ifndef RETAG_CORPUS_SOURCE_H
#define RETAG_CORPUS_SOURCE_H

#include "base/str.h"

enum { ROW_LIMIT = 1 << 20 }; /* bytes */

typedef struct Source Source;

/* Reads the first `size` bytes of the file, or all of it if that is negative. gzip is recognised
 * by its content. A byte-order mark is skipped. Returns NULL on failure. */
Source *source_open(const char *path, int64_t size, Error *error);
void source_close(Source *source);

/* The unread bytes: at least `wanted`, unless the stream ends first. Valid until the next peek. */
Str source_peek(Source *source, size_t wanted);
void source_consume(Source *source, size_t count);

int64_t source_offset(const Source *source);      /* in the decompressed stream */
void source_seek(Source *source, int64_t offset); /* forwards only */

/* A hash of the bytes consumed since the last call or seek. */
uint64_t source_take_hash(Source *source);

/* A stream that cannot be read further simply ends. This then fails, with STATUS_PARTIAL. */
bool source_check(const Source *source, Error *error);

/* Takes a line and gives it without its end; false if none is left. `*fault` is NULL, or says why
 * the line is not whole. */
bool source_line(Source *source, Str *line, const char **fault);

#endif
