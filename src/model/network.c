#include "model/network.h"

#include <math.h>

#include "model/guidance.h"
#include "nn/recurrent.h"

typedef struct {
    Tape *tape;
    const Model *model;
    const Sample *samples;
    double beta;
    const int *intents, *tags; /* the right ones or NONE, in the order of the layout */
} Pass;

typedef enum { BAG_WORDS, BAG_SLOT_TAGS, BAG_SLOT_EVIDENCE, BAG_INTENT_TAGS, BAG_INTENT_EVIDENCE } BagKind;

static void add_bag(const Pass *pass, const Sample *sample, int token, BagKind kind, IntVector *ids) {
    const Features *features = sample->features;
    if (kind == BAG_WORDS) {
        model_word_rows(pass->model, features->words[token],
                        sample->sights != NULL ? sample->sights[token] : WORD_PLAIN, ids);
    } else if (!sample->hide_rules) {
        const Bags bags[] = {[BAG_SLOT_TAGS] = features->slot_tags,
                             features->slot_evidence,
                             features->intent_tags,
                             features->intent_evidence};
        VECTOR_APPEND(*ids, bags_ids(bags[kind], token), bags_size(bags[kind], token));
    }
}

/* The samples' bags in the order of the layout: one a token, or for intents one a sentence. */
static Bags gather(const Pass *pass, BagKind kind) {
    const Layout *layout = &pass->tape->layout;
    const int steps = kind >= BAG_INTENT_TAGS ? 1 : layout->steps;
    int *starts = ARENA_ZEROED(&pass->tape->arena, int, layout->starts[steps] + 1);
    IntVector ids = {0};
    for (int token = 0; token < steps; token++)
        for (int s = 0; s < layout_running(layout, token); s++) {
            add_bag(pass, &pass->samples[s], token, kind, &ids);
            starts[layout_row(layout, s, token) + 1] = (int)ids.count;
        }
    const Bags bags = {starts, ARENA_VECTOR(&pass->tape->arena, ids)};
    VECTOR_FREE(ids);
    return bags;
}

static Tensor product(const Pass *pass, Tensor x, int weights, int bias) {
    return weights != NONE ? nn_product(pass->tape, x, tape_parameter(pass->tape, weights),
                                        tape_parameter(pass->tape, bias))
                           : (Tensor){0};
}

/* A Jordan layer feeds back its linear output y' = h' V through R. That is an Elman layer whose
 * U is V R, so the one driver serves it. Under the slot head, V is this direction's part of the
 * head's own weights. Hundreds of unbounded logits would make the gradient explode, so R is divided
 * by the root of their number. */
static Tensor recurrent_weights(const Pass *pass, const LayerWeights *weights, int direction) {
    const Model *model = pass->model;
    if (model->settings.cell != CELL_JORDAN)
        return tape_parameter(pass->tape, weights->recurrent);
    const int units = model->settings.hidden;
    const Tensor output =
        weights->output != NONE
            ? tape_parameter(pass->tape, weights->output)
            : nn_rows(tape_parameter(pass->tape, model->weights.slot.output), direction * units, units);
    return nn_add(pass->tape, (Tensor){0}, product(pass, output, weights->recurrent, NONE),
                  1 / sqrtf((float)output.value.columns));
}

static Tensor run_layer(const Pass *pass, Tensor x, const int *rows, int layer) {
    const Settings *settings = &pass->model->settings;
    const Tensor h =
        tape_output(pass->tape, pass->tape->layout.tokens, settings->directions * settings->hidden);
    for (int direction = 0; direction < settings->directions; direction++) {
        const LayerWeights *weights = &pass->model->weights.layers[layer][direction];
        const Recurrent recurrent = {
            .cell = &CELLS[settings->cell],
            .activation = (Activation)settings->activation,
            .input = tape_parameter(pass->tape, weights->input),
            .bias = tape_parameter(pass->tape, weights->bias),
            .recurrent = recurrent_weights(pass, weights, direction),
            .reverse = direction == 1,
            .rows = rows,
            .output = nn_columns(h, direction * settings->hidden, settings->hidden),
        };
        nn_recurrent(pass->tape, x, &recurrent);
    }
    return h;
}

static Tensor encode(const Pass *pass) {
    Tape *tape = pass->tape;
    const Settings *settings = &pass->model->settings;
    const Weights *weights = &pass->model->weights;
    Bags bags[] = {gather(pass, BAG_WORDS), gather(pass, BAG_SLOT_TAGS)};
    int count = tape->layout.tokens;
    const bool share = settings->shared_dropout || settings->dropout <= 0 || tape->gradients == NULL;
    const int *rows = share ? bags_merge_equal_rows(bags, COUNT_OF(bags), &count, &tape->arena) : NULL;
    Tensor x = nn_embed(tape, weights->words, bags[0], count);
    if (weights->slot.tags != NONE)
        x = nn_concat(tape, x, nn_embed(tape, weights->slot.tags, bags[1], count));
    for (int layer = 0; layer < settings->layers; layer++)
        x = run_layer(pass, nn_dropout(tape, x, settings->dropout), layer == 0 ? rows : NULL, layer);
    return x;
}

/* [S, CONTEXT_PARTS * embedding] */
static Tensor encode_context(const Pass *pass) {
    Tape *tape = pass->tape;
    const int sentences = tape->layout.sentences;
    const int first_row = model_context_row(pass->model, 0);
    IntVector rows = {0};
    IntVector turn_starts = {0};
    int *part_starts = ARENA_ZEROED(&tape->arena, int, sentences *CONTEXT_PARTS + 1);
    VECTOR_PUSH(turn_starts, 0);
    for (int i = 0; i < sentences * CONTEXT_PARTS; i++) {
        const Sample *sample = &pass->samples[i / CONTEXT_PARTS];
        const ContextTurn *turns[CONTEXT_LIMIT];
        const int count = context_part(sample->features->context, sample->call_sight,
                                       (ContextPart)(i % CONTEXT_PARTS), turns);
        for (int t = 0; t < count; t++) {
            for (int word = 0; word < turns[t]->count; word++)
                VECTOR_PUSH(rows, first_row + turns[t]->words[word]);
            VECTOR_PUSH(turn_starts, (int)rows.count);
        }
        part_starts[i + 1] = part_starts[i] + count;
    }
    const int turn_count = (int)turn_starts.count - 1;
    int *in_order = ARENA_ARRAY(&tape->arena, int, turn_count);
    for (int t = 0; t < turn_count; t++)
        in_order[t] = t;
    const Bags turns = {ARENA_VECTOR(&tape->arena, turn_starts), ARENA_VECTOR(&tape->arena, rows)};
    VECTOR_FREE(rows);
    VECTOR_FREE(turn_starts);
    const Tensor parts = nn_mean(tape, nn_embed_max(tape, pass->model->weights.words, turns, turn_count),
                                 (Bags){part_starts, in_order}, sentences * CONTEXT_PARTS);
    return nn_dropout(tape, nn_join_rows(parts, CONTEXT_PARTS), pass->model->settings.dropout);
}

/* What is known of a sentence as a whole; either may not exist. */
typedef struct {
    Tensor pooled, around;
} Overview;

/* The call says which label is likely, and not where its span starts: B- and I- get the same, and O nothing.
 */
static Tensor overview_logits(const Pass *pass, Overview overview, const HeadWeights *head) {
    Tape *tape = pass->tape;
    const Tensor pooled = product(pass, overview.pooled, head->pooled, NONE);
    Tensor around = product(pass, overview.around, head->around, NONE);
    if (head == &pass->model->weights.slot && tensor_exists(around))
        around = nn_concat(tape, tape_tensor(tape, around.value.rows, 1), nn_concat(tape, around, around));
    return nn_add(tape, pooled, around, 1);
}

static Tensor add_evidence(const Pass *pass, Tensor logits, const HeadWeights *head, BagKind kind) {
    if (head->offsets == NONE)
        return logits;
    return nn_add_evidence(pass->tape, logits, gather(pass, kind), tape_parameter(pass->tape, head->offsets),
                           tape_parameter(pass->tape, head->shared));
}

static float side_sign(int side) {
    return side == SIDE_POSITIVE ? 1 : -1;
}

static Tensor add_memory(const Pass *pass, Tensor logits, Tensor query, const HeadWeights *head,
                         const int *labels, Recall *recall) {
    return nn_recall(pass->tape, logits, query, model_memory(pass->model, head),
                     tape_parameter(pass->tape, head->memory.weight), labels, recall);
}

/* The baseline's s. Two-sided attention has one for each intent, so there the memory has its own c. */
static Tensor sentence_vector(const Pass *pass, Tensor h) {
    const HeadWeights *head = &pass->model->weights.intent;
    const SideWeights *side = &head->sides[SIDE_POSITIVE];
    const Tensor key = product(pass, tape_parameter(pass->tape, side->project),
                               head->memory.context != NONE ? head->memory.context : side->context, NONE);
    return nn_attend(pass->tape, nn_product(pass->tape, h, key, (Tensor){0}), h, (Matrix){0});
}

/* w_k . s_k is computed as the attention-weighted sum of w_k . h_i. */
static Tensor intent_logits(const Pass *pass, Tensor h, Overview overview, Recall *recall,
                            Tensor *attention) {
    Tape *tape = pass->tape;
    const HeadWeights *head = &pass->model->weights.intent;
    Tensor logits = overview_logits(pass, overview, head);
    for (int side = 0; side < SIDE_COUNT && head->sides[side].output != NONE; side++) {
        const SideWeights *weights = &head->sides[side];
        const Tensor keys = product(pass, tape_parameter(tape, weights->project), weights->context, NONE);
        const Tensor scores = nn_product(tape, h, keys, (Tensor){0});
        if (side == SIDE_POSITIVE)
            *attention = scores;
        const Tensor values = product(pass, h, weights->output, side == SIDE_POSITIVE ? head->bias : NONE);
        logits = nn_add(tape, logits,
                        nn_attend(tape, scores, values,
                                  guidance_for_intents(tape, pass->model, pass->samples, side, pass->beta)),
                        side_sign(side));
    }
    Tensor tags = {0};
    if (head->tags != NONE) {
        tags = nn_embed(tape, head->tags, gather(pass, BAG_INTENT_TAGS), tape->layout.sentences);
        logits = nn_add(tape, logits, product(pass, tags, head->output, NONE), 1);
    }
    if (head->memory.keys != NONE)
        logits = add_memory(pass, logits, nn_concat(tape, sentence_vector(pass, h), tags), head,
                            pass->intents, recall);
    return add_evidence(pass, logits, head, BAG_INTENT_EVIDENCE);
}

/* With attention, the two sides' weights on h_i only ever appear as their difference, `output`. */
static Tensor slot_logits(const Pass *pass, Tensor h, Overview overview, Recall *recall) {
    Tape *tape = pass->tape;
    const HeadWeights *head = &pass->model->weights.slot;
    Tensor logits = product(pass, h, head->output, head->bias);
    const Tensor of_sentence = overview_logits(pass, overview, head);
    if (tensor_exists(of_sentence))
        logits = nn_add(tape, logits, nn_spread(tape, of_sentence), 1);
    for (int side = 0; side < SIDE_COUNT && head->sides[side].output != NONE; side++) {
        const SideWeights *weights = &head->sides[side];
        const Tensor queries = product(pass, h, weights->project, NONE);
        const Tensor contexts = nn_attend_words(
            tape, queries, h, guidance_for_slots(tape, pass->model, pass->samples, side, pass->beta));
        logits = nn_add(tape, logits, product(pass, contexts, weights->output, NONE), side_sign(side));
    }
    if (head->memory.keys != NONE)
        logits = add_memory(pass, logits, h, head, pass->tags, recall);
    return add_evidence(pass, logits, head, BAG_SLOT_EVIDENCE);
}

static Pass start_pass(Tape *tape, const Model *model, const Sample *samples, int count, double beta) {
    int *lengths = ARENA_ARRAY(&tape->arena, int, count);
    for (int s = 0; s < count; s++)
        lengths[s] = samples[s].features->length;
    tape->layout = layout_make(lengths, count, &tape->arena);
    int *intents = ARENA_ARRAY(&tape->arena, int, count);
    int *tags = ARENA_ARRAY(&tape->arena, int, tape->layout.tokens);
    for (int s = 0; s < count; s++) {
        const Sample *sample = &samples[s];
        intents[s] = sample->intent;
        for (int token = 0; token < lengths[s]; token++)
            tags[layout_row(&tape->layout, s, token)] = sample->tags != NULL ? sample->tags[token] : NONE;
    }
    return (Pass){tape, model, samples, beta, intents, tags};
}

Logits network_run(Tape *tape, const Model *model, const Sample *samples, int count, double beta) {
    const Pass pass = start_pass(tape, model, samples, count, beta);

    /* Pooling comes before dropout, which would inflate the maxima of long sentences. */
    const Tensor states = encode(&pass);
    const Tensor h = nn_dropout(tape, states, model->settings.dropout);
    Overview overview = {0};
    if (model->settings.pooling)
        overview.pooled = nn_dropout(tape, nn_max_pool(tape, states), model->settings.dropout);
    if (model_has_context(model))
        overview.around = encode_context(&pass);
    Logits logits = {0};
    if (dict_count(&model->intents) > 0)
        logits.intents = intent_logits(&pass, h, overview, &logits.intent_recall, &logits.attention);
    if (dict_count(&model->slots) > 0)
        logits.tags = slot_logits(&pass, h, overview, &logits.tag_recall);
    if (tensor_exists(logits.intents))
        nn_cross_entropy(tape, logits.intents, pass.intents, model->settings.smoothing);
    if (tensor_exists(logits.tags) && model->settings.slot_loss == SLOT_LOSS_SEQUENCE)
        nn_chain_loss(tape, logits.tags, pass.tags);
    else if (tensor_exists(logits.tags))
        nn_cross_entropy(tape, logits.tags, pass.tags, 0);
    return logits;
}
