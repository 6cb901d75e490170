/* After the LSTM, one product a token gives everything that the heads need:
 *
 *     [ slot logits | attention scores, by side | w_k . h, by side ]
 *
 * With pooling or context, a product a sentence comes first. It gives that sentence's bias for the slot
 * logits, and a part of its intent logits. */
#include "label/engine.h"

#include "label/gates.h"

typedef struct {
    int class_id;
    float weight;
} EvidenceWeight;

struct Engine {
    const Model *model;
    const Kernels *set;
    Precision precision;
    int units;                /* padded */
    int tags, intents, sides; /* the heads' classes, and the intent head's sides */
    int scores, values;       /* the first such columns of the token product */
    GateTable gates;
    Packed recurrent[2], per_token, per_sentence;
    Matrix intent_tags;           /* a REtag's part of the intent logits */
    Matrix around;                /* the weights on a context vector: for slot labels, then for intents */
    Matrix contexts, context_out; /* by sentence: that vector, and its product */
    const EvidenceWeight *slot_evidence, *intent_evidence; /* by id */
    float *bias, *cells, *attended;
    States states, pooled;
    Matrix token_out, sentence_out, sentence_bias, intent_out;
    const float *words[BATCH_TOKENS], *word_tags[BATCH_TOKENS], *biases[BATCH_TOKENS];
    Arena arena;
};

bool engine_covers(const Model *model) {
    const Settings *settings = &model->settings;
    return settings->cell == CELL_LSTM && settings->layers == 1 && settings->directions == 2 &&
           !settings->memory && model->weights.slot.sides[SIDE_POSITIVE].output == NONE;
}

static Matrix new_matrix(Engine *engine, int rows, int columns) {
    return matrix_of(ARENA_ZEROED(&engine->arena, float, (size_t)rows *(size_t)columns), rows, columns);
}

static Matrix product_of(Engine *engine, int left, int right) {
    const Matrix a = model_matrix(engine->model, left);
    const Matrix b = model_matrix(engine->model, right);
    const Matrix result = new_matrix(engine, a.rows, b.columns);
    engine->set->multiply(result, a, b);
    return result;
}

/* Copies weights on h into columns of `to`, whose rows are those of padded states. */
static void place(const Engine *engine, Matrix to, int column, Matrix from) {
    const int hidden = engine->model->settings.hidden;
    for (int row = 0; row < from.rows; row++)
        memory_copy(matrix_row(to, row / hidden * engine->units + row % hidden) + column,
                    matrix_row(from, row), (size_t)from.columns * sizeof(float));
}

static void pack_recurrent(Engine *engine) {
    const Model *model = engine->model;
    for (int direction = 0; direction < 2; direction++) {
        const Matrix arranged = new_matrix(engine, model->settings.hidden, LSTM_GATES * engine->units);
        gates_arrange(arranged, model_matrix(model, model->weights.layers[0][direction].recurrent),
                      engine->set);
        kernel_pack(&engine->recurrent[direction], engine->set, arranged, engine->precision);
    }
}

static void pack_heads(Engine *engine) {
    const Model *model = engine->model;
    const HeadWeights *intent = &model->weights.intent;
    const HeadWeights *slot = &model->weights.slot;
    const int contexts = model_matrix(model, intent->sides[SIDE_POSITIVE].context).columns;
    engine->sides =
        (intent->sides[SIDE_POSITIVE].output != NONE) + (intent->sides[SIDE_NEGATIVE].output != NONE);
    engine->scores = engine->tags;
    engine->values = engine->scores + engine->sides * contexts;

    const Matrix per_token =
        new_matrix(engine, 2 * engine->units, engine->values + engine->sides * engine->intents);
    place(engine, per_token, 0, model_matrix(model, slot->output));
    for (int side = 0; side < engine->sides; side++) {
        place(engine, per_token, engine->scores + side * contexts,
              product_of(engine, intent->sides[side].project, intent->sides[side].context));
        place(engine, per_token, engine->values + side * engine->intents,
              model_matrix(model, intent->sides[side].output));
    }
    kernel_pack(&engine->per_token, engine->set, per_token, engine->precision);

    const Matrix per_sentence = new_matrix(engine, 2 * engine->units, engine->tags + engine->intents);
    place(engine, per_sentence, 0, model_matrix(model, slot->pooled));
    place(engine, per_sentence, engine->tags, model_matrix(model, intent->pooled));
    kernel_pack(&engine->per_sentence, engine->set, per_sentence, engine->precision);

    engine->bias = new_matrix(engine, 1, engine->per_sentence.columns).data;
    memory_copy(engine->bias, model_matrix(model, slot->bias).data, (size_t)engine->tags * sizeof(float));
    memory_copy(engine->bias + engine->tags, model_matrix(model, intent->bias).data,
                (size_t)engine->intents * sizeof(float));
    if (intent->tags != NONE)
        engine->intent_tags = product_of(engine, intent->tags, intent->output);
}

static void pack_context(Engine *engine) {
    const Model *model = engine->model;
    const int width = CONTEXT_PARTS * model->settings.embedding;
    const Matrix slot = model_matrix(model, model->weights.slot.around);
    const Matrix intent = model_matrix(model, model->weights.intent.around);
    engine->around = new_matrix(engine, width, ROUND_UP(slot.columns + engine->intents, engine->set->width));
    engine->context_out = new_matrix(engine, BATCH_SENTENCES, engine->around.columns);
    engine->contexts = new_matrix(engine, BATCH_SENTENCES, width);
    for (int row = 0; row < slot.rows; row++)
        memory_copy(matrix_row(engine->around, row), matrix_row(slot, row),
                    (size_t)slot.columns * sizeof(float));
    for (int row = 0; row < intent.rows; row++)
        memory_copy(matrix_row(engine->around, row) + slot.columns, matrix_row(intent, row),
                    (size_t)intent.columns * sizeof(float));
}

static const EvidenceWeight *evidence_weights(Engine *engine, const HeadWeights *head) {
    const Matrix offsets = model_matrix(engine->model, head->offsets);
    EvidenceWeight *weights = ARENA_ARRAY(&engine->arena, EvidenceWeight, offsets.rows * offsets.columns);
    for (int id = 0; id < offsets.rows * offsets.columns; id++)
        weights[id] = (EvidenceWeight){
            id % offsets.columns, nn_evidence_weight(offsets, model_matrix(engine->model, head->shared), id)};
    return weights;
}

static States new_states(Engine *engine, int rows) {
    const size_t stride = 2 * (size_t)engine->units * state_bytes(engine->precision);
    return (States){ARENA_ZEROED(&engine->arena, char, (size_t)rows *stride), stride};
}

Engine *engine_create(const Model *model, const Kernels *set, Precision precision) {
    Engine *engine = NEW(Engine);
    engine->model = model;
    engine->set = set;
    engine->precision = precision;
    engine->units = kernel_padded_units(set, model->settings.hidden);
    engine->tags = model_tag_count(model);
    engine->intents = dict_count(&model->intents);
    gate_table_init(&engine->gates, model, set, BATCH_TOKENS);
    pack_recurrent(engine);
    pack_heads(engine);
    if (model_has_context(model))
        pack_context(engine);
    engine->slot_evidence = evidence_weights(engine, &model->weights.slot);
    engine->intent_evidence = evidence_weights(engine, &model->weights.intent);
    engine->cells = new_matrix(engine, BATCH_SENTENCES, engine->units).data;
    engine->attended = new_matrix(engine, SIDE_COUNT, engine->intents).data;
    engine->states = new_states(engine, BATCH_TOKENS);
    engine->pooled = new_states(engine, BATCH_SENTENCES);
    engine->token_out = new_matrix(engine, BATCH_TOKENS, engine->per_token.columns);
    engine->sentence_out = new_matrix(engine, BATCH_SENTENCES, engine->per_sentence.columns);
    engine->sentence_bias = new_matrix(engine, BATCH_SENTENCES, engine->per_token.columns);
    engine->intent_out = new_matrix(engine, BATCH_SENTENCES, engine->intents);
    return engine;
}

void engine_destroy(Engine *engine) {
    if (engine == NULL)
        return;
    gate_table_free(&engine->gates);
    packed_free(&engine->recurrent[0]);
    packed_free(&engine->recurrent[1]);
    packed_free(&engine->per_token);
    packed_free(&engine->per_sentence);
    arena_free(&engine->arena);
    free(engine);
}

static States states_at(States states, int row, size_t offset) {
    return (States){states.data + (size_t)row * states.stride + offset, states.stride};
}

/* One step for a range of sentences, which come from the step `before`, or start here if NONE. */
static void run_step(Engine *engine, const Layout *layout, int direction, int now, int before,
                     Range sentences) {
    const size_t offset = (size_t)direction * engine->states.stride / 2;
    const int row = layout_row(layout, sentences.start, now);
    const LstmStep step = {
        .weights = &engine->recurrent[direction],
        .words = engine->words + row,
        .tags = engine->word_tags + row,
        .previous = before != NONE
                        ? states_at(engine->states, layout_row(layout, sentences.start, before), offset)
                        : (States){0},
        .next = states_at(engine->states, row, offset),
        .cells = engine->cells + (size_t)sentences.start * (size_t)engine->units,
        .sentences = sentences.end - sentences.start,
    };
    if (step.sentences > 0)
        engine->set->lstm_step(&step);
}

static void run_lstm(Engine *engine, const Layout *layout) {
    for (int now = 0; now < layout->steps; now++)
        run_step(engine, layout, 0, now, now > 0 ? now - 1 : NONE, (Range){0, layout_running(layout, now)});
    for (int row = 0; row < layout->tokens; row++) { /* to the backward half of each row */
        engine->words[row] += engine->recurrent[0].columns;
        engine->word_tags[row] += engine->recurrent[0].columns;
    }
    for (int now = layout->steps - 1; now >= 0; now--) {
        const int carried = layout_running(layout, now + 1);
        run_step(engine, layout, 1, now, now + 1, (Range){0, carried});
        run_step(engine, layout, 1, now, NONE, (Range){carried, layout_running(layout, now)});
    }
}

static void project_sentences(Engine *engine, const Layout *layout) {
    const Matrix out = matrix_rows(engine->sentence_out, 0, layout->sentences);
    const bool pooling = engine->model->settings.pooling;
    for (int s = 0; s < layout->sentences; s++) {
        char *top = states_at(engine->pooled, s, 0).data;
        engine->biases[s] = engine->bias;
        if (pooling)
            memcpy(top, states_at(engine->states, s, 0).data, engine->pooled.stride);
        else
            memcpy(matrix_row(out, s), engine->bias, (size_t)out.columns * sizeof(float));
        for (int token = 1; pooling && token < layout->lengths[s]; token++)
            engine->set->state_max(top, states_at(engine->states, layout_row(layout, s, token), 0).data,
                                   2 * engine->units, engine->precision);
    }
    if (pooling)
        engine->set->project(out, engine->pooled, &engine->per_sentence, engine->biases);
}

static void add_contexts(Engine *engine, const Sample *samples, int count) {
    const Kernels *set = engine->set;
    const int labels = dict_count(&engine->model->slots);
    bool any = false;
    for (int s = 0; s < count; s++)
        any |= !context_is_empty(samples[s].features->context);
    if (!any)
        return;
    for (int s = 0; s < count; s++)
        context_vector(matrix_row(engine->contexts, s), samples[s].features->context,
                       engine->model->settings.embedding);
    const Matrix out = matrix_rows(engine->context_out, 0, count);
    memset(out.data, 0, (size_t)(count * out.stride) * sizeof(float));
    set->multiply(out, matrix_rows(engine->contexts, 0, count), engine->around);
    for (int s = 0; s < count; s++) {
        float *logits = matrix_row(engine->sentence_out, s);
        set->add_scaled(logits + 1, matrix_row(out, s), 1, labels);
        set->add_scaled(logits + engine->tags - labels, matrix_row(out, s), 1, labels + engine->intents);
    }
}

static void project_tokens(Engine *engine, const Layout *layout) {
    for (int s = 0; s < layout->sentences; s++) {
        float *bias = matrix_row(engine->sentence_bias, s);
        memory_copy(bias, matrix_row(engine->sentence_out, s), (size_t)engine->tags * sizeof(float));
        for (int token = 0; token < layout->lengths[s]; token++)
            engine->biases[layout_row(layout, s, token)] = bias;
    }
    engine->set->project(matrix_rows(engine->token_out, 0, layout->tokens), engine->states,
                         &engine->per_token, engine->biases);
}

static inline void add_evidence(float *logits, const EvidenceWeight *weights, Bags evidence, int row) {
    const int *ids = bags_ids(evidence, row);
    for (const int *end = ids + bags_size(evidence, row); ids < end; ids++)
        logits[weights[*ids].class_id] += weights[*ids].weight;
}

static void finish_intents(Engine *engine, const Features *features, const float *const *rows, int sentence) {
    const int intents = engine->intents;
    const int tag_count = bags_size(features->intent_tags, 0);
    float *logits = matrix_row(engine->intent_out, sentence);
    engine->set->attend(engine->attended, rows, features->length, engine->scores, engine->values,
                        engine->sides * intents, engine->sides == 1);
    for (int k = 0; k < intents; k++)
        logits[k] = matrix_row(engine->sentence_out, sentence)[engine->tags + k] + engine->attended[k] -
                    engine->attended[intents + k];
    for (int i = 0; i < tag_count; i++)
        engine->set->add_scaled(logits,
                                matrix_row(engine->intent_tags, bags_ids(features->intent_tags, 0)[i]),
                                1 / (float)tag_count, intents);
    add_evidence(logits, engine->intent_evidence, features->intent_evidence, 0);
}

Logits engine_run(Engine *engine, const Sample *samples, const Layout *layout) {
    gate_table_look_up(&engine->gates, samples, layout, engine->words, engine->word_tags);
    run_lstm(engine, layout);
    project_sentences(engine, layout);
    add_contexts(engine, samples, layout->sentences);
    project_tokens(engine, layout);
    const float **rows = engine->biases; /* free again */
    for (int s = 0; s < layout->sentences; s++) {
        const Features *features = samples[s].features;
        for (int token = 0; token < features->length; token++) {
            float *row = matrix_row(engine->token_out, layout_row(layout, s, token));
            add_evidence(row, engine->slot_evidence, features->slot_evidence, token);
            rows[token] = row;
        }
        if (engine->intents > 0)
            finish_intents(engine, features, rows, s);
    }
    Logits logits = {0};
    if (engine->intents > 0)
        logits.intents.value = matrix_rows(engine->intent_out, 0, layout->sentences);
    if (engine->tags > 0)
        logits.tags.value =
            matrix_columns(matrix_rows(engine->token_out, 0, layout->tokens), 0, engine->tags);
    return logits;
}
