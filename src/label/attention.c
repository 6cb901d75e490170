#include "label/attention.h"

#include "model/network.h"

struct Attender {
    const Model *model;
    Matcher *matcher;
    Featuriser *featuriser;
    Text text;
    Tape tape;
    Arena arena;
};

Attender *attender_create(const Model *model, const RuleSet *rules) {
    Attender *attender = NEW(Attender);
    attender->model = model;
    attender->matcher = matcher_create(rules);
    attender->featuriser = featuriser_create(model, rules);
    return attender;
}

void attender_destroy(Attender *attender) {
    if (attender == NULL)
        return;
    matcher_destroy(attender->matcher);
    featuriser_destroy(attender->featuriser);
    text_free(&attender->text);
    tape_free(&attender->tape);
    arena_free(&attender->arena);
    free(attender);
}

static bool weigh_piece(Attender *attender, const Features *features, Range tokens, int intent,
                        TokenWeight *weights) {
    const Features piece = features_window(features, tokens);
    const Sample sample = {.features = &piece, .intent = NONE};
    tape_start(&attender->tape, &attender->model->parameters, NULL, (Random){0});
    const Tensor scores = network_run(&attender->tape, attender->model, &sample, 1, 0).attention;
    if (!tensor_exists(scores))
        return false;
    float alpha[WINDOW_TOKENS];
    for (int token = 0; token < piece.length; token++)
        alpha[token] = matrix_row(scores.value, token)[scores.value.columns > 1 ? intent : 0];
    nn_softmax(alpha, piece.length);
    const float share = (float)piece.length / (float)features->length;
    for (int token = 0; token < piece.length; token++)
        weights[tokens.start + token] =
            (TokenWeight){features->origins[tokens.start + token], alpha[token] * share};
    return true;
}

static const TokenWeight *weigh(Attender *attender, const Features *features, int intent) {
    TokenWeight *weights = ARENA_ARRAY(&attender->arena, TokenWeight, features->length);
    for (int start = 0; start < features->length; start += WINDOW_TOKENS)
        if (!weigh_piece(attender, features, (Range){start, MIN(start + WINDOW_TOKENS, features->length)},
                         intent, weights))
            return NULL;
    return weights;
}

const TokenWeight *attender_weigh(Attender *attender, const Features *features, int intent) {
    arena_reset(&attender->arena);
    return weigh(attender, features, intent);
}

const TokenWeight *attender_run(Attender *attender, Str text, Str intent, int *count) {
    const int id = dict_find(&attender->model->intents, intent);
    *count = 0;
    arena_reset(&attender->arena);
    text_set(&attender->text, text);
    if (id == NONE || text_length(&attender->text) == 0)
        return NULL;
    const Features features =
        featuriser_run(attender->featuriser, &attender->text, matcher_run(attender->matcher, &attender->text),
                       &attender->arena);
    const TokenWeight *weights = weigh(attender, &features, id);
    *count = weights != NULL ? features.length : 0;
    return weights;
}
