#include "label/labeller.h"

#include <math.h>

#include "label/predictor.h"
#include "label/repeats.h"
#include "label/spans.h"

enum { FULL_ROWS = 2048, FULL_BYTES = 256 << 10 };

struct Labeller {
    LabelOptions options;
    Matcher *matcher;
    Enforcer *enforcer;
    Featuriser *featuriser;
    Predictor *predictor;
    NgramScorer *ngrams; /* or NULL */
    Repeats repeats;
    Text text;
    VECTOR(Prediction) predictions;
    VECTOR(Sentence) sentences; /* one for each prediction */
    VECTOR(Labels) free_labels; /* likewise: what it would be without constraints */
    IntVector changed, gave_up;
    size_t bytes;
    bool has_run;
    Arena arena;
};

Labeller *labeller_create(const LabelOptions *options) {
    Labeller *labeller = NEW(Labeller);
    labeller->options = *options;
    labeller->matcher = matcher_create(options->rules);
    labeller->enforcer = enforcer_create(options->rules);
    if (options->model != NULL) {
        labeller->featuriser = featuriser_create(options->model, options->rules);
        labeller->predictor = predictor_create(options->model, options->precision);
        if (options->model->ngrams.weights.count > 0)
            labeller->ngrams =
                ngram_scorer_create(&options->model->ngrams, dict_count(&options->model->intents));
    }
    return labeller;
}

void labeller_destroy(Labeller *labeller) {
    if (labeller == NULL)
        return;
    matcher_destroy(labeller->matcher);
    enforcer_destroy(labeller->enforcer);
    featuriser_destroy(labeller->featuriser);
    predictor_destroy(labeller->predictor);
    ngram_scorer_destroy(labeller->ngrams);
    repeats_free(&labeller->repeats);
    text_free(&labeller->text);
    VECTOR_FREE(labeller->predictions);
    VECTOR_FREE(labeller->sentences);
    VECTOR_FREE(labeller->free_labels);
    VECTOR_FREE(labeller->changed);
    VECTOR_FREE(labeller->gave_up);
    arena_free(&labeller->arena);
    free(labeller);
}

static void forget_last_run(Labeller *labeller) {
    if (!labeller->has_run)
        return;
    labeller->predictions.count = labeller->sentences.count = labeller->free_labels.count = labeller->bytes =
        0;
    labeller->has_run = false;
    arena_reset(&labeller->arena);
}

/* Adds the rules that changed the answer, and any shape that gave up. */
static void account(Labeller *labeller, Constraints *constraints, const Labels *free,
                    Prediction *prediction) {
    IntVector *changed = &labeller->changed;
    IntVector *gave_up = &labeller->gave_up;
    changed->count = gave_up->count = 0;
    VECTOR_APPEND(*gave_up, prediction->gave_up, prediction->gave_up_count);
    constraints_account(constraints, free, &prediction->labels, changed, gave_up);
    changed->count = ints_sort_unique(changed->items, changed->count);
    gave_up->count = ints_sort_unique(gave_up->items, gave_up->count);
    prediction->constraints = ARENA_VECTOR(&labeller->arena, *changed);
    prediction->constraint_count = (int)changed->count;
    prediction->gave_up = ARENA_VECTOR(&labeller->arena, *gave_up);
    prediction->gave_up_count = (int)gave_up->count;
}

/* The rules' part: what fired, the network's input, and their own labels where those are needed. */
static void match(Labeller *labeller, Str text, Prediction *prediction, Sentence *sentence, Labels *free) {
    const LabelOptions *options = &labeller->options;
    Arena *arena = &labeller->arena;
    const Matches *matches = matcher_run(labeller->matcher, &labeller->text);
    prediction->fired = ARENA_VECTOR(arena, matches->fired);
    prediction->fired_count = (int)matches->fired.count;
    prediction->gave_up = ARENA_VECTOR(arena, matches->gave_up);
    prediction->gave_up_count = (int)matches->gave_up.count;
    sentence->constraints = constraints_find(labeller->enforcer, text, &labeller->text, matches, arena);
    if (!label_options_predict_intents(options) || !label_options_predict_slots(options)) {
        prediction->labels = *free = matches_labels(matches, options->rules, &labeller->text, arena);
        if (sentence->constraints != NULL)
            prediction->labels = constraints_rule_labels(sentence->constraints, &labeller->text, matches);
        prediction->confidence = prediction->labels.intent.size > 0 ? 1 : 0;
    }
    if (options->model != NULL)
        sentence->features = featuriser_run(labeller->featuriser, &labeller->text, matches, arena);
}

void labeller_add(Labeller *labeller, Str text) {
    forget_last_run(labeller);
    /* A repeat passes as an empty row, and gets its prediction at the end. */
    text_set(&labeller->text,
             !labeller->options.afresh && repeats_note(&labeller->repeats, text) ? STR("") : text);
    Prediction prediction = {.empty = text_length(&labeller->text) == 0};
    Sentence sentence = {0};
    Labels free = {0};
    if (!prediction.empty)
        match(labeller, text, &prediction, &sentence, &free);
    VECTOR_PUSH(labeller->predictions, prediction);
    VECTOR_PUSH(labeller->sentences, sentence);
    VECTOR_PUSH(labeller->free_labels, free);
    labeller->bytes += text.size;
}

bool labeller_is_full(const Labeller *labeller) {
    return !labeller->has_run && (labeller->predictions.count >= FULL_ROWS || labeller->bytes >= FULL_BYTES);
}

static void choose_intent(const LabelOptions *options, float *logits, Prediction *prediction) {
    const Dict *intents = &options->model->intents;
    const int best = kernels()->argmax(logits, dict_count(intents));
    nn_softmax(logits, dict_count(intents));
    prediction->confidence = logits[best];
    prediction->probabilities = options->afresh ? logits : NULL;
    prediction->labels.intent =
        (double)prediction->confidence >= options->threshold ? dict_key(intents, best) : STR("");
}

/* After a veto, the probabilities are those given that the vetoed intents are wrong. */
static void choose_bound_intent(const LabelOptions *options, float *logits, const Constraints *constraints,
                                Prediction *prediction) {
    const Dict *intents = &options->model->intents;
    int allowed = dict_count(intents);
    for (int k = 0; k < dict_count(intents) && constraints->intent_veto_count > 0; k++)
        if (constraints_intent_veto(constraints, dict_key(intents, k)) != NONE) {
            logits[k] = -INFINITY;
            allowed--;
        }
    if (allowed > 0)
        choose_intent(options, logits, prediction);
    if (allowed == 0 || constraints->hard_intent != NONE) {
        prediction->labels.intent = constraints_hard_intent(constraints);
        prediction->confidence = constraints->hard_intent != NONE ? 1 : 0;
    }
}

static const Opinions *gather_opinions(Labeller *labeller, const Sentence *sentence) {
    const Features *features = &sentence->features;
    Opinions *opinions = ARENA_ARRAY(&labeller->arena, Opinions, 1);
    *opinions =
        (Opinions){sentence->intents, NULL, features->ruled, !features->by_default, features->trust, 1};
    if (labeller->ngrams != NULL) {
        float *logits = ARENA_ARRAY(&labeller->arena, float, dict_count(&labeller->options.model->intents));
        opinions->familiarity = ngram_scorer_run(labeller->ngrams, features->words, features->numbers,
                                                 features->length, features->intent_evidence, logits);
        opinions->ngrams = logits;
    }
    return opinions;
}

static float *blended(Labeller *labeller, const Opinions *opinions) {
    const Model *model = labeller->options.model;
    float *logits = ARENA_ARRAY(&labeller->arena, float, dict_count(&model->intents));
    blend_logits(logits, model->blend, opinions, dict_count(&model->intents));
    return logits;
}

static void finish(Labeller *labeller, const Sentence *sentence, Labels *free, Prediction *prediction) {
    const LabelOptions *options = &labeller->options;
    Constraints *constraints = sentence->constraints;
    Arena *arena = &labeller->arena;
    if (label_options_predict_intents(options)) {
        const Opinions *opinions = gather_opinions(labeller, sentence);
        prediction->opinions = options->afresh ? opinions : NULL;
        choose_intent(options, blended(labeller, opinions), prediction);
        free->intent = prediction->labels.intent;
        if (constraints != NULL)
            choose_bound_intent(options, blended(labeller, opinions), constraints, prediction);
    }
    if (label_options_predict_slots(options)) {
        spans_of_sentence(free, sentence->tags, &sentence->features, &options->model->slots, arena);
        prediction->labels.spans = free->spans;
        prediction->labels.span_count = free->span_count;
        if (constraints != NULL) {
            spans_of_sentence(&prediction->labels, sentence->bound_tags, &sentence->features,
                              &options->model->slots, arena);
            constraints_complete_spans(constraints, &prediction->labels);
        }
    }
    if (constraints != NULL)
        account(labeller, constraints, free, prediction);
}

const Prediction *labeller_run(Labeller *labeller, int *count) {
    forget_last_run(labeller);
    if (labeller->predictor != NULL)
        predictor_run(labeller->predictor, labeller->sentences.items, (int)labeller->sentences.count,
                      &labeller->arena);
    for (size_t i = 0; i < labeller->sentences.count; i++)
        if (!labeller->predictions.items[i].empty)
            finish(labeller, &labeller->sentences.items[i], &labeller->free_labels.items[i],
                   &labeller->predictions.items[i]);
    repeats_resolve(&labeller->repeats, labeller->predictions.items);
    labeller->has_run = true;
    *count = (int)labeller->predictions.count;
    return labeller->predictions.items;
}
