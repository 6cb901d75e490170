#include "label/bound.h"

#include <math.h>

#include "label/decode.h"

typedef struct {
    const Stretch *stretch;
    const Dict *slots;
    Constraints *constraints;
} BoundSearch;

static int stretch_length(const Stretch *stretch) {
    return stretch->tokens.end - stretch->tokens.start;
}

/* The first hard span that reaches the stretch. */
static int first_hard_span(const Constraints *constraints, int token) {
    int place = 0;
    BISECT(place, constraints->hard_count, constraints->hard[place].tokens.end <= token);
    return place;
}

static Range within(const Stretch *stretch, Range tokens) {
    return (Range){MAX(tokens.start - stretch->tokens.start, 0),
                   MIN(tokens.end - stretch->tokens.start, stretch_length(stretch))};
}

static void spell_out(const BoundSearch *decoder, Demand *hard) {
    const int labels = dict_count(decoder->slots);
    const Range tokens = within(decoder->stretch, hard->tokens);
    const Str written = hard->label;
    float best = -INFINITY;
    for (int label = 0; label < labels; label++) {
        const Str name = dict_key(decoder->slots, label);
        if (!label_stands_for(written, name) ||
            constraints_span_veto(decoder->constraints, name, hard->origin) != NONE)
            continue;
        float score = 0;
        for (int t = tokens.start; t < tokens.end; t++)
            score += decoder->stretch->scores[t][1 + label + (t > tokens.start ? labels : 0)];
        hard->label = score > best ? name : hard->label;
        best = MAX(best, score);
    }
}

static void apply_hard_spans(const BoundSearch *decoder, Range kept) {
    const Stretch *stretch = decoder->stretch;
    Demand *const first =
        decoder->constraints->hard + first_hard_span(decoder->constraints, stretch->tokens.start);
    Demand *end = first;
    for (; end < decoder->constraints->hard + decoder->constraints->hard_count &&
           end->tokens.start < stretch->tokens.end;
         end++)
        if (end->tokens.start >= kept.start && end->tokens.start < kept.end)
            spell_out(decoder, end);
    for (const Demand *hard = first; hard < end; hard++)
        for (Range tokens = within(stretch, hard->tokens); tokens.start < tokens.end; tokens.start++)
            for (int tag = 1; tag <= 2 * dict_count(decoder->slots); tag++)
                stretch->scores[tokens.start][tag] = -INFINITY;
}

static void apply_vetoes(const BoundSearch *decoder) {
    const int labels = dict_count(decoder->slots);
    for (int t = 0; t < stretch_length(decoder->stretch); t++) {
        const Range origin = decoder->stretch->origins[t];
        if (constraints_span_veto(decoder->constraints, STR(""), origin) == NONE)
            continue;
        for (int label = 0; label < labels; label++)
            if (constraints_span_veto(decoder->constraints, dict_key(decoder->slots, label), origin) != NONE)
                decoder->stretch->scores[t][1 + label] = decoder->stretch->scores[t][1 + labels + label] =
                    -INFINITY;
    }
}

static bool is_shaped(void *context, int label) {
    const BoundSearch *decoder = context;
    return constraints_shape_label(decoder->constraints, dict_key(decoder->slots, label));
}

static bool fits_shape(void *context, int label, int start, int end) {
    const BoundSearch *decoder = context;
    const Range origin = {decoder->stretch->origins[start].start, decoder->stretch->origins[end - 1].end};
    return constraints_broken_shape(decoder->constraints, dict_key(decoder->slots, label), origin) == NONE;
}

void bound_decode(int *tags, const Stretch *stretch, Range kept, const Dict *slots, Constraints *constraints,
                  Arena *scratch) {
    BoundSearch decoder = {stretch, slots, constraints};
    if (constraints->hard_count > 0)
        apply_hard_spans(&decoder, kept);
    if (constraints->veto_group_count > 0)
        apply_vetoes(&decoder);
    const float *const *scores = (const float *const *)stretch->scores;
    decode_tags(tags, scores, stretch_length(stretch), dict_count(slots), scratch);
    if (constraints->has_shapes)
        decode_again_if_filtered(tags, scores, stretch_length(stretch), dict_count(slots),
                                 &(SpanFilter){is_shaped, fits_shape, &decoder}, scratch);
}
