/* Reads a transformer's shape and weights, and packs the weights for the kernels. */
#include <math.h>

#include "base/dict.h"
#include "base/pulse.h"
#include "encoder/transformer.h"

enum { MIXED_PARTS = 3, DISTANCE_BUCKETS = 32, MOST_POSITIONS = 8194 };

/* How an architecture differs from the others. Names are those within a layer. */
typedef struct {
    const char *type;
    const char *mixed[MIXED_PARTS], *merge, *norm;
    int padding;
    bool has_segments, has_distances;
} TransformerKind;

static const TransformerKind KINDS[] = {
    {"bert",
     {"attention.self.query", "attention.self.key", "attention.self.value"},
     "attention.output.dense",
     "attention.output.LayerNorm",
     NONE,
     true,
     false},
    {"mpnet",
     {"attention.attn.q", "attention.attn.k", "attention.attn.v"},
     "attention.attn.o",
     "attention.LayerNorm",
     1,
     false,
     true},
};

typedef struct {
    Transformer *transformer;
    const TransformerKind *kind;
    int positions, segments;
    Safetensors file;
    const char *scope; /* what the names of the tensors being read start with */
    Arena *names;
    Error *error;
} TransformerLoader;

static bool read_sizes(TransformerLoader *loader, const Json *config, const char *path) {
    Transformer *transformer = loader->transformer;
    const struct {
        const char *key;
        int most;
        int *value; /* NULL if this kind has no such size */
    } sizes[] = {
        {"hidden_size", 1 << 13, &transformer->width},
        {"intermediate_size", 1 << 15, &transformer->inner_width},
        {"num_attention_heads", 1 << 8, &transformer->heads},
        {"num_hidden_layers", 1 << 8, &transformer->layer_count},
        {"vocab_size", 1 << 22, &transformer->vocabulary},
        {"max_position_embeddings", MOST_POSITIONS, &loader->positions},
        {"type_vocab_size", 1 << 8, loader->kind->has_segments ? &loader->segments : NULL},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i].value != NULL &&
            !hub_integer(json_member(config, sizes[i].key), 1, sizes[i].most, sizes[i].value))
            return FAIL_UNSUPPORTED(loader->error, path, "%s is not a number from 1 to %d", sizes[i].key,
                                    sizes[i].most);
    transformer->padding = loader->kind->padding;
    transformer->longest = loader->positions - (transformer->padding + 1);
    return (transformer->width % transformer->heads == 0 && transformer->longest > 2) ||
           FAIL_DAMAGED(loader->error, path, "its sizes do not fit together");
}

static bool read_config(TransformerLoader *loader, const Json *config, const char *path) {
    static const char *const FIXED[][2] = {
        {"hidden_act", "gelu"}, {"position_embedding_type", "absolute"}, {"is_decoder", "false"}};
    const Str type = hub_text(config, "model_type");
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        loader->kind = str_is(type, KINDS[i].type) ? &KINDS[i] : loader->kind;
    if (loader->kind == NULL)
        return FAIL_UNSUPPORTED(loader->error, path, "model_type is \"%.*s\", not bert or mpnet",
                                STR_BRIEF(type));
    for (size_t i = 0; i < COUNT_OF(FIXED); i++) {
        const Str value = hub_text(config, FIXED[i][0]);
        if (value.size > 0 && !str_is(value, FIXED[i][1]))
            return FAIL_UNSUPPORTED(loader->error, path, "%s is \"%.*s\", not %s", FIXED[i][0],
                                    STR_BRIEF(value), FIXED[i][1]);
    }
    const Str written = hub_text(config, "layer_norm_eps");
    double epsilon = 1e-12;
    if (written.size > 0 && !(str_to_number(written, &epsilon) && epsilon >= 1e-30 && epsilon <= 1))
        return FAIL_DAMAGED(loader->error, path, "layer_norm_eps is not a small positive number");
    loader->transformer->epsilon = (float)epsilon;
    return read_sizes(loader, config, path);
}

static bool find(TransformerLoader *loader, const char *name, const char *part, int rows, int columns,
                 StoredTensor *tensor) {
    const Str whole = arena_printf(loader->names, "%s.%s.%s", loader->scope, name, part);
    return safetensors_find(&loader->file, whole.data, rows, columns, tensor, loader->error);
}

/* The first row of a tensor that is as wide as the model. */
static bool load_row(TransformerLoader *loader, const char *name, const char *part, int rows, float **row) {
    StoredTensor tensor;
    if (!find(loader, name, part, rows, loader->transformer->width, &tensor))
        return false;
    *row = ARENA_ARRAY(&loader->transformer->arena, float, tensor.columns);
    stored_tensor_read(&tensor, 0, *row);
    return true;
}

static bool load_norm(TransformerLoader *loader, const char *name, TransformerNorm *norm) {
    return load_row(loader, name, "weight", 1, &norm->gain) && load_row(loader, name, "bias", 1, &norm->bias);
}

/* Sets `count` stored layers side by side. The file has each as [outputs, inputs]. */
static void pack_dense(TransformerDense *dense, const StoredTensor *weights, const StoredTensor *biases,
                       int count, float first_scale, Arena *arena) {
    const int outputs = weights->rows;
    const int inputs = weights->columns;
    const size_t size = (size_t)count * (size_t)outputs * (size_t)inputs;
    const Matrix stored = matrix_of(memory_aligned(size, sizeof(float)), count * outputs, inputs);
    const Matrix turned = matrix_of(memory_aligned(size, sizeof(float)), inputs, count * outputs);
    for (int row = 0; row < stored.rows; row++)
        stored_tensor_read(&weights[row / outputs], row % outputs, matrix_row(stored, row));
    for (int i = 0; i < outputs * inputs; i++)
        stored.data[i] *= first_scale;
    kernel_transpose(turned, stored);
    kernel_pack(&dense->weights, kernels(), turned, PRECISION_FP32);
    free(stored.data);
    free(turned.data);

    dense->bias = ARENA_ZEROED(arena, float, dense->weights.columns);
    for (int i = 0; i < count; i++)
        stored_tensor_read(&biases[i], 0, dense->bias + i * outputs);
    for (int i = 0; i < outputs; i++)
        dense->bias[i] *= first_scale;
}

static bool load_dense(TransformerLoader *loader, const char *name, int inputs, int outputs,
                       TransformerDense *dense) {
    StoredTensor weights;
    StoredTensor bias;
    if (!find(loader, name, "weight", outputs, inputs, &weights) ||
        !find(loader, name, "bias", 1, outputs, &bias))
        return false;
    pack_dense(dense, &weights, &bias, 1, 1, &loader->transformer->arena);
    return true;
}

static bool load_mix(TransformerLoader *loader, TransformerDense *dense) {
    Transformer *transformer = loader->transformer;
    const int width = transformer->width;
    const int head_width = width / transformer->heads;
    StoredTensor weights[MIXED_PARTS];
    StoredTensor biases[MIXED_PARTS];
    for (int i = 0; i < MIXED_PARTS; i++)
        if (!find(loader, loader->kind->mixed[i], "weight", width, width, &weights[i]) ||
            !find(loader, loader->kind->mixed[i], "bias", 1, width, &biases[i]))
            return false;
    pack_dense(dense, weights, biases, MIXED_PARTS, 1 / sqrtf((float)head_width), &transformer->arena);
    return true;
}

static bool load_layers(TransformerLoader *loader) {
    Transformer *transformer = loader->transformer;
    const int width = transformer->width;
    transformer->layers = NEW_ARRAY(TransformerLayer, transformer->layer_count);
    for (int i = 0; i < transformer->layer_count; i++) {
        TransformerLayer *layer = &transformer->layers[i];
        loader->scope = arena_printf(loader->names, "encoder.layer.%d", i).data;
        if (!load_mix(loader, &layer->mix) ||
            !load_dense(loader, loader->kind->merge, width, width, &layer->merge) ||
            !load_norm(loader, loader->kind->norm, &layer->after_attention) ||
            !load_dense(loader, "intermediate.dense", width, transformer->inner_width, &layer->expand) ||
            !load_dense(loader, "output.dense", transformer->inner_width, width, &layer->contract) ||
            !load_norm(loader, "output.LayerNorm", &layer->after_contraction))
            return false;
        pulse_beat();
    }
    return true;
}

static bool load_embeddings(TransformerLoader *loader) {
    Transformer *transformer = loader->transformer;
    const int width = transformer->width;
    loader->scope = "embeddings";
    return find(loader, "word_embeddings", "weight", transformer->vocabulary, width, &transformer->words) &&
           find(loader, "position_embeddings", "weight", loader->positions, width, &transformer->positions) &&
           (!loader->kind->has_segments ||
            load_row(loader, "token_type_embeddings", "weight", loader->segments, &transformer->segment)) &&
           load_norm(loader, "LayerNorm", &transformer->after_embedding);
}

/* Each direction has half of the buckets: one for each distance under 8, then one for each doubling
 * of the distance's square. */
static int distance_bucket(int key_minus_query) {
    enum { EXACT = DISTANCE_BUCKETS / 4, SIDE = DISTANCE_BUCKETS / 2 };
    const int distance = abs(key_minus_query);
    int bucket = MIN(distance, EXACT);
    for (int square = 2 * EXACT * EXACT; square <= distance * distance && bucket < SIDE - 1; square *= 2)
        bucket++;
    return key_minus_query > 0 ? SIDE + bucket : bucket;
}

static bool load_distances(TransformerLoader *loader) {
    Transformer *transformer = loader->transformer;
    StoredTensor table;
    loader->scope = "encoder";
    if (!find(loader, "relative_attention_bias", "weight", DISTANCE_BUCKETS, transformer->heads, &table))
        return false;
    const int span = 2 * transformer->longest - 1;
    float *by_head = ARENA_ARRAY(&transformer->arena, float, transformer->heads);
    transformer->distance_bias = ARENA_ARRAY(&transformer->arena, float, transformer->heads *span);
    for (int i = 0; i < span; i++) {
        stored_tensor_read(&table, distance_bucket(i - (transformer->longest - 1)), by_head);
        for (int head = 0; head < transformer->heads; head++)
            transformer->distance_bias[head * span + i] = by_head[head];
    }
    return true;
}

bool transformer_load(Transformer *transformer, HubFolder *folder, Str module, Error *error) {
    *transformer = (Transformer){0};
    TransformerLoader loader = {.transformer = transformer, .names = &folder->arena, .error = error};
    const char *path = hub_path(folder, module, "config.json");
    const Json *config = hub_read(folder, path, error);
    const bool loaded = config != NULL && read_config(&loader, config, path) &&
                        safetensors_open(&loader.file, folder, module, error) && load_embeddings(&loader) &&
                        (!loader.kind->has_distances || load_distances(&loader)) && load_layers(&loader);
    transformer->mapping = loader.file.mapping;
    hub_release(transformer->mapping);
    return loaded;
}

void transformer_free(Transformer *transformer) {
    for (int i = 0; transformer->layers != NULL && i < transformer->layer_count; i++) {
        packed_free(&transformer->layers[i].mix.weights);
        packed_free(&transformer->layers[i].merge.weights);
        packed_free(&transformer->layers[i].expand.weights);
        packed_free(&transformer->layers[i].contract.weights);
    }
    free(transformer->layers);
    hub_unmap(&transformer->mapping);
    arena_free(&transformer->arena);
}
