#include "infer/attention.h"

#include "model/network.h"

enum { PIECE = 256 }; /* tokens */

struct Attention {
    const Model *model;
    Matcher *matcher;
    Encoder *encoder;
    Text text;
    Tape tape;
    Arena arena;
};

Attention *attention_create(const Model *model, const RuleSet *rules) {
    Attention *attention = NEW(Attention);
    attention->model = model;
    attention->matcher = matcher_create(rules);
    attention->encoder = encoder_create(model, rules);
    return attention;
}

void attention_destroy(Attention *attention) {
    if (attention == NULL)
        return;
    matcher_destroy(attention->matcher);
    encoder_destroy(attention->encoder);
    text_free(&attention->text);
    tape_free(&attention->tape);
    arena_free(&attention->arena);
    free(attention);
}

static bool weigh_piece(Attention *attention, const Features *features, Range tokens, int intent,
                        TokenWeight *weights) {
    const Features piece = features_window(features, tokens);
    const Sample sample = {.features = &piece, .intent = NONE};
    tape_start(&attention->tape, &attention->model->parameters, NULL, (Random){0});
    const Tensor scores = network_run(&attention->tape, attention->model, &sample, 1, 0).attention;
    if (!tensor_exists(scores))
        return false;
    float alpha[PIECE];
    for (int token = 0; token < piece.length; token++)
        alpha[token] = matrix_row(scores.value, token)[scores.value.columns > 1 ? intent : 0];
    nn_softmax(alpha, piece.length);
    const float share = (float)piece.length / (float)features->length;
    for (int token = 0; token < piece.length; token++)
        weights[tokens.start + token] =
            (TokenWeight){features->origins[tokens.start + token], alpha[token] * share};
    return true;
}

const TokenWeight *attention_run(Attention *attention, Str text, Str intent, int *count) {
    const int id = dict_find(&attention->model->intents, intent);
    *count = 0;
    arena_reset(&attention->arena);
    text_set(&attention->text, text);
    if (id == NONE || text_length(&attention->text) == 0)
        return NULL;
    const Features features =
        encoder_run(attention->encoder, &attention->text, matcher_run(attention->matcher, &attention->text),
                    &attention->arena);
    TokenWeight *weights = ARENA_ARRAY(&attention->arena, TokenWeight, features.length);
    for (int start = 0; start < features.length; start += PIECE)
        if (!weigh_piece(attention, &features, (Range){start, MIN(start + PIECE, features.length)}, id,
                         weights))
            return NULL;
    *count = features.length;
    return weights;
}
