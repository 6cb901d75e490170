/* A file's bytes, decompressed if it is gzip or zstd. */
#ifndef RETAG_READ_STREAM_H
#define RETAG_READ_STREAM_H

#include "base/str.h"

enum { STREAM_PIECE = 64 << 10 };

typedef struct Stream Stream;

/* Reads the first `size` bytes of the file, or all of it if that is negative. Compression is recognised
 * by content. A stream that cannot be read, or not even opened, simply ends. */
Stream *stream_open(const char *path, int64_t size);
void stream_close(Stream *stream);

size_t stream_read(Stream *stream, char bytes[STREAM_PIECE]); /* 0 at the end */
bool stream_can_jump(const Stream *stream);
void stream_jump(Stream *stream, int64_t offset);

/* Writes what a compressed file holds to `copy`, and gives its size. Gives 0, and leaves no copy, if the file
 * is not compressed or anything fails: reading the file itself will then tell. */
int64_t stream_unpack(const char *path, int64_t size, const char *copy);

/* Ends the stream. The first cause stands. */
void stream_fail(Stream *stream, const char *cause);

/* Why it ended early, with STATUS_PARTIAL; or NULL. */
const Error *stream_failure(const Stream *stream);

#endif
