#include "corpus/source.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/file.h"
#include "base/pulse.h"

enum { PIECE = 64 << 10, KEPT_OF_LONG_LINE = 256 };

struct Source {
    XXH3_state_t hash;
    char *path;
    int descriptor;
    int64_t size, file_offset; /* of the file itself */
    bool gzip, between_members;
    z_stream inflater;
    Buffer compressed;
    Buffer window;
    int64_t window_offset; /* of the window's first byte in the stream */
    size_t hashed, read;   /* places in the window */
    char long_line[KEPT_OF_LONG_LINE];
    bool ended, failed;
    Error error;
};

static size_t fail(Source *source, const char *cause) {
    if (!source->failed && cause != NULL)
        error_set(&source->error, STATUS_PARTIAL, "cannot read all of %s: %s", source->path, cause);
    else if (!source->failed)
        file_describe_failure(&source->error, "read", source->path);
    source->error.status = STATUS_PARTIAL;
    source->failed = source->ended = true;
    return 0;
}

static size_t read_file(Source *source, char *bytes, size_t room) {
    if (source->size >= 0)
        room = (size_t)MIN((int64_t)room, source->size - source->file_offset);
    ssize_t got = 0;
    do
        got = room > 0 ? read(source->descriptor, bytes, room) : 0;
    while (got < 0 && errno == EINTR);
    if (got < 0)
        return fail(source, NULL);
    if (got == 0 && room > 0 && source->size >= 0)
        return fail(source, "it became shorter during the run; run the command again");
    source->file_offset += got;
    pulse_beat();
    return (size_t)got;
}

/* A gzip file may be several members, one after another, and may be padded with zeros. */
static size_t read_gzip(Source *source, char *bytes, size_t room) {
    z_stream *stream = &source->inflater;
    stream->next_out = (Bytef *)bytes;
    stream->avail_out = (uInt)room;
    while (stream->avail_out == room && !source->failed) {
        if (stream->avail_in == 0) {
            stream->next_in = (Bytef *)source->compressed.items;
            stream->avail_in = (uInt)read_file(source, source->compressed.items, PIECE);
        }
        if (stream->avail_in == 0 && source->between_members)
            break;
        if (source->between_members && *stream->next_in == 0) {
            stream->next_in++;
            stream->avail_in--;
            continue;
        }
        const int result = inflate(stream, Z_NO_FLUSH);
        source->between_members = result == Z_STREAM_END;
        if (result == Z_STREAM_END)
            inflateReset(stream);
        else if (result != Z_OK)
            fail(source, result == Z_BUF_ERROR ? "the gzip data is cut short; copy the file again"
                                               : "the gzip data is damaged; copy the file again");
    }
    return room - stream->avail_out;
}

static void hash_consumed(Source *source) {
    XXH3_64bits_update(&source->hash, buffer_str(&source->window).data + source->hashed,
                       source->read - source->hashed);
    source->hashed = source->read;
}

static void drop_consumed(Source *source) {
    Buffer *window = &source->window;
    hash_consumed(source);
    window->count -= source->read;
    if (source->read > 0)
        memmove(window->items, window->items + source->read, window->count);
    source->window_offset += (int64_t)source->read;
    source->hashed = source->read = 0;
}

Str source_peek(Source *source, size_t wanted) {
    Buffer *window = &source->window;
    while (window->count - source->read < wanted && !source->ended) {
        drop_consumed(source);
        VECTOR_RESERVE(*window, window->count + PIECE);
        const size_t got =
            (source->gzip ? read_gzip : read_file)(source, window->items + window->count, PIECE);
        window->count += got;
        source->ended |= got == 0;
    }
    return str_after(buffer_str(window), source->read);
}

void source_consume(Source *source, size_t count) {
    source->read += count;
}

/* What was read so far becomes the inflater's first input. */
static void start_gzip(Source *source) {
    source->gzip = true;
    source->ended = false;
    source->compressed = source->window;
    source->window = (Buffer){0};
    source->inflater.next_in = (Bytef *)source->compressed.items;
    source->inflater.avail_in = (uInt)source->compressed.count;
    if (inflateInit2(&source->inflater, 16 + MAX_WBITS) != Z_OK)
        fail(source, "out of memory");
}

Source *source_open(const char *path, int64_t size, Error *error) {
    Source *source = memory_aligned(1, sizeof *source);
    *source = (Source){.path = str_copy(str_from(path)), .size = size};
    XXH3_64bits_reset(&source->hash);
    source->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (source->descriptor < 0)
        fail(source, NULL);
    if (str_starts_with(source_peek(source, 2), "\x1F\x8B"))
        start_gzip(source);
    if (str_starts_with(source_peek(source, 3), "\xEF\xBB\xBF"))
        source_consume(source, 3);
    if (source_peek(source, 1).size > 0 || source_check(source, error))
        return source;
    source_close(source);
    return NULL;
}

void source_close(Source *source) {
    if (source == NULL)
        return;
    if (source->gzip)
        inflateEnd(&source->inflater);
    if (source->descriptor >= 0)
        close(source->descriptor);
    VECTOR_FREE(source->compressed);
    VECTOR_FREE(source->window);
    free(source->path);
    free(source);
}

int64_t source_offset(const Source *source) {
    return source->window_offset + (int64_t)source->read;
}

void source_seek(Source *source, int64_t offset) {
    const bool beyond_window = offset > source->window_offset + (int64_t)source->window.count;
    if (!source->gzip && beyond_window && lseek(source->descriptor, offset, SEEK_SET) == offset) {
        source->window.count = source->hashed = source->read = 0;
        source->window_offset = source->file_offset = offset;
    }
    while (source_offset(source) < offset && source_peek(source, 1).size > 0) {
        source->read +=
            (size_t)MIN((int64_t)(source->window.count - source->read), offset - source_offset(source));
        source->hashed = source->read;
    }
    source_take_hash(source);
}

uint64_t source_take_hash(Source *source) {
    hash_consumed(source);
    const uint64_t hash = XXH3_64bits_digest(&source->hash);
    XXH3_64bits_reset(&source->hash);
    return hash;
}

bool source_check(const Source *source, Error *error) {
    if (source->failed)
        *error = source->error;
    return !source->failed;
}

static Str skip_long_line(Source *source, Str unread) {
    memcpy(source->long_line, unread.data, KEPT_OF_LONG_LINE);
    for (; unread.size > 0; unread = source_peek(source, 1)) {
        const size_t end = str_find(unread, '\n');
        source_consume(source, MIN(end + 1, unread.size));
        if (end < unread.size)
            break;
    }
    return (Str){source->long_line, KEPT_OF_LONG_LINE};
}

bool source_line(Source *source, Str *line, const char **fault) {
    Str unread = source_peek(source, 1);
    size_t end = str_find(unread, '\n');
    while (end == unread.size && end <= ROW_LIMIT + 1 && !source->ended) {
        unread = source_peek(source, unread.size + 1);
        end += str_find(str_after(unread, end), '\n');
    }
    *line = str_slice(unread, 0, end);
    line->size -= end > 0 && unread.data[end - 1] == '\r';
    *fault = end == unread.size && source->failed ? "the file is damaged or cut short in this row" : NULL;
    if (line->size > ROW_LIMIT) {
        *line = skip_long_line(source, unread);
        *fault = "the row is longer than 1 MiB, so only its start is kept; split it";
    } else {
        source_consume(source, MIN(end + 1, unread.size));
    }
    return unread.size > 0;
}
