#include "inspect/variety.h"

#include <math.h>

#include "base/dict.h"

typedef struct {
    int id; /* of a term, in a text's vector; of a text, in a term's */
    float value;
} TermWeight;

typedef VECTOR(TermWeight) TermWeights;

typedef struct {
    const Weighted *texts;
    size_t count;
    TermWeights *by_text, *by_term;
    int term_count;
    float *similarity; /* by text, to the one at hand; zero between uses */
    float *covered;    /* by text: its greatest similarity to a chosen one */
} Space;

static void find_terms(TermWeights *entries, Dict *terms, IntVector *ids, Str wording) {
    VECTOR_RESERVE(*ids, wording.size);
    ids->count = 0;
    const char *before = NULL;
    for (Str word; str_next_word(&wording, &word); before = word.data) {
        VECTOR_PUSH(*ids, dict_add(terms, word));
        if (before != NULL)
            VECTOR_PUSH(*ids, dict_add(terms, (Str){before, (size_t)(word.data - before) + word.size}));
    }
    ids->count = ints_sort_unique(ids->items, ids->count);
    for (size_t i = 0; i < ids->count; i++)
        VECTOR_PUSH(*entries, (TermWeight){ids->items[i], 0});
}

static void weigh_terms(Space *space, int text, const int *frequencies) {
    TermWeights *entries = &space->by_text[text];
    float squares = 0;
    for (size_t i = 0; i < entries->count; i++) {
        TermWeight *entry = &entries->items[i];
        entry->value = logf(1 + (float)space->count / (float)frequencies[entry->id]);
        squares += entry->value * entry->value;
    }
    for (size_t i = 0; i < entries->count; i++) {
        TermWeight *entry = &entries->items[i];
        entry->value /= sqrtf(squares);
        VECTOR_PUSH(space->by_term[entry->id], (TermWeight){text, entry->value});
    }
}

static void space_init(Space *space, const Weighted *texts, size_t count) {
    *space = (Space){texts, count, NEW_ARRAY(TermWeights, count), .similarity = NEW_ARRAY(float, count),
                     .covered = NEW_ARRAY(float, count)};
    Dict terms = {0};
    IntVector ids = {0};
    for (size_t t = 0; t < count; t++)
        find_terms(&space->by_text[t], &terms, &ids, texts[t].wording);
    space->term_count = dict_count(&terms);
    space->by_term = NEW_ARRAY(TermWeights, space->term_count);
    int *frequencies = NEW_ARRAY(int, space->term_count);
    for (size_t t = 0; t < count; t++)
        for (size_t i = 0; i < space->by_text[t].count; i++)
            frequencies[space->by_text[t].items[i].id]++;
    for (size_t t = 0; t < count; t++)
        weigh_terms(space, (int)t, frequencies);
    free(frequencies);
    VECTOR_FREE(ids);
    dict_free(&terms);
}

static void space_free(Space *space) {
    for (size_t t = 0; t < space->count; t++)
        VECTOR_FREE(space->by_text[t]);
    for (int term = 0; term < space->term_count; term++)
        VECTOR_FREE(space->by_term[term]);
    free(space->by_text);
    free(space->by_term);
    free(space->similarity);
    free(space->covered);
}

/* What choosing this text would add to the objective; with `take`, it is chosen. */
static double gain_of(Space *space, size_t text, bool take) {
    const TermWeights *terms = &space->by_text[text];
    for (size_t i = 0; i < terms->count; i++) {
        const TermWeights *others = &space->by_term[terms->items[i].id];
        for (size_t j = 0; j < others->count; j++)
            space->similarity[others->items[j].id] += terms->items[i].value * others->items[j].value;
    }
    double gain = 0;
    for (size_t other = 0; other < space->count; other++) {
        const float rise = MAX(0, space->similarity[other] - space->covered[other]);
        gain += rise * space->texts[other].weight;
        space->covered[other] += take ? rise : 0;
        space->similarity[other] = 0;
    }
    return gain;
}

static size_t find_greatest(const double *values, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = values[i] > values[best] ? i : best;
    return best;
}

/* Gains only fall as texts are chosen, so an old one is a bound, and only the greatest needs renewing. */
void variety_choose(IntVector *chosen, const Weighted *texts, size_t count, size_t wanted) {
    Space space;
    space_init(&space, texts, count);
    double *bounds = NEW_ARRAY(double, count);
    size_t *renewed = NEW_ARRAY(size_t, count); /* how many were chosen by then */
    for (size_t t = 0; t < count; t++)
        bounds[t] = gain_of(&space, t, false);
    for (size_t taken = 0; taken < MIN(wanted, count);) {
        const size_t best = find_greatest(bounds, count);
        const bool current = renewed[best] == taken;
        bounds[best] = gain_of(&space, best, current);
        renewed[best] = taken;
        if (current) {
            VECTOR_PUSH(*chosen, (int)best);
            bounds[best] = -1;
            taken++;
        }
    }
    free(bounds);
    free(renewed);
    space_free(&space);
}
