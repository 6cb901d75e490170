#include "label/spans.h"

#include "label/decode.h"

/* One character can make several tokens, as ½ does. It belongs to the first span that takes it. */
void spans_of_sentence(Labels *labels, const int *tags, const Features *features, const Dict *slots,
                       Arena *arena) {
    const int known = dict_count(slots);
    int count = 0;
    for (int token = 0; token < features->length; token++)
        count += tags[token] != TAG_OUTSIDE && !tag_is_inside(tags[token], known);
    Span *spans = ARENA_ARRAY(arena, Span, count);
    count = 0;
    for (int token = 0, taken = 0; token < features->length;) {
        const int first = token++;
        if (tags[first] == TAG_OUTSIDE)
            continue;
        while (token < features->length && tag_is_inside(tags[token], known))
            token++;
        const Span span = {.label = dict_key(slots, tag_label(tags[first], known)),
                           .start = MAX(taken, features->origins[first].start),
                           .end = features->origins[token - 1].end};
        if (span.start < span.end)
            spans[count++] = span;
        taken = span.end;
    }
    labels->spans = spans;
    labels->span_count = count;
}
