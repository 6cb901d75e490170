#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>

#include "base/utf8.h"

/* Latin text in UTF-16 has a zero in every other byte. */
static const char *unmarked_utf16(Str start) {
    size_t zeros[2] = {0};
    const size_t size = MIN(start.size, 4096);
    for (size_t i = 0; i < size; i++)
        zeros[i % 2] += start.data[i] == '\0';
    for (int odd = 0; odd < 2; odd++)
        if (zeros[odd] >= 2 && zeros[odd] * 3 > size && zeros[!odd] * 20 < zeros[odd])
            return odd ? "UTF-16LE" : "UTF-16BE";
    return NULL;
}

static const char *encoding_of_start(Str start, size_t *mark) {
    static const struct {
        const char *name, *mark;
        size_t size;
    } MARKS[] = {
        {"UTF-8", "\xEF\xBB\xBF", 3}, {"UTF-32LE", "\xFF\xFE\0\0", 4}, {"UTF-32BE", "\0\0\xFE\xFF", 4},
        {"UTF-16LE", "\xFF\xFE", 2},  {"UTF-16BE", "\xFE\xFF", 2},
    };
    for (size_t i = 0; i < COUNT_OF(MARKS); i++) {
        *mark = MARKS[i].size;
        if (start.size >= *mark && memcmp(start.data, MARKS[i].mark, *mark) == 0)
            return MARKS[i].name;
    }
    *mark = 0;
    return unmarked_utf16(start);
}

/* Five bytes are no characters. 0xFE and 0xFF, and the first bytes of the commonest UTF-8 characters, are
 * more often damage than the rare letters that they stand for. */
static bool suits_windows_1252(Str rest) {
    const unsigned char byte = (unsigned char)rest.data[0];
    if (byte == 0xC2 || byte == 0xC3)
        return rest.size > 1 && ascii_is_letter(rest.data[1]);
    return strchr("\x81\x8D\x8F\x90\x9D\xFE\xFF", rest.data[0]) == NULL && !str_starts_with(rest, "\xE2\x80");
}

typedef struct {
    size_t valid, invalid, unsuited, lines, foreign_lines;
} ByteEvidence;

static void weigh_line(ByteEvidence *evidence, Str line) {
    enum { FOREIGN_RUN = 5 };
    size_t run = 0;
    size_t longest = 0;
    for (size_t i = 0; i < line.size; i++) {
        run = (unsigned char)line.data[i] < 0x80 || (unsigned char)line.data[i] >= 0xFE ? 0 : run + 1;
        longest = MAX(longest, run);
    }
    for (size_t next = 0, at = 0; at < line.size; at = next) {
        const int32_t code = utf8_next(line, &next);
        const bool bad = code == UNICODE_REPLACEMENT && !str_is(str_slice(line, at, next), "\xEF\xBF\xBD");
        evidence->valid += code >= 0x80 && !bad;
        evidence->invalid += bad;
        for (size_t i = at; bad && i < next; i++)
            evidence->unsuited += !suits_windows_1252(str_after(line, i));
    }
    evidence->lines += line.size > 1;
    evidence->foreign_lines += longest >= FOREIGN_RUN;
}

static ByteKind judge(Str bytes) {
    ByteEvidence evidence = {0};
    if (utf8_is_ascii(bytes))
        return BYTES_ASCII;
    for (Str line; str_next_piece(&bytes, '\n', &line);)
        weigh_line(&evidence, line);
    if (evidence.valid >= evidence.invalid)
        return BYTES_UTF8;
    if (evidence.foreign_lines * 2 >= evidence.lines && evidence.foreign_lines > 0)
        return evidence.foreign_lines > 1 ? BYTES_FOREIGN : BYTES_DAMAGED;
    return evidence.unsuited == 0 ? BYTES_WINDOWS_1252 : BYTES_DAMAGED;
}

struct Decoder {
    iconv_t converter; /* from Windows-1252, unless it `converts` */
    const char *name;
    bool converts, is_utf8;
    size_t unit;    /* the bytes to skip after a bad sequence */
    Buffer waiting; /* the start of a character that the last piece cut */
};

Decoder *decoder_create(Str start, const char *named, size_t *mark) {
    const char *found = encoding_of_start(start, mark);
    const char *known = *mark > 0 || named == NULL ? found : named;
    const bool converts = known != NULL && !str_equal_caseless(str_from(known), STR("UTF-8"));
    const char *encoding = converts ? known : "WINDOWS-1252";
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return NULL;
    Decoder *decoder = NEW(Decoder);
    *decoder = (Decoder){.converter = converter,
                         .name = converts ? known : "UTF-8",
                         .converts = converts,
                         .is_utf8 = known != NULL};
    decoder->unit = strstr(encoding, "-16") != NULL ? 2 : strstr(encoding, "-32") != NULL ? 4 : 1;
    return decoder;
}

void decoder_destroy(Decoder *decoder) {
    if (decoder == NULL)
        return;
    iconv_close(decoder->converter);
    VECTOR_FREE(decoder->waiting);
    free(decoder);
}

const char *decoder_name(const Decoder *decoder) {
    return decoder->name;
}

bool decoder_converts(const Decoder *decoder) {
    return decoder->converts;
}

ByteKind decoder_judge(Decoder *decoder, Str sample) {
    const ByteKind kind = decoder->is_utf8 ? BYTES_UTF8 : judge(sample);
    decoder->is_utf8 = kind == BYTES_UTF8;
    return kind;
}

bool decoder_mend(Decoder *decoder, Str record, Buffer *text) {
    const bool is_windows = !decoder->is_utf8 && judge(record) == BYTES_WINDOWS_1252;
    if (is_windows)
        decoder_run(decoder, record, text);
    else
        utf8_repair(text, record);
    return is_windows;
}

void decoder_run(Decoder *decoder, Str piece, Buffer *text) {
    buffer_append(&decoder->waiting, piece);
    char *in = decoder->waiting.items;
    size_t left = decoder->waiting.count;
    while (left > 0) {
        size_t room = 4 * left + 16;
        VECTOR_RESERVE(*text, text->count + room);
        char *out = text->items + text->count;
        const int fault = iconv(decoder->converter, &in, &left, &out, &room) == (size_t)-1 ? errno : 0;
        text->count = (size_t)(out - text->items);
        if (fault == EINVAL && piece.size > 0)
            break;
        if (fault != 0 && fault != E2BIG) {
            buffer_push(text, '\xFF');
            in += MIN(decoder->unit, left);
            left -= MIN(decoder->unit, left);
        }
    }
    memmove(decoder->waiting.items, in, left);
    decoder->waiting.count = left;
}
