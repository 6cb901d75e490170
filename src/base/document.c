#include "base/document.h"

#include "base/encoding.h"
#include "base/log.h"
#include "base/utf8.h"

/* The result lies in `bytes` or in `converted`. What cannot be converted is left to fail as UTF-8. */
static Str convert(Str bytes, const char *path, Buffer *converted) {
    size_t mark = 0;
    Decoder *decoder = decoder_create(bytes, NULL, &mark);
    bytes = str_after(bytes, mark);
    if (decoder != NULL &&
        (decoder_converts(decoder) || decoder_judge(decoder, bytes) == BYTES_WINDOWS_1252)) {
        if (!decoder_converts(decoder))
            log_warning("%s is not UTF-8, and is read as Windows-1252; if it is neither, save it as UTF-8",
                        path);
        decoder_run(decoder, bytes, converted);
        decoder_run(decoder, STR(""), converted);
        bytes = buffer_str(converted);
    }
    decoder_destroy(decoder);
    return bytes;
}

static void append_lines(Buffer *text, Str lines) {
    for (size_t i = 0; i < lines.size; i++) {
        if (lines.data[i] == '\xC2' && lines.data[i + 1] == '\xA0') {
            buffer_push(text, ' ');
            i++;
        } else if (lines.data[i] != '\r')
            buffer_push(text, lines.data[i]);
        else if (i + 1 == lines.size || lines.data[i + 1] != '\n')
            buffer_push(text, '\n');
    }
}

bool document_decode(Str bytes, const char *path, Buffer *text, Error *error) {
    Buffer converted = {0};
    const Str lines = convert(bytes, path, &converted);
    const size_t valid = MIN(utf8_valid_prefix(lines), str_find(lines, '\0'));
    if (valid == lines.size)
        append_lines(text, lines);
    else
        error_set(error, STATUS_FAILED, "%s:%zu: this is not UTF-8 text; save the file as UTF-8", path,
                  1 + str_count(str_slice(lines, 0, valid), '\n'));
    VECTOR_FREE(converted);
    return valid == lines.size;
}
