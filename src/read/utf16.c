#include "read/utf16.h"

#include <inttypes.h>

#include "text/text.h"
#include "text/unicode.h"

typedef struct {
    IntVector codes;
    IntVector points; /* by UTF-16 offset; NONE within a character */
} UnitMap;

static bool is_inside_word(const IntVector *codes, int place) {
    return place > 0 && place < (int)codes->count &&
           unicode_class(codes->items[place - 1]) == CHARACTER_WORD &&
           unicode_class(codes->items[place]) == CHARACTER_WORD;
}

static bool holds_whole_words(const IntVector *codes, Range span) {
    return span.start >= 0 && span.start < span.end && span.end <= (int)codes->count &&
           !is_inside_word(codes, span.start) && !unicode_is_space(codes->items[span.start]) &&
           !is_inside_word(codes, span.end) && !unicode_is_space(codes->items[span.end - 1]);
}

static int point_at(const UnitMap *map, int units) {
    return (size_t)units < map->points.count ? map->points.items[units] : NONE;
}

static bool counts_units(const Reader *reader, const UnitMap *map, bool declared) {
    bool points_fit = true;
    for (size_t i = 0; i < reader->spans.count; i++) {
        const Span *span = &reader->spans.items[i];
        const Range moved = {point_at(map, span->start), point_at(map, span->end)};
        if (declared ? moved.start == NONE || moved.end == NONE : !holds_whole_words(&map->codes, moved))
            return false;
        points_fit &= holds_whole_words(&map->codes, (Range){span->start, span->end});
    }
    return declared || !points_fit;
}

static bool quotes_words(const Json *list) {
    JSON_EACH(item, list)
        if (json_text(json_member(item, "text")).size + json_text(json_member(item, "value")).size > 0)
            return true;
    return false;
}

void utf16_recount_spans(Reader *reader, const Json *record, const Json *list) {
    if (reader->spans.count == 0 || quotes_words(list))
        return;
    UnitMap map = {0};
    VECTOR_PUSH(map.points, 0);
    for (size_t position = 0; position < reader->text.size;) {
        const int32_t code = utf8_next(reader->text, &position);
        VECTOR_PUSH(map.codes, code);
        if (code > 0xFFFF)
            VECTOR_PUSH(map.points, NONE);
        VECTOR_PUSH(map.points, (int)map.codes.count);
    }
    const bool declared = str_is(json_text(json_member(record, "stringIndexType")), "Utf16CodeUnit");
    if (counts_units(reader, &map, declared)) {
        for (size_t i = 0; i < reader->spans.count; i++) {
            Span *span = &reader->spans.items[i];
            span->start = point_at(&map, span->start);
            span->end = point_at(&map, span->end);
        }
        if (!declared && reader->moved_spans++ == 0)
            buffer_printf(&reader->notes,
                          "%s:%" PRId64
                          ": the slots hold whole words only if an emoji counts as two, and are "
                          "read so, as in any other such row\n",
                          reader->path, reader->first_line);
    }
    VECTOR_FREE(map.codes);
    VECTOR_FREE(map.points);
}
