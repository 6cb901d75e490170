#include "train/slot_weights.h"

#include "label/decode.h"
#include "train/dials.h"

static const BlendPart PARTS[] = {BLEND_SLOT_RULES, BLEND_SILENCE,     BLEND_OUTSIDE,
                                  BLEND_SPAN,       BLEND_SLOT_RECORD, BLEND_TAGGER};

enum { PART_COUNT = COUNT_OF(PARTS) };

/* What one span won or lost counts for against the usual weights. It is little, since the best of many tries
 * is partly luck. */
static const double SPAN_EVIDENCE = 0.3;

typedef struct {
    const Cases *cases;
    Blend *blend;
    Arena scratch;
} SlotFit;

static const int *decode_case(SlotFit *fit, const SlotCase *one) {
    const int length = one->ruled.length;
    const int count = 1 + 2 * one->ruled.labels;
    arena_reset(&fit->scratch);
    float *sums = arena_copy(&fit->scratch, one->network, (size_t)length * (size_t)count, sizeof *sums);
    float **scores = ARENA_ARRAY(&fit->scratch, float *, length);
    int *tags = ARENA_ARRAY(&fit->scratch, int, length);
    kernels()->add_scaled(sums, one->tagger, (float)fit->blend->weights[BLEND_TAGGER], length * count);
    for (int token = 0; token < length; token++)
        scores[token] = sums + (ptrdiff_t)token * count;
    blend_tags(scores, fit->blend, &one->ruled);
    decode_tags(tags, (const float *const *)scores, length, one->ruled.labels, &fit->scratch);
    return tags;
}

static bool starts_right_span(const SlotCase *one, const int *tags, int start) {
    const int labels = one->ruled.labels;
    bool same = tags[start] == one->tags[start];
    for (int t = start + 1; same && t < one->ruled.length &&
                            (tag_is_inside(tags[t], labels) || tag_is_inside(one->tags[t], labels));
         t++)
        same = tags[t] == one->tags[t];
    return same;
}

/* What F1 falls short by, counted in spans missed or made up. */
static double shortfall(void *context, const double *weights) {
    SlotFit *fit = context;
    double wanted = 0;
    double found = 0;
    double right = 0;
    for (int i = 0; i < PART_COUNT; i++)
        fit->blend->weights[PARTS[i]] = weights[i];
    for (size_t i = 0; i < fit->cases->slots.count; i++) {
        const SlotCase *one = &fit->cases->slots.items[i];
        const int *tags = decode_case(fit, one);
        wanted += one->spans;
        for (int token = 0; token < one->ruled.length; token++)
            if (tags[token] != TAG_OUTSIDE && !tag_is_inside(tags[token], one->ruled.labels)) {
                found++;
                right += starts_right_span(one, tags, token);
            }
    }
    return wanted > 0 ? SPAN_EVIDENCE * 2 * wanted * (1 - 2 * right / (wanted + found)) : 0;
}

void slot_weights_fit(Blend *blend, const Cases *cases, const Settings *settings) {
    const double rules = settings->rule_bonus / settings_default().rule_bonus;
    const double movable = blend_has_parts(settings);
    const Dial dials[PART_COUNT] = {
        {DIAL_MULTIPLIES, 8 * rules, 0.8},
        {DIAL_MULTIPLIES, rules, 1},
        {DIAL_ADDS, -1.5 * movable, 1.5 * movable},
        {DIAL_ADDS, 0.5 * movable, 1.5 * movable},
        {DIAL_MULTIPLIES, 1.3, 0.5},
        {DIAL_MULTIPLIES, settings->ngrams > 0 ? 0.5 : 0, 0.6},
    };
    SlotFit fit = {cases, blend, {0}};
    double weights[PART_COUNT];
    dials_scan(weights, dials, PART_COUNT, shortfall, &fit);
    blend->slot_rows = (int64_t)cases->slots.count;
    arena_free(&fit.scratch);
}

void slot_weights_copy(Blend *to, const Blend *from) {
    for (int i = 0; i < PART_COUNT; i++)
        to->weights[PARTS[i]] = from->weights[PARTS[i]];
}
