#include "label/predictor.h"

#include <math.h>

#include "label/decode.h"
#include "label/engine.h"
#include "model/tagger.h"

enum { WINDOW = 256, MARGIN = 32 }; /* tokens; a margin gives context, and its tags are not kept */

typedef struct {
    Sentence *sentence;
    const Features *features;
    int start;      /* in the sentence */
    Range kept;     /* in the window */
    float *intents; /* its logits */
} Window;

struct Predictor {
    const Model *model;
    Engine *engine;    /* or NULL, and then the tape runs the network */
    TagScorer *tagger; /* or NULL */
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
    tape_free(&predictor->tape);
    VECTOR_FREE(predictor->windows);
    VECTOR_FREE(predictor->lengths);
    VECTOR_FREE(predictor->order);
    arena_free(&predictor->scratch);
    free(predictor);
}

static const Features *window_features(const Features *features, Range tokens, Arena *arena) {
    if (tokens.end - tokens.start == features->length)
        return features;
    const Features window = features_window(features, tokens);
    return arena_copy(arena, &window, 1, sizeof window);
}

static void add_windows(Predictor *predictor, Sentence *sentence, Arena *arena) {
    const int length = sentence->features.length;
    sentence->tags = ARENA_ZEROED(arena, int, length);
    sentence->bound_tags = sentence->constraints != NULL ? ARENA_ZEROED(arena, int, length) : NULL;
    const int tags = model_tag_count(predictor->model);
    if (sentence->keeps_tag_logits && length > 0 && length <= WINDOW && tags > 0)
        sentence->tag_logits = ARENA_ZEROED(arena, float, 2 * length * tags);
    for (int done = 0; done < length;) {
        const int start = MAX(0, MIN(done - MARGIN, length - WINDOW));
        const int end = MIN(start + WINDOW, length);
        const int kept_end = end < length ? end - MARGIN : end;
        VECTOR_PUSH(predictor->lengths, end - start);
        VECTOR_PUSH(predictor->windows,
                    (Window){sentence,
                             window_features(&sentence->features, (Range){start, end}, arena),
                             start,
                             {done - start, kept_end - start},
                             ARENA_ARRAY(arena, float, dict_count(&predictor->model->intents))});
        done = kept_end;
    }
}

static void keep_tag_logits(Predictor *predictor, const Window *window, float *const *scores) {
    const int length = window->features->length;
    const Matrix kept =
        matrix_of(window->sentence->tag_logits, 2 * length, model_tag_count(predictor->model));
    float *tagged[WINDOW];
    for (int token = 0; token < length; token++) {
        memory_copy(matrix_row(kept, token), scores[token], (size_t)kept.columns * sizeof(float));
        tagged[token] = matrix_row(kept, length + token);
    }
    if (predictor->tagger != NULL)
        tag_scorer_run(predictor->tagger, window->features->words, window->features->numbers, length, 1,
                       tagged);
}

static void keep_tags(int *kept, const int *tags, const Window *window) {
    memory_copy(kept + window->start + window->kept.start, tags + window->kept.start,
                (size_t)(window->kept.end - window->kept.start) * sizeof *tags);
}

/* By how much the best tag of a row stays ahead, whatever the tagger adds. The row has all its other terms.
 */
static float find_margin(Predictor *predictor, const Features *features, int token, float *row, float weight,
                         int *best) {
    const Kernels *set = kernels();
    const int count = model_tag_count(predictor->model);
    *best = set->argmax(row, count);
    const float top = row[*best];
    row[*best] = -INFINITY;
    const float second = set->largest(row, count);
    row[*best] = top;
    return top - second -
           weight * tag_scorer_bound_over(predictor->tagger, features->words, features->numbers,
                                          features->length, token, *best);
}

/* Most words are plainly O, and most others plainly what a rule says: no term that is still to come could
 * change that. A row gets those terms only if the best tags make no valid sequence, or if `scores` must be
 * whole. */
static void decode_with_tagger(Predictor *predictor, const Features *features, const RuledTags *ruled,
                               float *const *scores, bool whole, int *tags) {
    const Blend *blend = &predictor->model->blend;
    const int length = features->length;
    const float weight = (float)blend->weights[BLEND_TAGGER];
    const float silent_lead = blend_silent_lead(blend, features->rules_kept);
    float (*const largest)(const float *, int) = kernels()->largest;
    float leads[WINDOW];
    float *doubtful[WINDOW];
    float *lacking[WINDOW];
    float margins[WINDOW];
    int places[WINDOW];
    int doubts = 0;
    whole |= weight < 0;
    tag_scorer_bound(predictor->tagger, features->words, features->numbers, length, leads);
    for (int token = 0; token < length; token++) {
        float *row = scores[token];
        const bool is_plain =
            !whole & (bags_size(features->slot_evidence, token) == 0) &
            (row[0] + silent_lead - largest(row + 1, 2 * ruled->labels) > weight * leads[token]);
        doubtful[token] = is_plain ? NULL : row;
        lacking[token] = is_plain ? row : NULL;
        tags[token] = TAG_OUTSIDE;
        margins[token] = 1;
        places[doubts] = token;
        doubts += !is_plain;
    }
    blend_tags(doubtful, blend, ruled);
    float *settled[WINDOW];
    for (int i = 0; i < doubts; i++)
        margins[places[i]] =
            whole ? 0
                  : find_margin(predictor, features, places[i], scores[places[i]], weight, &tags[places[i]]);
    bool valid = !whole;
    for (int token = 0; token < length; token++) {
        float *row = settled[token] = scores[token];
        if (!(margins[token] > 0)) {
            tag_scorer_add(predictor->tagger, features->words, features->numbers, length, token, weight, row);
            tags[token] = kernels()->argmax(row, 1 + 2 * ruled->labels);
            settled[token] = NULL;
        }
        valid &= tag_may_follow(tags[token], token > 0 ? tags[token - 1] : TAG_OUTSIDE, ruled->labels);
    }
    if (valid)
        return;
    blend_tags(lacking, blend, ruled);
    tag_scorer_run(predictor->tagger, features->words, features->numbers, length, weight, settled);
    decode_tags(tags, (const float *const *)scores, length, ruled->labels, &predictor->scratch);
}

static void decode_window(Predictor *predictor, const Window *window, Matrix logits, const Layout *layout,
                          int index) {
    const Sentence *sentence = window->sentence;
    const Dict *slots = &predictor->model->slots;
    const Blend *blend = &predictor->model->blend;
    const Features *features = window->features;
    const int length = window->features->length;
    float *scores[WINDOW];
    int tags[WINDOW];
    for (int token = 0; token < length; token++)
        scores[token] = matrix_row(logits, layout_row(layout, index, token));
    if (sentence->tag_logits != NULL)
        keep_tag_logits(predictor, window, scores);
    const RuledTags ruled = {length, dict_count(slots), features->slot_evidence, features->slot_trust,
                             features->rules_kept};
    if (predictor->tagger != NULL) {
        decode_with_tagger(predictor, features, &ruled, scores, sentence->constraints != NULL, tags);
    } else {
        blend_tags(scores, blend, &ruled);
        decode_tags(tags, (const float *const *)scores, length, dict_count(slots), &predictor->scratch);
    }
    keep_tags(sentence->tags, tags, window);
    if (sentence->constraints == NULL)
        return;
    const Stretch stretch = {{window->start, window->start + length}, window->features->origins, scores};
    bound_decode(tags, &stretch,
                 (Range){window->start + window->kept.start, window->start + window->kept.end}, slots,
                 sentence->constraints, &predictor->scratch);
    keep_tags(sentence->bound_tags, tags, window);
}

/* Windows are run out of order, so the CPU cannot guess what is read next. Each link of the chain from a
 * window to its bags is asked for a batch before the next. */
static void prefetch_windows(const Predictor *predictor, const int *order, size_t available, size_t place) {
    const Window *windows = predictor->windows.items;
    const Window *next = &windows[order[MIN(place + BATCH_SENTENCES, available - 1)]];
    features_prefetch(next->features);
    __builtin_prefetch(next->sentence->tags);
    memory_prefetch(next->intents, MEMORY_ALIGNMENT);
    memory_prefetch(windows[order[MIN(place + 2 * (size_t)BATCH_SENTENCES, available - 1)]].sentence,
                    sizeof(Sentence));
    memory_prefetch(&windows[order[MIN(place + 3 * (size_t)BATCH_SENTENCES, available - 1)]], sizeof(Window));
}

/* Runs as many of the windows as fit in a batch, and returns that number. */
static size_t run_batch(Predictor *predictor, const int *order, size_t available) {
    Sample samples[BATCH_SENTENCES];
    int lengths[BATCH_SENTENCES];
    int count = 0;
    for (int tokens = 0; count < BATCH_SENTENCES && (size_t)count < available; count++) {
        const Features *features = predictor->windows.items[order[count]].features;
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
        prefetch_windows(predictor, order, available, (size_t)s);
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
    predictor->windows.count = predictor->lengths.count = 0;
    for (int i = 0; i < count; i++)
        add_windows(predictor, &sentences[i], arena);
    order_longest_first(&predictor->order, &predictor->lengths);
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
