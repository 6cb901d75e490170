#include "label/predictor.h"

#include "label/decode.h"
#include "label/engine.h"
#include "model/tagger.h"

enum { WINDOW = 256, MARGIN = 32 }; /* tokens; a margin gives context, and its tags are not kept */

typedef struct {
    Sentence *sentence;
    Features features;
    int start;      /* in the sentence */
    Range kept;     /* in the window */
    float *intents; /* its logits */
} Window;

struct Predictor {
    const Model *model;
    Engine *engine;    /* or NULL, and then the tape runs the network */
    TagScorer *tagger; /* or NULL */
    Lexicon lexicon;
    Tape tape;
    VECTOR(Window) windows;
    IntVector lengths, order;
    Arena scratch;
};

Predictor *predictor_create(const Model *model, Precision precision) {
    Predictor *predictor = NEW(Predictor);
    predictor->model = model;
    if (engine_covers(model))
        predictor->engine = engine_create(model, kernels(), precision);
    if (model->tagger.weights.count > 0)
        predictor->tagger = tag_scorer_create(&model->tagger, model_tag_count(model));
    return predictor;
}

void predictor_destroy(Predictor *predictor) {
    if (predictor == NULL)
        return;
    engine_destroy(predictor->engine);
    tag_scorer_destroy(predictor->tagger);
    lexicon_free(&predictor->lexicon);
    tape_free(&predictor->tape);
    VECTOR_FREE(predictor->windows);
    VECTOR_FREE(predictor->lengths);
    VECTOR_FREE(predictor->order);
    arena_free(&predictor->scratch);
    free(predictor);
}

static void add_windows(Predictor *predictor, Sentence *sentence, Arena *arena) {
    const int length = sentence->features.length;
    sentence->features.numbers = lexicon_number(&predictor->lexicon, sentence->features.words, length, arena);
    sentence->tags = ARENA_ZEROED(arena, int, length);
    sentence->bound_tags = sentence->constraints != NULL ? ARENA_ZEROED(arena, int, length) : NULL;
    const int tags = model_tag_count(predictor->model);
    if (sentence->keeps_tag_logits && length > 0 && length <= WINDOW && tags > 0)
        sentence->tag_logits = ARENA_ZEROED(arena, float, 2 * length * tags);
    for (int done = 0; done < length;) {
        const int start = MAX(0, MIN(done - MARGIN, length - WINDOW));
        const int end = MIN(start + WINDOW, length);
        const int kept_end = end < length ? end - MARGIN : end;
        VECTOR_PUSH(predictor->windows,
                    (Window){sentence,
                             features_window(&sentence->features, (Range){start, end}),
                             start,
                             {done - start, kept_end - start},
                             ARENA_ARRAY(arena, float, dict_count(&predictor->model->intents))});
        done = kept_end;
    }
}

static void order_windows(Predictor *predictor) {
    VECTOR_RESIZE(predictor->lengths, predictor->windows.count);
    for (size_t i = 0; i < predictor->windows.count; i++)
        predictor->lengths.items[i] = predictor->windows.items[i].features.length;
    order_longest_first(&predictor->order, &predictor->lengths);
}

static void keep_tag_logits(Predictor *predictor, const Window *window, float *const *scores) {
    const int length = window->features.length;
    const Matrix kept =
        matrix_of(window->sentence->tag_logits, 2 * length, model_tag_count(predictor->model));
    float *tagged[WINDOW];
    for (int token = 0; token < length; token++) {
        memory_copy(matrix_row(kept, token), scores[token], (size_t)kept.columns * sizeof(float));
        tagged[token] = matrix_row(kept, length + token);
    }
    if (predictor->tagger != NULL)
        tag_scorer_run(predictor->tagger, window->features.words, window->features.numbers, length, 1,
                       tagged);
}

static void keep_tags(int *kept, const int *tags, const Window *window) {
    memory_copy(kept + window->start + window->kept.start, tags + window->kept.start,
                (size_t)(window->kept.end - window->kept.start) * sizeof *tags);
}

/* Most words are plainly O: nothing that the tagger could add would change that. It is asked about those only
 * if the other tags make no valid sequence, or if `scores` must be whole. */
static void decode_with_tagger(Predictor *predictor, const Features *features, float *const *scores,
                               bool whole, int *tags) {
    const int length = features->length;
    const int labels = dict_count(&predictor->model->slots);
    const float weight = (float)predictor->model->blend.weights[BLEND_TAGGER];
    int (*const argmax)(const float *, int) = kernels()->argmax;
    float leads[WINDOW];
    float *doubtful[WINDOW];
    float *plain[WINDOW];
    tag_scorer_bound(predictor->tagger, features->words, features->numbers, length, leads);
    for (int token = 0; token < length; token++) {
        float *row = scores[token];
        const bool is_plain = bags_size(features->slot_evidence, token) == 0 && weight >= 0 &&
                              row[0] - row[1 + argmax(row + 1, 2 * labels)] > weight * leads[token];
        doubtful[token] = is_plain ? NULL : row;
        plain[token] = is_plain ? row : NULL;
    }
    tag_scorer_run(predictor->tagger, features->words, features->numbers, length, weight, doubtful);
    if (!whole && decode_each_alone(tags, (const float *const *)doubtful, length, labels))
        return;
    tag_scorer_run(predictor->tagger, features->words, features->numbers, length, weight, plain);
    decode_tags(tags, (const float *const *)scores, length, labels, &predictor->scratch);
}

static void decode_window(Predictor *predictor, const Window *window, Matrix logits, const Layout *layout,
                          int index) {
    const Sentence *sentence = window->sentence;
    const Dict *slots = &predictor->model->slots;
    const Blend *blend = &predictor->model->blend;
    const Features *features = &window->features;
    const int length = window->features.length;
    float *scores[WINDOW];
    int tags[WINDOW];
    for (int token = 0; token < length; token++)
        scores[token] = matrix_row(logits, layout_row(layout, index, token));
    if (sentence->tag_logits != NULL)
        keep_tag_logits(predictor, window, scores);
    blend_tags(scores, blend,
               &(RuledTags){length, dict_count(slots), features->slot_evidence, features->slot_trust,
                            features->rules_kept});
    if (predictor->tagger != NULL)
        decode_with_tagger(predictor, features, scores, sentence->constraints != NULL, tags);
    else
        decode_tags(tags, (const float *const *)scores, length, dict_count(slots), &predictor->scratch);
    keep_tags(sentence->tags, tags, window);
    if (sentence->constraints == NULL)
        return;
    const Stretch stretch = {{window->start, window->start + length}, window->features.origins, scores};
    bound_decode(tags, &stretch,
                 (Range){window->start + window->kept.start, window->start + window->kept.end}, slots,
                 sentence->constraints, &predictor->scratch);
    keep_tags(sentence->bound_tags, tags, window);
}

static void prefetch_bytes(const void *start, size_t size) {
    for (size_t offset = 0; offset < size + MEMORY_ALIGNMENT - 1; offset += MEMORY_ALIGNMENT)
        __builtin_prefetch((const char *)start + offset);
}

/* Windows are run out of order, so the CPU cannot guess what is read next. A bag's ids follow its starts. */
static void prefetch_window(const Window *window) {
    const Features *features = &window->features;
    const size_t length = (size_t)features->length;
    __builtin_prefetch(&window->sentence->tags);
    __builtin_prefetch(window->intents);
    __builtin_prefetch(features->slot_trust);
    __builtin_prefetch(features->intent_evidence.starts);
    prefetch_bytes(features->numbers, length * sizeof(WordNumber));
    prefetch_bytes(features->slot_tags.starts, 2 * length * sizeof(int));
    prefetch_bytes(features->slot_evidence.starts, 4 * length * sizeof(int));
}

/* Runs as many of the windows as fit in a batch, and returns that number. */
static size_t run_batch(Predictor *predictor, const int *order, size_t available) {
    Sample samples[BATCH_SENTENCES];
    int lengths[BATCH_SENTENCES];
    int count = 0;
    for (int tokens = 0; count < BATCH_SENTENCES && (size_t)count < available; count++) {
        const Features *features = &predictor->windows.items[order[count]].features;
        tokens += features->length;
        if (tokens > BATCH_TOKENS)
            break;
        samples[count] = (Sample){.features = features, .intent = NONE};
        lengths[count] = features->length;
    }
    arena_reset(&predictor->scratch);
    tape_start(&predictor->tape, &predictor->model->parameters, NULL, (Random){0});
    const Layout layout = layout_make(lengths, count, &predictor->scratch);
    const Logits logits = predictor->engine != NULL
                              ? engine_run(predictor->engine, samples, &layout)
                              : network_run(&predictor->tape, predictor->model, samples, count, 0);
    for (int s = 0; s < count; s++) {
        const Window *window = &predictor->windows.items[order[s]];
        prefetch_window(&predictor->windows.items[order[MIN((size_t)(count + s), available - 1)]]);
        prefetch_bytes(&predictor->windows.items[order[MIN((size_t)(2 * count + s), available - 1)]],
                       sizeof *window);
        if (tensor_exists(logits.intents))
            memory_copy(window->intents, matrix_row(logits.intents.value, s),
                        (size_t)logits.intents.value.columns * sizeof(float));
        if (tensor_exists(logits.tags))
            decode_window(predictor, window, logits.tags.value, &layout, s);
    }
    return (size_t)count;
}

/* A span that crosses from one window into the next starts anew if the two disagree. */
static void mend_seam(int *tags, int seam, int labels) {
    if (tags != NULL && !tag_may_follow(tags[seam], tags[seam - 1], labels))
        tags[seam] -= labels;
}

/* A long sentence's intent logits are the mean over its windows. */
static void join_windows(const Model *model, const Window *windows, int count) {
    Sentence *sentence = windows[0].sentence;
    const int intents = dict_count(&model->intents);
    const int labels = dict_count(&model->slots);
    sentence->intents = windows[0].intents;
    for (int w = 1; w < count; w++) {
        mend_seam(sentence->tags, windows[w].start + windows[w].kept.start, labels);
        mend_seam(sentence->bound_tags, windows[w].start + windows[w].kept.start, labels);
        for (int k = 0; k < intents; k++)
            sentence->intents[k] += (windows[w].intents[k] - sentence->intents[k]) / (float)(w + 1);
    }
}

void predictor_run(Predictor *predictor, Sentence *sentences, int count, Arena *arena) {
    predictor->windows.count = 0;
    for (int i = 0; i < count; i++)
        add_windows(predictor, &sentences[i], arena);
    order_windows(predictor);
    const size_t total = predictor->windows.count;
    for (size_t done = 0; done < total;)
        done += run_batch(predictor, predictor->order.items + done, total - done);
    const Window *windows = predictor->windows.items;
    for (size_t first = 0, end = 0; first < total; first = end) {
        while (end < total && windows[end].sentence == windows[first].sentence)
            end++;
        join_windows(predictor->model, windows + first, (int)(end - first));
    }
}
