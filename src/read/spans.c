#include "read/spans.h"

#include <inttypes.h>

#include "read/cells.h"
#include "read/fields.h"
#include "text/unicode.h"

enum { LABEL_LIMIT = 256 }; /* bytes */

int words_count(Str text) {
    int count = 0;
    for (Str word; str_next_word(&text, &word);)
        count++;
    return count;
}

bool tag_is_prefixed(Str tag) {
    return tag.size > 2 && tag.data[0] != '\0' &&
           ((tag.data[1] == '-' && strchr("BIESLUMbi", tag.data[0]) != NULL) ||
            (tag.data[1] == '_' && strchr("BI", tag.data[0]) != NULL));
}

bool tag_is_certain(Str tag) {
    return str_is(tag, "O") || tag_is_prefixed(tag);
}

void spans_add_tag(Reader *reader, Str tag, int start, int end, bool *open) {
    const bool prefixed = tag_is_prefixed(tag);
    const bool outside = str_equal_caseless(tag, STR("O")) || str_is(tag, "-"); /* unknown, to spaCy */
    const char place = ascii_lower((char)(prefixed ? tag.data[0] : 'I'));
    const Str label = str_after(tag, prefixed ? 2 : 0);
    const bool begins = strchr("bsu", place) != NULL;
    int64_t number = 0;
    if (!outside && str_to_integer(tag, &number))
        reader_reject(reader, "the tag %.*s is a number; write tags by name, like O and B-city",
                      STR_BRIEF(tag));
    if (*open && !begins && !outside && str_equal(label, VECTOR_LAST(reader->spans).label))
        VECTOR_LAST(reader->spans).end = end;
    else if (!outside)
        VECTOR_PUSH(reader->spans,
                    (Span){.label = label, .start = start, .end = end, .loose = prefixed && !begins});
    *open = !outside && strchr("bim", place) != NULL;
}

/* What a tag stands for, in the order of trying. */
typedef enum { UNIT_WORD, UNIT_WORD_AT_ANY_SPACE, UNIT_CHARACTER, UNIT_COUNT } TaggedUnit;

typedef struct {
    Str text;
    TaggedUnit unit;
    size_t position;
    int start, end; /* of the last unit, in code points */
} WordCursor;

static bool next_unit(WordCursor *cursor) {
    bool inside = false;
    while (cursor->position < cursor->text.size && !(inside && cursor->unit == UNIT_CHARACTER)) {
        size_t next = cursor->position;
        const int32_t code = utf8_next(cursor->text, &next);
        const bool space =
            code < 0x80 ? ascii_is_space((char)code) : cursor->unit != UNIT_WORD && unicode_is_space(code);
        if (space && inside)
            break;
        cursor->start = inside ? cursor->start : cursor->end;
        cursor->end++;
        cursor->position = next;
        inside = !space;
    }
    return inside;
}

static bool has_unspaced_letter(Str text) {
    for (size_t position = 0; position < text.size;)
        if (unicode_class(utf8_next(text, &position)) == CHARACTER_UNSPACED)
            return true;
    return false;
}

static bool fits_tags(WordCursor cursor, int tags) {
    while (next_unit(&cursor))
        tags--;
    return tags == 0 && (cursor.unit != UNIT_CHARACTER || has_unspaced_letter(cursor.text));
}

void spans_from_tags(Reader *reader, Str tags) {
    WordCursor cursor = {.text = reader->text};
    bool open = false;
    reader->slots_known = true;
    while (cursor.unit < UNIT_COUNT && !fits_tags(cursor, words_count(tags)))
        cursor.unit++;
    if (cursor.unit == UNIT_COUNT) {
        reader_reject(reader, "%d words have %d tags; give each word one tag%s", words_count(reader->text),
                      words_count(tags),
                      reader->format->has_columns ? ", or name the column of slots with --slots-column" : "");
        return;
    }
    for (Str tag; next_unit(&cursor) && str_next_word(&tags, &tag);)
        spans_add_tag(reader, tag, cursor.start, cursor.end, &open);
}

static bool next_token(WordCursor *cursor, Str token) {
    for (size_t next = cursor->position;
         next < cursor->text.size && unicode_is_space(utf8_next(cursor->text, &next)); cursor->end++)
        cursor->position = next;
    const Str rest = str_after(cursor->text, cursor->position);
    if (token.size == 0 || token.size > rest.size ||
        !str_equal_caseless(token, str_slice(rest, 0, token.size)))
        return false;
    cursor->position += token.size;
    cursor->start = cursor->end;
    cursor->end += utf8_length(token);
    return true;
}

bool tokens_spell(const Json *tokens, Str text) {
    WordCursor cursor = {.text = text};
    JSON_EACH(token, tokens)
        if (!next_token(&cursor, token->text))
            return false;
    return cursor.position > 0 && str_trim(str_after(text, cursor.position)).size == 0;
}

void spans_from_tokens(Reader *reader, const Json *tokens, Str tags) {
    WordCursor cursor = {.text = reader->text};
    bool open = false;
    int spare = words_count(tags);
    JSON_EACH(token, tokens)
        spare--;
    if (spare != 0 || !tokens_spell(tokens, reader->text)) {
        spans_from_tags(reader, tags);
        return;
    }
    reader->slots_known = true;
    Str tag;
    JSON_EACH(token, tokens)
        if (next_token(&cursor, token->text) && str_next_word(&tags, &tag))
            spans_add_tag(reader, tag, cursor.start, cursor.end, &open);
}

static const Json *first_member(const Json *object, const char *keys) {
    for (Str rest = str_from(keys), key; object->kind == JSON_OBJECT && str_next_word(&rest, &key);)
        if (field_find(object, key) != NULL)
            return field_find(object, key);
    return NULL;
}

Str span_label(Arena *arena, const Json *object) {
    const Json *member = first_member(object, "label slot slot_name entity type labels category");
    const Str label = json_text(json_first(member) != NULL ? member->child : member);
    const Str role = json_text(json_member(object, "role"));
    return role.size > 0 && label.size > 0 ? arena_printf(arena, "%.*s.%.*s", STR_ARGS(role), STR_ARGS(label))
                                           : label;
}

/* pandas writes 3.0 for 3 in a column with gaps. */
static bool read_offset(const Json *member, int *offset) {
    double value = 0;
    if (!str_to_number(json_text(member), &value) || value < 0 || value > INT32_MAX)
        return false;
    *offset = (int)value;
    return *offset == value;
}

static bool read_span(Reader *reader, const Json *item, Span *span) {
    const Json *start = json_first(item);
    if (start != NULL) {
        span->label = json_text(start->next != NULL ? start->next->next : NULL);
        return read_offset(start, &span->start) && read_offset(start->next, &span->end);
    }
    span->label = span_label(&reader->arena, item);
    if (!read_offset(first_member(item, "start start_offset start_char begin offset start_pos"),
                     &span->start))
        return false;
    if (read_offset(first_member(item, "end end_offset end_char exclusive_end"), &span->end))
        return true;
    /* Microsoft's language services give a length, or the last character's place. */
    int more = 0;
    const bool has_length = read_offset(first_member(item, "length"), &more);
    if (!has_length && !read_offset(first_member(item, "end_pos"), &more))
        return false;
    span->end = (int)MIN((int64_t)more + (has_length ? span->start : 1), INT32_MAX);
    return true;
}

/* Where a span quotes its words, they show offsets that count bytes, or words, or include the end. */
static bool has_words(Str text, const Span *span, Str words) {
    const size_t start = utf8_skip(text, 0, span->start);
    const size_t end = utf8_skip(text, start, span->end - span->start);
    return str_equal_caseless(str_trim(str_slice(text, start, end)), str_trim(words));
}

static int code_points_of_units(Str text, int units) {
    int count = 0;
    for (size_t position = 0; units > 0 && position < text.size; count++)
        units -= 1 + (utf8_next(text, &position) > 0xFFFF);
    return count + MAX(units, 0);
}

/* A tool in a browser may count an emoji as two. */
static void count_code_points(Str text, Span *span, Str words) {
    if (has_words(text, span, words))
        return;
    const Span counted = {.label = span->label,
                          .start = code_points_of_units(text, span->start),
                          .end = code_points_of_units(text, span->end)};
    *span = has_words(text, &counted, words) ? counted : *span;
}

/* A `value` may be a synonym, so it proves nothing by differing. But if it is exactly the text one
 * character away, the offsets are off by one. */
static void follow_value(Reader *reader, Span *span, Str value) {
    if (value.size == 0 || span->end - span->start != utf8_length(value) || span->end >= ROW_LIMIT ||
        has_words(reader->text, span, value))
        return;
    for (int shift = span->start > 0 ? -1 : 1; shift <= 1; shift += 2) {
        const Span moved = {.label = span->label, .start = span->start + shift, .end = span->end + shift};
        if (!has_words(reader->text, &moved, value))
            continue;
        if (reader->moved_spans++ == 0)
            buffer_printf(
                &reader->notes,
                "%s:%" PRId64
                ": the slot %.*s is one character from its value, and is moved there, like any others such\n",
                reader->path, reader->first_line, STR_BRIEF(span->label));
        *span = moved;
        return;
    }
}

/* An export guards a cell against spreadsheets with an apostrophe, which its offsets do not count. */
static void drop_guard(Reader *reader, const Span *span, Str words) {
    if (str_starts_with(reader->text, "'") && cell_needs_guard(reader->text) &&
        !has_words(reader->text, span, words) && has_words(str_after(reader->text, 1), span, words))
        reader->text = str_after(reader->text, 1);
}

void spans_reject(Reader *reader) {
    reader_reject(
        reader, "the slots are not understood; write them like [{\"label\":\"city\",\"start\":3,\"end\":9}]");
}

void spans_from_json(Reader *reader, const Json *list) {
    enum { QUOTES_CHECKED = 32 }; /* each check walks the text */
    bool valid = list->kind == JSON_ARRAY;
    JSON_EACH(item, list) {
        Span span = {0};
        Str words = json_text(json_member(item, "text"));
        words = str_search(words, "\\n") < words.size ? STR("") : words; /* Label Studio's line end */
        if (str_is(json_text(json_member(item, "answer")), "reject"))    /* in Prodigy */
            continue;
        valid = valid && read_span(reader, item, &span);
        if (valid && words.size > 0 && reader->spans.count == 0)
            drop_guard(reader, &span, words);
        if (valid && words.size > 0 && reader->spans.count < QUOTES_CHECKED)
            count_code_points(reader->text, &span, words);
        if (valid && words.size > 0 && reader->spans.count < QUOTES_CHECKED &&
            !has_words(reader->text, &span, words))
            reader_reject(
                reader, "the text at %d-%d is not \"%.*s\"; offsets count characters from 0, without the end",
                span.start, span.end, STR_BRIEF(words));
        if (valid && words.size == 0 && reader->spans.count < QUOTES_CHECKED)
            follow_value(reader, &span, json_text(json_member(item, "value")));
        VECTOR_PUSH(reader->spans, span);
    }
    reader->slots_known = true;
    if (!valid)
        spans_reject(reader);
}

Str intent_rejoin(Reader *reader, Str intent, const char *separator) {
    Buffer *joined = &reader->scratch;
    joined->count = 0;
    for (Str rest = intent;;) {
        const size_t end = str_search(rest, separator);
        const Str part = str_trim(str_slice(rest, 0, end));
        if (part.size == 0)
            return intent;
        buffer_append(joined, part);
        if (end == rest.size)
            return arena_str(&reader->arena, buffer_str(joined));
        buffer_push(joined, '#');
        rest = str_after(rest, end + strlen(separator));
    }
}

static bool check_label(Reader *reader, Str label) {
    bool valid = label.size <= LABEL_LIMIT;
    for (size_t i = 0; i < label.size; i++)
        valid &= (unsigned char)label.data[i] >= ' ';
    return valid ||
           reader_reject(reader,
                         "the label \"%.*s\" has control characters or more than %d bytes; check the columns",
                         STR_BRIEF(label), LABEL_LIMIT);
}

static int compare_starts(const void *a, const void *b) {
    return COMPARE(((const Span *)a)->start, ((const Span *)b)->start);
}

/* Two annotators, or two extractors, may mark the same slot. */
static void drop_repeats(SpanVector *spans) {
    size_t count = MIN(spans->count, 1);
    for (size_t i = 1; i < spans->count; i++) {
        const Span *last = &spans->items[count - 1];
        const Span span = spans->items[i];
        if (span.start != last->start || span.end != last->end || !str_equal(span.label, last->label))
            spans->items[count++] = span;
    }
    spans->count = count;
}

bool spans_are_unwanted(const Reader *reader) {
    return str_is(str_from(reader->options.slots_column), "none");
}

void spans_finish(Reader *reader) {
    if (reader->options.intent_separator != NULL)
        reader->intent = intent_rejoin(reader, reader->intent, reader->options.intent_separator);
    reader->intent = str_trim(reader->intent);
    check_label(reader, reader->intent);
    if (spans_are_unwanted(reader)) {
        reader->spans.count = 0;
        reader->slots_known = reader->marked_up = false;
    }
    VECTOR_SORT(reader->spans, compare_starts);
    drop_repeats(&reader->spans);
    const int length = utf8_length(reader->text);
    size_t position = 0;
    int end = 0;
    for (size_t i = 0; i < reader->spans.count; i++) {
        Span *span = &reader->spans.items[i];
        if (span->start < end || span->end > length) {
            reader_reject(reader,
                          "the slot %.*s at %d-%d overlaps another or lies outside the text; offsets count "
                          "characters from 0",
                          STR_BRIEF(span->label), span->start, span->end);
            return;
        }
        const size_t first = utf8_skip(reader->text, position, span->start - end);
        position = utf8_skip(reader->text, first, span->end - span->start);
        end = span->end;
        const Str words = str_trim(str_slice(reader->text, first, position));
        if (words.size == 0 || span->label.size == 0) {
            reader_reject(reader, "the slot at %d-%d has no words or no label; remove it", span->start,
                          span->end);
            return;
        }
        span->start += (int)(words.data - (reader->text.data + first));
        span->end = span->start + utf8_length(words);
        check_label(reader, span->label);
    }
}
