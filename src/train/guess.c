#include "train/guess.h"

#include "base/pulse.h"

/* A row travels as ints: its intent, its number of spans, and each span's label, start and end. */
typedef struct {
    Dict intents, slots;
    IntVector codes;
} Coder;

static void encode_ready(Coder *coder, Labeller *labeller) {
    int count = 0;
    const Prediction *predictions = labeller_run(labeller, &count);
    for (int i = 0; i < count; i++) {
        const Labels *labels = &predictions[i].labels;
        VECTOR_PUSH(coder->codes, dict_find(&coder->intents, labels->intent));
        VECTOR_PUSH(coder->codes, labels->span_count);
        for (int s = 0; s < labels->span_count; s++) {
            const int span[] = {dict_find(&coder->slots, labels->spans[s].label), labels->spans[s].start,
                                labels->spans[s].end};
            VECTOR_APPEND(coder->codes, span, COUNT_OF(span));
        }
    }
    pulse_beat();
}

static void decode(const Coder *coder, const int *codes, Dataset *dataset) {
    Arena *arena = &dataset->arena;
    for (size_t i = 0; i < dataset->examples.count; i++) {
        const int intent = *codes++;
        const int count = *codes++;
        Span *spans = ARENA_ARRAY(arena, Span, count);
        for (int s = 0; s < count; s++, codes += 3)
            spans[s] = (Span){.label = arena_str(arena, dict_key(&coder->slots, codes[0])),
                              .start = codes[1],
                              .end = codes[2]};
        dataset->examples.items[i].labels = (Labels){
            intent != NONE ? arena_str(arena, dict_key(&coder->intents, intent)) : STR(""), spans, count};
        dataset->examples.items[i].slots_known = dict_count(&coder->slots) > 0;
    }
}

void guess_labels(Dataset *dataset, const LabelOptions *options, const Par *par) {
    const size_t count = dataset->examples.count;
    const size_t ranks = (size_t)par_size(par);
    const size_t rank = (size_t)par_rank(par);
    Coder coder = {0};
    label_options_list_labels(options, &coder.intents, &coder.slots);
    Labeller *labeller = labeller_create(options);
    for (size_t i = count * rank / ranks; i < count * (rank + 1) / ranks; i++) {
        labeller_add(labeller, dataset->examples.items[i].text);
        if (labeller_is_full(labeller))
            encode_ready(&coder, labeller);
    }
    encode_ready(&coder, labeller);
    labeller_destroy(labeller);
    Buffer all = {0};
    par_gather(par, (Str){(const char *)coder.codes.items, coder.codes.count * sizeof(int)}, &all);
    decode(&coder, (const int *)(const void *)all.items, dataset);
    VECTOR_FREE(all);
    VECTOR_FREE(coder.codes);
    dict_free(&coder.intents);
    dict_free(&coder.slots);
}
