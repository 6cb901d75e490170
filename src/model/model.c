/* A model's life, and the weights that its settings call for. */
#include "model/model.h"

#include <math.h>

#include "nn/layers.h"
#include "nn/recurrent.h"

Model *model_create(const Settings *settings) {
    Model *model = NEW(Model);
    model->settings = *settings;
    model->blend.weights[BLEND_NETWORK] = model->blend.weights[BLEND_UNMATCHED] = 1;
    return model;
}

void model_keep_rules(Model *model, const RuleFiles *files) {
    for (size_t i = 0; i < files->names.count; i++) {
        VECTOR_PUSH(model->rules.names, arena_str(&model->arena, files->names.items[i]));
        VECTOR_PUSH(model->rules.contents, arena_str(&model->arena, files->contents.items[i]));
    }
}

void model_destroy(Model *model) {
    if (model == NULL)
        return;
    dict_free(&model->words);
    dict_free(&model->intents);
    dict_free(&model->slots);
    dict_free(&model->slot_tags);
    dict_free(&model->context_words);
    dict_free(&model->speakers);
    dict_free(&model->other_speakers);
    parameters_free(&model->parameters);
    ngrams_free(&model->ngrams);
    ngrams_free(&model->tagger);
    reasons_free(&model->reasons);
    trust_free(&model->trust);
    VECTOR_FREE(model->balance);
    VECTOR_FREE(model->rules.names);
    VECTOR_FREE(model->rules.contents);
    VECTOR_FREE(model->history);
    arena_free(&model->arena);
    free(model);
}

static const float EMBEDDING_SPREAD = 0.25F;
static const float MEMORY_START = 5;    /* cosines differ by little, next to logits */
static const float SHARED_START = 1.5F; /* a rule is trusted from the first step */

/* Declares weights under a common prefix. */
typedef struct {
    Model *model;
    const char *prefix;
} Scope;

static int declare(Scope scope, bool wanted, const char *name, Parameter parameter) {
    if (!wanted)
        return NONE;
    return parameters_declare(&scope.model->parameters,
                              arena_printf(&scope.model->arena, "%s/%s", scope.prefix, name).data, parameter);
}

static Parameter uniform(int rows, int columns, float spread) {
    return (Parameter){.rows = rows, .columns = columns, .spread = spread};
}

static Parameter linear(int rows, int columns) {
    return uniform(rows, columns, 1 / sqrtf((float)rows));
}

static LayerWeights declare_layer(Model *model, int layer, int direction, int inputs) {
    const Settings *settings = &model->settings;
    const Scope scope = {
        model,
        arena_printf(&model->arena, "layer%d/%s", layer + 1, direction == 0 ? "forward" : "backward").data};
    const int width = CELLS[settings->cell].gates * settings->hidden;
    const float spread = 1 / sqrtf((float)settings->hidden);
    const bool jordan = settings->cell == CELL_JORDAN;
    const bool under_slot_head = layer == settings->layers - 1 && model_tag_count(model) > 0;
    LayerWeights weights;
    weights.input = declare(scope, true, "input", uniform(inputs, width, spread));
    weights.bias = declare(scope, true, "bias", uniform(1, width, 0));
    weights.recurrent = declare(
        scope, settings->cell != CELL_FEEDFORWARD, "recurrent",
        uniform(jordan && under_slot_head ? model_tag_count(model) : settings->hidden, width, spread));
    weights.output =
        declare(scope, jordan && !under_slot_head, "output", linear(settings->hidden, settings->hidden));
    return weights;
}

static SideWeights declare_side(Scope head, int side, bool wanted, int contexts, int classes) {
    const Settings *settings = &head.model->settings;
    const Scope scope = {head.model, arena_printf(&head.model->arena, "%s/%s", head.prefix,
                                                  side == SIDE_POSITIVE ? "positive" : "negative")
                                         .data};
    const int width = settings->hidden * settings->directions;
    SideWeights weights;
    weights.project = declare(scope, wanted, "project", linear(width, width));
    weights.context = declare(scope, wanted && contexts > 0, "context", linear(width, contexts));
    weights.output = declare(scope, wanted, "output", linear(width, classes));
    return weights;
}

static Parameter state(int rows, int columns) {
    return (Parameter){.rows = rows, .columns = columns, .kind = PARAMETER_STATE};
}

static MemoryWeights declare_memory(Scope head, bool wanted, bool intent) {
    const Settings *settings = &head.model->settings;
    const int width = settings->hidden * settings->directions;
    const int query = width + (intent && settings->feat ? settings->tag_embedding : 0);
    MemoryWeights weights;
    weights.keys = declare(head, wanted, "memory/keys", state(settings->memory_keys, query));
    weights.labels = declare(head, wanted, "memory/labels", state(1, settings->memory_keys));
    weights.ages = declare(head, wanted, "memory/ages", state(1, settings->memory_keys));
    weights.weight =
        declare(head, wanted, "memory/weight", (Parameter){.rows = 1, .columns = 1, .centre = MEMORY_START});
    weights.context = declare(head, wanted && intent && settings->attention == ATTENTION_TWO,
                              "memory/context", linear(width, 1));
    return weights;
}

static HeadWeights declare_head(Model *model, bool intent) {
    const Settings *settings = &model->settings;
    const Scope scope = {model, intent ? "intent" : "slot"};
    const int classes = intent ? dict_count(&model->intents) : model_tag_count(model);
    const int width = settings->hidden * settings->directions;
    const bool on = classes > 0;
    const bool two = intent ? settings->attention == ATTENTION_TWO : settings->slot_attention;
    const int contexts = !intent ? 0 : two ? classes : 1;
    HeadWeights weights;
    weights.tags = declare(scope, on && settings->feat, "tags",
                           uniform(2 * (intent ? classes : dict_count(&model->slot_tags)),
                                   settings->tag_embedding, EMBEDDING_SPREAD));
    weights.output = declare(scope, on && (!intent || settings->feat), "output",
                             linear(intent ? settings->tag_embedding : width, classes));
    weights.pooled = declare(scope, on && settings->pooling, "pooled", linear(width, classes));
    weights.around = declare(
        scope, on && model_has_context(model), "around",
        uniform(CONTEXT_PARTS * settings->embedding, intent ? classes : dict_count(&model->slots), 0));
    weights.bias = declare(scope, on, "bias", uniform(1, classes, 0));
    weights.sides[SIDE_POSITIVE] =
        declare_side(scope, SIDE_POSITIVE, on && (two || intent), contexts, classes);
    weights.sides[SIDE_NEGATIVE] = declare_side(scope, SIDE_NEGATIVE, on && two, contexts, classes);
    weights.offsets =
        declare(scope, on && settings->logit != LOGIT_OFF, "offsets", uniform(CHANNEL_COUNT, classes, 0));
    weights.shared = declare(scope, on && settings->logit == LOGIT_SHARED, "shared",
                             (Parameter){.rows = 1, .columns = CHANNEL_COUNT, .centre = SHARED_START});
    weights.memory = declare_memory(scope, on && settings->memory, intent);
    return weights;
}

void model_declare_weights(Model *model) {
    const Settings *settings = &model->settings;
    Weights *weights = &model->weights;
    for (int label = 0; label < dict_count(&model->slots); label++) {
        dict_add(&model->slot_tags, label_short_form(dict_key(&model->slots, label)));
        if (settings->tags == TAGS_FULL)
            dict_add(&model->slot_tags, dict_key(&model->slots, label));
    }
    Parameter table = uniform(model_word_table_rows(model), settings->embedding, EMBEDDING_SPREAD);
    table.kind = PARAMETER_TABLE;
    weights->words = parameters_declare(&model->parameters, "words", table);
    weights->intent = declare_head(model, true);
    weights->slot = declare_head(model, false);
    int inputs = settings->embedding + (weights->slot.tags != NONE ? settings->tag_embedding : 0);
    for (int layer = 0; layer < settings->layers; layer++, inputs = settings->hidden * settings->directions)
        for (int direction = 0; direction < settings->directions; direction++)
            weights->layers[layer][direction] = declare_layer(model, layer, direction, inputs);
    parameters_allocate(&model->parameters);
}
