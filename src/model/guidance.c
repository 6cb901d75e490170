#include "model/guidance.h"

static bool is_guided(const Model *model, int side, double beta) {
    return beta > 0 &&
           (model->settings.attention_loss & (side == SIDE_POSITIVE ? GUIDE_POSITIVE : GUIDE_NEGATIVE)) != 0;
}

static void mark(float *marks, Range tokens, float value) {
    for (int token = tokens.start; token < tokens.end; token++)
        marks[token] = value;
}

/* Shares `mass` evenly among the marked tokens. */
static void normalise(float *marks, int length, double mass) {
    float count = 0;
    for (int token = 0; token < length; token++)
        count += marks[token];
    for (int token = 0; count > 0 && token < length; token++)
        marks[token] *= (float)mass / count;
}

static bool guides(const ClueWords *clue, int intent, int side) {
    if (side == SIDE_POSITIVE)
        return clue->intent == intent && !clue->against;
    return clue->against == (clue->intent == intent);
}

/* One match is evidence against nearly every intent, so the negative loss is a mean over intents:
 * summed, it would drown the other losses. */
Matrix guidance_for_intents(Tape *tape, const Model *model, const Sample *samples, int side, double beta) {
    if (!is_guided(model, side, beta) || model->settings.attention != ATTENTION_TWO)
        return (Matrix){0};
    const Layout *layout = &tape->layout;
    const Matrix targets = tape_matrix(tape, layout->tokens, dict_count(&model->intents));
    float *marks = tape_matrix(tape, 1, layout->steps).data;
    for (int s = 0; s < layout->sentences; s++) {
        const Features *features = samples[s].features;
        for (int intent = 0; features->clue_count > 0 && intent < targets.columns; intent++) {
            mark(marks, (Range){0, features->length}, 0);
            for (int c = 0; c < features->clue_count; c++)
                if (guides(&features->clues[c], intent, side))
                    mark(marks, features->clues[c].tokens, 1);
            normalise(marks, features->length, side == SIDE_POSITIVE ? beta : beta / targets.columns);
            for (int token = 0; token < features->length; token++)
                matrix_row(targets, layout_row(layout, s, token))[intent] = marks[token];
        }
    }
    return targets;
}

static bool tags_token(const SlotMatch *match, int token) {
    return token >= match->tagged.start && token < match->tagged.end;
}

static void mark_slot_targets(float *marks, const Features *features, int token, int side) {
    bool tagged = false;
    for (int m = 0; side == SIDE_NEGATIVE && m < features->slot_match_count; m++)
        mark(marks, features->slot_matches[m].match, 1);
    for (int m = 0; m < features->slot_match_count; m++)
        if (tags_token(&features->slot_matches[m], token)) {
            mark(marks, features->slot_matches[m].match, side == SIDE_POSITIVE ? 1 : 0);
            tagged = true;
        }
    mark(marks, tagged ? (Range){token, token + 1} : (Range){0, features->length}, 0);
}

/* The loss is a mean over a sentence's words, like the intent head's negative loss. */
Matrix guidance_for_slots(Tape *tape, const Model *model, const Sample *samples, int side, double beta) {
    if (!is_guided(model, side, beta))
        return (Matrix){0};
    const Layout *layout = &tape->layout;
    const Matrix targets = tape_matrix(tape, layout->tokens, layout->steps);
    for (int s = 0; s < layout->sentences; s++)
        for (int token = 0; token < layout->lengths[s]; token++) {
            float *marks = matrix_row(targets, layout_row(layout, s, token));
            mark_slot_targets(marks, samples[s].features, token, side);
            normalise(marks, layout->lengths[s], beta / layout->lengths[s]);
        }
    return targets;
}
