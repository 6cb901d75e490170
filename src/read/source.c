#include "read/source.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/encoding.h"
#include "base/utf8.h"
#include "read/stream.h"

struct Source {
    XXH3_state_t hash;
    Stream *stream;
    Decoder *decoder; /* or NULL */
    Buffer encoded;
    bool returns_end_lines;
    Buffer window;
    int64_t window_offset; /* of the window's first byte in the text */
    size_t hashed, read;   /* places in the window */
    char long_line[KEPT_OF_LONG_ROW];
    bool ended;
    bool watching, met_bad_bytes;
};

static Str unhashed(const Source *source) {
    return str_slice(buffer_str(&source->window), source->hashed, source->read);
}

bool source_met_bad_bytes(const Source *source) {
    return source->met_bad_bytes ||
           (source->watching && utf8_valid_prefix(unhashed(source)) < unhashed(source).size);
}

void source_watch_bytes(Source *source) {
    source->watching = true;
}

static void hash_consumed(Source *source) {
    source->met_bad_bytes = source_met_bad_bytes(source);
    XXH3_64bits_update(&source->hash, unhashed(source).data, unhashed(source).size);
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

static void replace_returns(Buffer *window, size_t start) {
    for (size_t i = start; i < window->count; i++)
        if (window->items[i] == '\r')
            window->items[i] = '\n';
}

static void read_piece(Source *source) {
    Buffer *window = &source->window;
    const bool converts = source->decoder != NULL && decoder_converts(source->decoder);
    Buffer *target = converts ? &source->encoded : window;
    const size_t start = window->count;
    VECTOR_RESERVE(*target, target->count + STREAM_PIECE);
    const size_t got = stream_read(source->stream, target->items + target->count);
    if (converts)
        decoder_run(source->decoder, (Str){target->items, got}, window);
    else
        window->count += got;
    if (source->returns_end_lines)
        replace_returns(window, start);
    source->ended = got == 0;
}

Str source_peek(Source *source, size_t wanted) {
    while (source->window.count - source->read < wanted && !source->ended) {
        drop_consumed(source);
        read_piece(source);
    }
    return str_after(buffer_str(&source->window), source->read);
}

Str source_sample(Source *source, size_t size) {
    const Str unread = source_peek(source, size);
    return str_slice(unread, 0, MIN(unread.size, size));
}

void source_consume(Source *source, size_t count) {
    source->read += count;
}

/* What was read so far becomes the decoder's first input. */
static void choose_encoding(Source *source, const char *named) {
    size_t mark = 0;
    source->decoder = decoder_create(source_sample(source, STREAM_PIECE), named, &mark);
    source_consume(source, mark);
    if (source->decoder != NULL && !decoder_converts(source->decoder))
        return;
    source->encoded = source->window;
    source->window = (Buffer){0};
    source->read = 0;
    source->ended = false;
    if (source->decoder != NULL)
        decoder_run(source->decoder, str_after(buffer_str(&source->encoded), mark), &source->window);
    else
        stream_fail(source->stream, "this system's iconv lacks its encoding; save it as UTF-8");
    source->encoded.count = 0;
}

/* Cells of such a file may hold \n, so the commoner of the two decides. */
static void choose_line_end(Source *source) {
    const Str start = source_sample(source, STREAM_PIECE);
    size_t alone = 0;
    for (size_t i = str_find(start, '\r'); i < start.size; i += 1 + str_find(str_after(start, i + 1), '\r'))
        alone += i + 1 == start.size || (start.data[i + 1] != '\n' && start.data[i + 1] != '\r');
    source->returns_end_lines = alone > str_count(start, '\n') && str_search(start, "\r\n") == start.size;
    if (source->returns_end_lines)
        replace_returns(&source->window, 0);
}

Source *source_open(const char *path, int64_t size, const char *encoding, Error *error) {
    Source *source = memory_aligned(1, sizeof *source);
    *source = (Source){.stream = stream_open(path, size)};
    XXH3_64bits_reset(&source->hash);
    choose_encoding(source, encoding);
    choose_line_end(source);
    if (source_peek(source, 1).size > 0 || source_check(source, error))
        return source;
    source_close(source);
    return NULL;
}

void source_close(Source *source) {
    if (source == NULL)
        return;
    stream_close(source->stream);
    decoder_destroy(source->decoder);
    VECTOR_FREE(source->encoded);
    VECTOR_FREE(source->window);
    free(source);
}

Decoder *source_decoder(const Source *source) {
    return source->decoder;
}

int64_t source_offset(const Source *source) {
    return source->window_offset + (int64_t)source->read;
}

bool source_can_jump(const Source *source) {
    return source->decoder != NULL && !decoder_converts(source->decoder) && stream_can_jump(source->stream);
}

void source_seek(Source *source, int64_t offset) {
    const bool beyond_window = offset > source->window_offset + (int64_t)source->window.count;
    if (beyond_window && source_can_jump(source)) {
        stream_jump(source->stream, offset);
        source->window.count = source->hashed = source->read = 0;
        source->window_offset = offset;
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
    const Error *failure = stream_failure(source->stream);
    if (failure != NULL)
        *error = *failure;
    return failure == NULL;
}

/* It gives up at the same byte however the pieces fall, so that every rank gets the same hash. */
static Str skip_long_line(Source *source, Str start) {
    memcpy(source->long_line, start.data, KEPT_OF_LONG_ROW);
    size_t allowed = DOCUMENT_LIMIT;
    hash_consumed(source);
    const bool was_watching = source->watching;
    source->watching = false; /* the pieces may cut a character */
    for (Str unread; allowed > 0 && (unread = source_peek(source, 1)).size > 0; allowed -= unread.size) {
        unread.size = MIN(unread.size, allowed);
        const size_t end = str_find(unread, '\n');
        source_consume(source, MIN(end + 1, unread.size));
        if (end < unread.size)
            break;
    }
    hash_consumed(source);
    source->watching = was_watching;
    if (allowed == 0) {
        stream_fail(source->stream, "a line goes on for more than 128 MiB; write one utterance a line");
        source->window.count = source->read;
        source->ended = true;
    }
    return (Str){source->long_line, KEPT_OF_LONG_ROW};
}

Str source_peek_line(Source *source) {
    Str unread = source_peek(source, 1);
    size_t end = str_find(unread, '\n');
    while (end == unread.size && end <= RECORD_LIMIT && !source->ended) {
        unread = source_peek(source, unread.size + 1);
        end += str_find(str_after(unread, end), '\n');
    }
    return str_slice(unread, 0, MIN(MIN(end + 1, unread.size), RECORD_LIMIT + 1));
}

Str line_without_end(Str line) {
    line.size -= line.size > 0 && line.data[line.size - 1] == '\n';
    while (line.size > 0 && line.data[line.size - 1] == '\r')
        line.size--;
    return line;
}

/* For a line that the window does not hold whole. */
static bool read_line(Source *source, Str *line, const char **fault) {
    const Str whole = source_peek_line(source);
    const bool has_end = whole.size > 0 && whole.data[whole.size - 1] == '\n';
    *line = line_without_end(whole);
    *fault = !has_end && stream_failure(source->stream) != NULL
                 ? "the file is damaged or cut short in this row"
                 : NULL;
    if (whole.size > RECORD_LIMIT) {
        *line = skip_long_line(source, whole);
        *fault = "the row is far longer than 1 MiB, so only its start is kept; split it";
    } else {
        source_consume(source, whole.size);
    }
    return whole.size > 0;
}

bool source_line(Source *source, Str *line, const char **fault) {
    const Str unread = str_after(buffer_str(&source->window), source->read);
    const char *end = memchr(unread.data, '\n', MIN(unread.size, RECORD_LIMIT));
    if (end == NULL)
        return read_line(source, line, fault);
    *line = line_without_end((Str){unread.data, (size_t)(end - unread.data) + 1});
    *fault = NULL;
    source->read += (size_t)(end - unread.data) + 1;
    return true;
}
