/* The forward pass. Shapes are in T subwords of all the texts, L of one text, and the width W.
 *
 * Products go through the kernels' own tiles and not through BLAS, whose result for a row depends on
 * the rows around it. */
#include "encoder/transformer.h"

#include "base/pulse.h"

typedef struct {
    const Transformer *transformer;
    const Kernels *set;
    Matrix states;        /* [T, W] */
    Matrix context;       /* [T, W], what attention gathered */
    float *wide, *narrow; /* room for the outputs of two dense layers in a row */
    float *keys;          /* [W, L] */
    float *scores;        /* [L, L] */
} TransformerPass;

/* Rows a multiple of 4 KiB apart would crowd one set of the cache, so each has a line more. */
static int stride_for(int columns) {
    return columns + MEMORY_ALIGNMENT / (int)sizeof(float);
}

static Matrix apply_dense(const TransformerPass *pass, const TransformerDense *dense, Matrix in,
                          float *room) {
    Matrix out = {NULL, in.rows, dense->weights.columns, stride_for(dense->weights.columns)};
    out.data = room;
    pass->set->affine(out, in, &dense->weights, dense->bias);
    return out;
}

/* states = norm(states + addend) */
static void add_and_norm(const TransformerPass *pass, Matrix addend, const TransformerNorm *norm) {
    const int width = pass->states.columns;
    for (int row = 0; row < pass->states.rows; row++) {
        float *state = matrix_row(pass->states, row);
        pass->set->add_scaled(state, matrix_row(addend, row), 1, width);
        pass->set->layer_norm(state, norm->gain, norm->bias, pass->transformer->epsilon, width);
    }
}

static void embed(const TransformerPass *pass, const int *subwords, const IntVector *ends) {
    const Transformer *transformer = pass->transformer;
    int row = 0;
    for (size_t text = 0; text < ends->count; text++)
        for (int position = transformer->padding; row < ends->items[text]; row++) {
            const int id = subwords[row];
            float *state = matrix_row(pass->states, row);
            stored_tensor_read(&transformer->words, id, state);
            if (transformer->segment != NULL)
                pass->set->add_scaled(state, transformer->segment, 1, transformer->width);
            stored_tensor_read(&transformer->positions, id == transformer->padding ? id : ++position,
                               matrix_row(pass->context, row));
        }
    add_and_norm(pass, pass->context, &transformer->after_embedding);
}

static void start_scores(const Transformer *transformer, int head, Matrix scores) {
    const size_t row_bytes = (size_t)scores.columns * sizeof(float);
    if (transformer->distance_bias == NULL) {
        memset(scores.data, 0, (size_t)scores.rows * row_bytes);
        return;
    }
    const float *at_zero =
        transformer->distance_bias + head * (2 * transformer->longest - 1) + transformer->longest - 1;
    for (int query = 0; query < scores.rows; query++)
        memcpy(matrix_row(scores, query), at_zero - query, row_bytes);
}

/* For each head of one text: context += softmax(Q K' + bias) V. `mixed` is [L, 3 W]. */
static void attend_within(const TransformerPass *pass, Matrix mixed, Matrix context) {
    const int width = pass->transformer->width;
    const int size = width / pass->transformer->heads;
    const Matrix keys = matrix_of(pass->keys, width, mixed.rows);
    const Matrix scores = matrix_of(pass->scores, mixed.rows, mixed.rows);
    kernel_transpose(keys, matrix_columns(mixed, width, width));
    for (int head = 0; head < pass->transformer->heads; head++) {
        const int first = head * size;
        start_scores(pass->transformer, head, scores);
        pass->set->multiply(scores, matrix_columns(mixed, first, size), matrix_rows(keys, first, size));
        for (int query = 0; query < scores.rows; query++)
            pass->set->softmax(matrix_row(scores, query), scores.columns);
        pass->set->multiply(matrix_columns(context, first, size), scores,
                            matrix_columns(mixed, 2 * width + first, size));
    }
}

static void apply_layer(const TransformerPass *pass, const TransformerLayer *layer, const IntVector *ends) {
    const Matrix mixed = apply_dense(pass, &layer->mix, pass->states, pass->wide);
    memset(pass->context.data, 0, (size_t)pass->context.rows * (size_t)pass->context.stride * sizeof(float));
    int start = 0;
    for (size_t text = 0; text < ends->count; start = ends->items[text++]) {
        const int length = ends->items[text] - start;
        attend_within(pass, matrix_rows(mixed, start, length), matrix_rows(pass->context, start, length));
    }
    add_and_norm(pass, apply_dense(pass, &layer->merge, pass->context, pass->narrow),
                 &layer->after_attention);

    const Matrix inner = apply_dense(pass, &layer->expand, pass->states, pass->wide);
    for (int row = 0; row < inner.rows; row++)
        pass->set->gelu(matrix_row(inner, row), pass->transformer->inner_width);
    add_and_norm(pass, apply_dense(pass, &layer->contract, inner, pass->narrow), &layer->after_contraction);
}

static Matrix new_rows(Arena *scratch, int rows, int columns) {
    const int stride = stride_for(columns);
    return (Matrix){ARENA_ARRAY(scratch, float, (size_t)rows *(size_t)stride), rows, columns, stride};
}

Matrix transformer_forward(const Transformer *transformer, const int *subwords, const IntVector *ends,
                           Arena *scratch) {
    const TransformerLayer *layers = transformer->layers;
    const int rows = VECTOR_LAST(*ends);
    const int longest = MIN(rows, transformer->longest);
    const TransformerPass pass = {
        .transformer = transformer,
        .set = kernels(),
        .states = new_rows(scratch, rows, transformer->width),
        .context = new_rows(scratch, rows, transformer->width),
        .wide =
            new_rows(scratch, rows, MAX(layers->mix.weights.columns, layers->expand.weights.columns)).data,
        .narrow = new_rows(scratch, rows, layers->merge.weights.columns).data,
        .keys = new_rows(scratch, transformer->width, longest).data,
        .scores = new_rows(scratch, longest, longest).data,
    };
    embed(&pass, subwords, ends);
    for (int i = 0; i < transformer->layer_count; i++) {
        apply_layer(&pass, &layers[i], ends);
        pulse_beat();
    }
    return pass.states;
}
