#include "write/sink.h"

#include <zlib.h>
#include <zstd.h>

#include "base/file.h"

enum { PIECE = 64 << 10 };

static bool fail_to_compress(const Sink *sink, Error *error) {
    return FAIL(error, "cannot write %s: out of memory", sink->path);
}

static bool write_gzip(Sink *sink, Str bytes, bool last, Error *error) {
    enum { GZIP_WINDOW = 16 + MAX_WBITS, USUAL_MEMORY = 8 };
    char piece[PIECE];
    if (sink->gzip == NULL && deflateInit2(sink->gzip = NEW(z_stream), Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                                           GZIP_WINDOW, USUAL_MEMORY, Z_DEFAULT_STRATEGY) != Z_OK)
        return fail_to_compress(sink, error);
    z_stream *stream = sink->gzip;
    stream->next_in = (Bytef *)bytes.data;
    stream->avail_in = (uInt)bytes.size;
    do {
        stream->next_out = (Bytef *)piece;
        stream->avail_out = PIECE;
        deflate(stream, last ? Z_FINISH : Z_NO_FLUSH);
        if (!file_write_all(sink->descriptor, (Str){piece, PIECE - stream->avail_out}, sink->path, error))
            return false;
    } while (stream->avail_out == 0);
    return true;
}

static bool write_zstd(Sink *sink, Str bytes, bool last, Error *error) {
    char piece[PIECE];
    if (sink->zstd == NULL && ((sink->zstd = ZSTD_createCCtx()) == NULL ||
                               ZSTD_isError(ZSTD_CCtx_setParameter(sink->zstd, ZSTD_c_checksumFlag, 1))))
        return fail_to_compress(sink, error);
    ZSTD_inBuffer in = {bytes.data, bytes.size, 0};
    for (size_t left = 1; last ? left > 0 : in.pos < in.size;) {
        ZSTD_outBuffer out = {piece, PIECE, 0};
        left = ZSTD_compressStream2(sink->zstd, &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(left))
            return fail_to_compress(sink, error);
        if (!file_write_all(sink->descriptor, (Str){piece, out.pos}, sink->path, error))
            return false;
    }
    return true;
}

bool sink_write(Sink *sink, Str bytes, bool last, Error *error) {
    return sink->compression == COMPRESSION_GZIP ? write_gzip(sink, bytes, last, error)
           : sink->compression == COMPRESSION_ZSTD
               ? write_zstd(sink, bytes, last, error)
               : file_write_all(sink->descriptor, bytes, sink->path, error);
}

void sink_free(Sink *sink) {
    if (sink->gzip != NULL)
        deflateEnd(sink->gzip);
    free(sink->gzip);
    ZSTD_freeCCtx(sink->zstd);
}
