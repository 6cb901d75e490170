/* Where an export's bytes go, compressed or not. */
#ifndef RETAG_WRITE_SINK_H
#define RETAG_WRITE_SINK_H

#include "base/str.h"

typedef enum { COMPRESSION_NONE, COMPRESSION_GZIP, COMPRESSION_ZSTD } Compression;

/* Set the first four. The descriptor stays the caller's. */
typedef struct {
    int descriptor;
    const char *path; /* for messages */
    bool is_new_file; /* and not, say, a pipe */
    Compression compression;
    struct z_stream_s *gzip;
    struct ZSTD_CCtx_s *zstd;
} Sink;

/* Must be called with `last` at the end, even if there are no more bytes. */
bool sink_write(Sink *sink, Str bytes, bool last, Error *error);
void sink_free(Sink *sink);

#endif
