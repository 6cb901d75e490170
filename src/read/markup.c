/* Slots written inside the text. Other brackets, such as [laughs], are text. */
#include "base/utf8.h"
#include "read/spans.h"

typedef struct {
    Str words, label;
    size_t size; /* of the markup; 0 if the brackets are text */
    Str value;   /* what the words stand for, or empty */
} Mark;

static bool is_label(Str label, Markup markup) {
    for (size_t i = 0; i < label.size; i++)
        if (strchr("\"'()[]{}\t", label.data[i]) != NULL || (label.data[i] == ' ' && markup == MARKUP_ANY))
            return false;
    return label.size > 0;
}

/* (label) or (label:value). A Markdown link is text. */
static Mark read_parenthesis(Str words, Str tail, Markup markup) {
    enum { MARK_BYTES = 4096 }; /* keeps the search linear */
    tail.size = MIN(tail.size, MARK_BYTES);
    const Str inside = str_slice(tail, 1, str_find(tail, ')'));
    const Str label = str_slice(inside, 0, str_find(inside, ':'));
    if (str_starts_with(str_after(inside, label.size), "://"))
        return (Mark){0};
    const bool whole = inside.size + 1 < tail.size && is_label(label, markup);
    return (Mark){words, whole ? str_trim(label) : STR(""), words.size + inside.size + 4,
                  str_after(inside, MIN(label.size + 1, inside.size))};
}

/* An object, or a list of them, of which the first counts: a word has one slot. */
static Mark read_object(Arena *arena, Str words, Str tail) {
    JsonFault fault;
    const Str written = str_slice(tail, 0, json_extent(tail));
    const Json *value = json_parse(written, arena, &fault);
    const Json *object = json_first(value) != NULL ? value->child : value;
    return (Mark){words, object != NULL ? span_label(arena, object) : STR(""), words.size + 2 + written.size,
                  json_text(json_member(object, "value"))};
}

/* `inside` lies between the brackets, and `tail` follows them. */
static Mark read_mark(Arena *arena, Str inside, Str tail, Markup markup) {
    const size_t colon = str_find(inside, ':');
    const Str label = str_trim(str_slice(inside, 0, colon));
    if (str_starts_with(tail, "("))
        return read_parenthesis(inside, tail, markup);
    if (str_starts_with(tail, "{") || str_starts_with(tail, "[{"))
        return read_object(arena, inside, tail);
    if (markup != MARKUP_RASA && colon + 1 < inside.size && inside.data[colon + 1] == ' ' &&
        is_label(label, MARKUP_ANY) && !ascii_is_digit(label.data[0]))
        return (Mark){str_trim(str_after(inside, colon + 1)), label, inside.size + 2, STR("")};
    return (Mark){0};
}

bool markup_next_synonym(Str *rest, Arena *arena, Str *words, Str *value) {
    for (size_t closing; (closing = str_find(*rest, ']')) < rest->size;) {
        const char *bracket = memrchr(rest->data, '[', closing);
        const size_t opening = bracket != NULL ? (size_t)(bracket - rest->data) : 0;
        const Str tail = str_after(*rest, closing + 1);
        const Mark mark = bracket != NULL
                              ? read_mark(arena, str_slice(*rest, opening + 1, closing), tail, MARKUP_RASA)
                              : (Mark){0};
        *rest = mark.label.size > 0 ? str_after(*rest, opening + mark.size) : tail;
        *words = mark.words;
        *value = mark.value;
        if (mark.label.size > 0 && mark.value.size > 0)
            return true;
    }
    return false;
}

static void append(Buffer *plain, int *length, Str text) {
    buffer_append(plain, text);
    *length += utf8_length(text);
}

void spans_from_markup(Reader *reader, Markup markup) {
    Buffer *plain = &reader->scratch;
    Str rest = reader->text;
    int length = 0;
    plain->count = 0;
    for (size_t closing; (closing = str_find(rest, ']')) < rest.size;) {
        const char *bracket = memrchr(rest.data, '[', closing);
        const size_t opening = bracket != NULL ? (size_t)(bracket - rest.data) : 0;
        const Str tail = str_after(rest, closing + 1);
        const Mark mark = bracket != NULL
                              ? read_mark(&reader->arena, str_slice(rest, opening + 1, closing), tail, markup)
                              : (Mark){.size = markup != MARKUP_RASA && str_starts_with(tail, "(")};
        if (mark.size > 0 && mark.label.size == 0) {
            reader_reject(
                reader,
                "the slot markup at \"%.*s\" is not understood; write [words](label), with no quotes or "
                "spaces in the label",
                STR_BRIEF(str_after(rest, opening)));
            return;
        }
        append(plain, &length, str_slice(rest, 0, mark.size > 0 ? opening : closing + 1));
        const int start = length;
        append(plain, &length, mark.words);
        if (mark.size > 0)
            VECTOR_PUSH(reader->spans, (Span){.label = mark.label, .start = start, .end = length});
        rest = mark.size > 0 ? str_after(rest, opening + mark.size) : tail;
    }
    buffer_append(plain, rest);
    reader->text = arena_str(&reader->arena, buffer_str(plain));
    reader->slots_known = reader->marked_up = reader->spans.count > 0;
}

/* Where the two differ by more than case, the offsets hold only for the marked-up copy. */
void spans_from_annotation(Reader *reader, Str annotated) {
    const Str text = reader->text;
    reader->text = annotated;
    spans_from_markup(reader, MARKUP_ANNOTATION);
    if (str_equal_caseless(text, reader->text))
        reader->text = text;
    else if (reader->spans.count == 0 && str_find(annotated, '[') < annotated.size)
        spans_reject(reader);
    reader->slots_known = true;
    reader->marked_up = false;
}
