#include "infer/labeller.h"

#include "infer/decode.h"
#include "infer/predictor.h"
#include "infer/repeats.h"

enum { FULL_ROWS = 2048, FULL_BYTES = 256 << 10 };

struct Labeller {
    LabelOptions options;
    Matcher *matcher;
    Encoder *encoder;
    Predictor *predictor;
    Repeats repeats;
    Text text;
    VECTOR(Prediction) predictions;
    VECTOR(Sentence) sentences; /* one for each prediction, if there is a model */
    size_t bytes;
    bool has_run;
    Arena arena;
};

static bool predicts_intents(const LabelOptions *options) {
    return options->model != NULL && dict_count(&options->model->intents) > 0;
}

static bool predicts_slots(const LabelOptions *options) {
    return options->model != NULL && dict_count(&options->model->slots) > 0;
}

void label_options_list_labels(const LabelOptions *options, Dict *intents, Dict *slots) {
    const Dict *intent_source =
        predicts_intents(options) ? &options->model->intents : &options->rules->intents;
    const Dict *slot_source = predicts_slots(options) ? &options->model->slots : &options->rules->slots;
    for (int i = 0; i < dict_count(intent_source); i++)
        dict_add(intents, dict_key(intent_source, i));
    for (int i = 0; i < dict_count(slot_source); i++)
        dict_add(slots, dict_key(slot_source, i));
}

void label_options_warn(const LabelOptions *options) {
    if (options->model == NULL)
        return;
    Encoder *encoder = encoder_create(options->model, options->rules);
    encoder_warn_of_unknown_labels(encoder);
    encoder_destroy(encoder);
}

Labeller *labeller_create(const LabelOptions *options) {
    Labeller *labeller = NEW(Labeller);
    labeller->options = *options;
    labeller->matcher = matcher_create(options->rules);
    if (options->model != NULL) {
        labeller->encoder = encoder_create(options->model, options->rules);
        labeller->predictor = predictor_create(options->model, options->precision);
    }
    return labeller;
}

void labeller_destroy(Labeller *labeller) {
    if (labeller == NULL)
        return;
    matcher_destroy(labeller->matcher);
    encoder_destroy(labeller->encoder);
    predictor_destroy(labeller->predictor);
    repeats_free(&labeller->repeats);
    text_free(&labeller->text);
    VECTOR_FREE(labeller->predictions);
    VECTOR_FREE(labeller->sentences);
    arena_free(&labeller->arena);
    free(labeller);
}

static void forget_last_run(Labeller *labeller) {
    if (!labeller->has_run)
        return;
    labeller->predictions.count = labeller->sentences.count = labeller->bytes = 0;
    labeller->has_run = false;
    arena_reset(&labeller->arena);
}

void labeller_add(Labeller *labeller, Str text) {
    forget_last_run(labeller);
    const LabelOptions *options = &labeller->options;
    Arena *arena = &labeller->arena;
    /* A repeat passes as an empty row, and gets its prediction at the end. */
    text_set(&labeller->text, !options->afresh && repeats_note(&labeller->repeats, text) ? STR("") : text);
    Prediction prediction = {.empty = text_length(&labeller->text) == 0};
    Sentence sentence = {0};
    if (!prediction.empty) {
        const Matches *matches = matcher_run(labeller->matcher, &labeller->text);
        prediction.fired = ARENA_VECTOR(arena, matches->fired);
        prediction.fired_count = (int)matches->fired.count;
        prediction.gave_up = ARENA_VECTOR(arena, matches->gave_up);
        prediction.gave_up_count = (int)matches->gave_up.count;
        if (!predicts_intents(options) || !predicts_slots(options))
            prediction.labels = matches_labels(matches, options->rules, &labeller->text, arena);
        prediction.confidence = prediction.labels.intent.size > 0 ? 1 : 0;
        if (options->model != NULL)
            sentence.features = encoder_run(labeller->encoder, &labeller->text, matches, arena);
    }
    VECTOR_PUSH(labeller->predictions, prediction);
    if (options->model != NULL)
        VECTOR_PUSH(labeller->sentences, sentence);
    labeller->bytes += text.size;
}

bool labeller_is_full(const Labeller *labeller) {
    return !labeller->has_run && (labeller->predictions.count >= FULL_ROWS || labeller->bytes >= FULL_BYTES);
}

static void set_intent(const LabelOptions *options, const Sentence *sentence, Prediction *prediction) {
    const Dict *intents = &options->model->intents;
    const int best = kernels()->argmax(sentence->intents, dict_count(intents));
    prediction->confidence = sentence->intents[best];
    prediction->probabilities = options->afresh ? sentence->intents : NULL;
    prediction->labels.intent =
        (double)prediction->confidence >= options->threshold ? dict_key(intents, best) : STR("");
}

/* One character can make several tokens, as ½ does. It belongs to the first span that takes it. */
static void set_spans(Labeller *labeller, const Sentence *sentence, Prediction *prediction) {
    const Dict *slots = &labeller->options.model->slots;
    const int labels = dict_count(slots);
    int count = 0;
    for (int token = 0; token < sentence->features.length; token++)
        count += sentence->tags[token] != TAG_OUTSIDE && !tag_is_inside(sentence->tags[token], labels);
    Span *spans = ARENA_ARRAY(&labeller->arena, Span, count);
    count = 0;
    for (int token = 0, taken = 0; token < sentence->features.length;) {
        const int first = token++;
        if (sentence->tags[first] == TAG_OUTSIDE)
            continue;
        while (token < sentence->features.length && tag_is_inside(sentence->tags[token], labels))
            token++;
        const Span span = {dict_key(slots, tag_label(sentence->tags[first], labels)),
                           MAX(taken, sentence->features.origins[first].start),
                           sentence->features.origins[token - 1].end, false};
        if (span.start < span.end)
            spans[count++] = span;
        taken = span.end;
    }
    prediction->labels.spans = spans;
    prediction->labels.span_count = count;
}

const Prediction *labeller_run(Labeller *labeller, int *count) {
    forget_last_run(labeller);
    if (labeller->predictor != NULL)
        predictor_run(labeller->predictor, labeller->sentences.items, (int)labeller->sentences.count,
                      &labeller->arena);
    for (size_t i = 0; i < labeller->sentences.count; i++) {
        Prediction *prediction = &labeller->predictions.items[i];
        if (!prediction->empty && predicts_intents(&labeller->options))
            set_intent(&labeller->options, &labeller->sentences.items[i], prediction);
        if (!prediction->empty && predicts_slots(&labeller->options))
            set_spans(labeller, &labeller->sentences.items[i], prediction);
    }
    repeats_resolve(&labeller->repeats, labeller->predictions.items);
    labeller->has_run = true;
    *count = (int)labeller->predictions.count;
    return labeller->predictions.items;
}
