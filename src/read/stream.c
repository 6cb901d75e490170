#include "read/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/file.h"
#include "base/pulse.h"
#include "base/stop.h"
#include "read/inputs.h"

struct Stream {
    char *path;
    int descriptor;
    bool seekable;
    int64_t size, offset; /* of the file itself */
    char input[STREAM_PIECE];
    Str unused; /* within `input` */
    bool gzip, between_frames;
    z_stream inflater;
    ZSTD_DStream *zstd;
    bool failed;
    Error error;
};

void stream_fail(Stream *stream, const char *cause) {
    if (!stream->failed && cause != NULL)
        error_set(&stream->error, STATUS_PARTIAL, "cannot read all of %s: %s", stream->path, cause);
    else if (!stream->failed)
        file_describe_failure(&stream->error, "read", stream->path);
    stream->error.status = STATUS_PARTIAL;
    stream->failed = true;
}

const Error *stream_failure(const Stream *stream) {
    return stream->failed ? &stream->error : NULL;
}

/* Fills `bytes` unless the file ends, so that what is detected never depends on a pipe's timing. */
static size_t read_file(Stream *stream, char *bytes) {
    const size_t room =
        stream->size < 0 ? STREAM_PIECE : (size_t)MAX(0, MIN(STREAM_PIECE, stream->size - stream->offset));
    size_t done = 0;
    while (done < room && !stream->failed) {
        const ssize_t got = stream->seekable
                                ? pread(stream->descriptor, bytes + done, room - done, stream->offset)
                                : read(stream->descriptor, bytes + done, room - done);
        if (got < 0 && errno != EINTR)
            stream_fail(stream, NULL);
        if (got == 0 && stream->size >= 0)
            stream_fail(stream, "it became shorter during the run; run the command again");
        if (got == 0)
            break;
        done += (size_t)MAX(got, 0);
        stream->offset += MAX(got, 0);
    }
    pulse_beat();
    return done;
}

/* A gzip file may be several members, one after another, and may be padded with zeros. */
static size_t step_gzip(Stream *stream, char *bytes) {
    z_stream *inflater = &stream->inflater;
    if (stream->between_frames && stream->unused.data[0] == '\0') {
        stream->unused = str_after(stream->unused, 1);
        return 0;
    }
    inflater->next_in = (Bytef *)stream->unused.data;
    inflater->avail_in = (uInt)stream->unused.size;
    inflater->next_out = (Bytef *)bytes;
    inflater->avail_out = STREAM_PIECE;
    const int result = inflate(inflater, Z_NO_FLUSH);
    stream->unused = str_after(stream->unused, stream->unused.size - inflater->avail_in);
    stream->between_frames = result == Z_STREAM_END;
    if (result == Z_STREAM_END)
        inflateReset(inflater);
    else if (result != Z_OK)
        stream_fail(stream, result == Z_BUF_ERROR ? "the gzip data is cut short; copy the file again"
                                                  : "the gzip data is damaged; copy the file again");
    return STREAM_PIECE - inflater->avail_out;
}

static size_t step_zstd(Stream *stream, void *bytes) {
    ZSTD_inBuffer in = {stream->unused.data, stream->unused.size, 0};
    ZSTD_outBuffer out = {bytes, STREAM_PIECE, 0};
    const size_t result = ZSTD_decompressStream(stream->zstd, &out, &in);
    stream->unused = str_after(stream->unused, in.pos);
    stream->between_frames = result == 0;
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
        stream_fail(stream, "its zstd window is over 128 MiB; compress it again with --long=27 or less");
    else if (ZSTD_isError(result))
        stream_fail(stream, "the zstd data is damaged; copy the file again");
    else if (in.size == 0 && out.pos == 0 && result != 0)
        stream_fail(stream, "the zstd data is cut short; copy the file again");
    return out.pos;
}

size_t stream_read(Stream *stream, char bytes[STREAM_PIECE]) {
    size_t got = 0;
    if (!stream->gzip && stream->zstd == NULL) {
        got = stream->unused.size;
        memory_copy(bytes, stream->unused.data, got);
        stream->unused.size = 0;
        return got > 0 ? got : read_file(stream, bytes);
    }
    while (got == 0 && !stream->failed) {
        if (stream->unused.size == 0)
            stream->unused = (Str){stream->input, read_file(stream, stream->input)};
        if (stream->unused.size == 0 && stream->between_frames)
            break;
        got = stream->gzip ? step_gzip(stream, bytes) : step_zstd(stream, bytes);
    }
    return got;
}

static bool is_gzip(Str start) {
    return str_starts_with(start, "\x1F\x8B");
}

/* pzstd starts with a skippable frame. */
static bool is_zstd(Str start) {
    return str_starts_with(start, "\x28\xB5\x2F\xFD") || (start.size > 3 && (start.data[0] & 0xF0) == 0x50 &&
                                                          str_starts_with(str_after(start, 1), "*M\x18"));
}

Stream *stream_open(const char *path, int64_t size) {
    Stream *stream = NEW(Stream);
    struct stat status;
    stream->path = str_copy(str_from(path));
    stream->size = size;
    stream->descriptor = input_open(path);
    if (stream->descriptor < 0 || fstat(stream->descriptor, &status) != 0) {
        stream_fail(stream, NULL);
        return stream;
    }
    stream->seekable = S_ISREG(status.st_mode);
    stream->unused = (Str){stream->input, read_file(stream, stream->input)};
    stream->gzip = is_gzip(stream->unused);
    if ((stream->gzip && inflateInit2(&stream->inflater, 16 + MAX_WBITS) != Z_OK) ||
        (is_zstd(stream->unused) && (stream->zstd = ZSTD_createDStream()) == NULL))
        stream_fail(stream, "out of memory");
    return stream;
}

void stream_close(Stream *stream) {
    if (stream->gzip)
        inflateEnd(&stream->inflater);
    ZSTD_freeDStream(stream->zstd);
    if (stream->descriptor >= 0)
        close(stream->descriptor);
    free(stream->path);
    free(stream);
}

bool stream_can_jump(const Stream *stream) {
    return stream->seekable && !stream->gzip && stream->zstd == NULL;
}

void stream_jump(Stream *stream, int64_t offset) {
    stream->unused.size = 0;
    stream->offset = offset;
}

/* What is compressed twice is not unpacked, since its copy would be read as text. */
static int64_t write_copy(Stream *stream, int descriptor) {
    char bytes[STREAM_PIECE];
    Error unused;
    int64_t size = 0;
    for (Str piece = {bytes, 0}; (piece.size = stream_read(stream, bytes)) > 0; size += (int64_t)piece.size)
        if ((size == 0 && (is_gzip(piece) || is_zstd(piece))) || !stop_check(&unused) ||
            !file_write_all(descriptor, piece, "", &unused))
            return 0;
    return stream->failed ? 0 : size;
}

int64_t stream_unpack(const char *path, int64_t size, const char *copy) {
    Stream *stream = stream_open(path, size);
    const int descriptor =
        stream_can_jump(stream) ? -1 : open(copy, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const int64_t unpacked = descriptor >= 0 ? write_copy(stream, descriptor) : 0;
    stream_close(stream);
    if (descriptor >= 0 && close(descriptor) == 0 && unpacked > 0)
        return unpacked;
    unlink(copy);
    return 0;
}
