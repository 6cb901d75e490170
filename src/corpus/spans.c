#include "corpus/spans.h"

#include "base/utf8.h"

enum { LABEL_LIMIT = 256 }; /* bytes */

static int count_words(Str text) {
    int count = 0;
    for (Str word; str_next_word(&text, &word);)
        count++;
    return count;
}

void spans_from_tags(Reader *reader, Row *row, Str tags) {
    row->slots_known = true;
    if (count_words(row->text) != count_words(tags)) {
        reader_reject(reader, row, "%d words have %d tags; give each word one tag", count_words(row->text),
                      count_words(tags));
        return;
    }
    const char *counted = row->text.data;
    int end = 0;
    bool open = false;
    for (Str rest = row->text, word, tag; str_next_word(&rest, &word) && str_next_word(&tags, &tag);) {
        const int start = end + utf8_length((Str){counted, (size_t)(word.data - counted)});
        end = start + utf8_length(word);
        counted = word.data + word.size;
        const bool prefixed = tag.size > 2 && tag.data[1] == '-' && strchr("BIESLUM", tag.data[0]) != NULL;
        const char place = (char)(prefixed ? tag.data[0] : 'I');
        const Str label = str_after(tag, prefixed ? 2 : 0);
        const bool begins = strchr("BSU", place) != NULL;
        if (open && !begins && str_equal(label, VECTOR_LAST(reader->spans).label))
            VECTOR_LAST(reader->spans).end = end;
        else if (!str_is(tag, "O"))
            VECTOR_PUSH(reader->spans, (Span){label, start, end, prefixed && !begins});
        open = !str_is(tag, "O") && strchr("BIM", place) != NULL;
    }
}

static bool is_markup_label(Str label) {
    for (size_t i = 0; i < label.size; i++)
        if (strchr("\"'()[]{} \t", label.data[i]) != NULL)
            return false;
    return label.size > 0;
}

void spans_from_markup(Reader *reader, Row *row) {
    Buffer *plain = &reader->scratch;
    Str rest = row->text;
    int length = 0;
    plain->count = 0;
    for (size_t middle; (middle = str_search(rest, "](")) < rest.size;) {
        const char *opening = memrchr(rest.data, '[', middle);
        const Str tail = str_after(rest, middle + 2);
        const Str label = str_slice(tail, 0, str_find(tail, ')'));
        if (opening == NULL || label.size == tail.size || !is_markup_label(label)) {
            reader_reject(
                reader, row,
                "the slot markup at \"%.*s\" is not understood; write [words](label), with no quotes or "
                "spaces in the label",
                STR_BRIEF(str_after(rest, opening != NULL ? (size_t)(opening - rest.data) : middle)));
            return;
        }
        const Str before = str_slice(rest, 0, (size_t)(opening - rest.data));
        const Str words = str_slice(rest, before.size + 1, middle);
        const int start = length + utf8_length(before);
        length = start + utf8_length(words);
        buffer_append(plain, before);
        buffer_append(plain, words);
        VECTOR_PUSH(reader->spans, (Span){label, start, length, false});
        rest = str_after(tail, label.size + 1);
    }
    buffer_append(plain, rest);
    row->text = arena_str(&reader->arena, buffer_str(plain));
    row->slots_known = row->marked_up = reader->spans.count > 0;
}

static bool read_offset(const Json *span, const char *key, int *offset) {
    const Json *member = json_member(span, key);
    int64_t value = 0;
    if (member == NULL || !str_to_integer(member->text, &value) || value < 0 || value > INT32_MAX)
        return false;
    *offset = (int)value;
    return true;
}

void spans_from_json(Reader *reader, Row *row, const Json *list) {
    bool valid = list != NULL && (list->kind == JSON_ARRAY || list->kind == JSON_NULL);
    for (const Json *item = valid ? list->child : NULL; item != NULL && valid; item = item->next) {
        const Json *label =
            json_member(item, "label") != NULL ? json_member(item, "label") : json_member(item, "entity");
        Span span = {0};
        valid =
            label != NULL && read_offset(item, "start", &span.start) && read_offset(item, "end", &span.end);
        span.label = valid ? label->text : STR("");
        VECTOR_PUSH(reader->spans, span);
    }
    row->slots_known = valid && list->kind == JSON_ARRAY;
    if (!valid)
        reader_reject(
            reader, row,
            "the slots are not understood; write them like [{\"label\":\"city\",\"start\":3,\"end\":9}]");
}

static bool check_label(Reader *reader, Row *row, Str label) {
    bool valid = label.size <= LABEL_LIMIT;
    for (size_t i = 0; i < label.size; i++)
        valid &= (unsigned char)label.data[i] >= ' ';
    return valid ||
           reader_reject(reader, row,
                         "the label \"%.*s\" has control characters or more than %d bytes; check the columns",
                         STR_BRIEF(label), LABEL_LIMIT);
}

static int compare_starts(const void *a, const void *b) {
    return COMPARE(((const Span *)a)->start, ((const Span *)b)->start);
}

void spans_finish(Reader *reader, Row *row) {
    row->labels = (Labels){str_trim(row->labels.intent), reader->spans.items, (int)reader->spans.count};
    check_label(reader, row, row->labels.intent);
    VECTOR_SORT(reader->spans, compare_starts);
    const int length = utf8_length(row->text);
    size_t position = 0;
    int end = 0;
    for (size_t i = 0; i < reader->spans.count; i++) {
        Span *span = &reader->spans.items[i];
        if (span->start < end || span->end > length) {
            reader_reject(reader, row,
                          "the slot %.*s at %d-%d overlaps another or lies outside the text; offsets count "
                          "characters from 0",
                          STR_BRIEF(span->label), span->start, span->end);
            return;
        }
        const size_t first = utf8_skip(row->text, position, span->start - end);
        position = utf8_skip(row->text, first, span->end - span->start);
        end = span->end;
        const Str words = str_trim(str_slice(row->text, first, position));
        if (words.size == 0 || span->label.size == 0) {
            reader_reject(reader, row, "the slot at %d-%d has no words or no label; remove it", span->start,
                          span->end);
            return;
        }
        span->start += (int)(words.data - (row->text.data + first));
        span->end = span->start + utf8_length(words);
        check_label(reader, row, span->label);
    }
}
