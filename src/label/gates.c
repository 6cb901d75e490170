#include "label/gates.h"

enum { TABLE_BYTES = 48 << 20, CANDIDATE_GATE = 2, KEY_BYTES = 256 };

void gates_arrange(Matrix to, Matrix from, const Kernels *set) {
    const int units = from.columns / LSTM_GATES;
    for (int gate = 0; gate < LSTM_GATES; gate++)
        for (int unit = 0; unit < units; unit++) {
            const int column = kernel_gate_column(set, gate, unit);
            for (int row = 0; row < from.rows; row++)
                matrix_row(to, row)[column] =
                    matrix_row(from, row)[gate * units + unit] * (gate == CANDIDATE_GATE ? 1 : 0.5F);
        }
}

void gate_table_init(GateTable *table, const Model *model, const Kernels *set, int batch_tokens) {
    const int width = LSTM_GATES * kernel_padded_units(set, model->settings.hidden);
    const int inputs = model_matrix(model, model->weights.layers[0][0].input).rows;
    const int capacity = MAX(4 * batch_tokens, TABLE_BYTES / (2 * width * (int)sizeof(float)));
    *table = (GateTable){
        .model = model,
        .set = set,
        .weights = matrix_of(NEW_ARRAY(float, (inputs + 1) * 2 * width), inputs + 1, 2 * width),
        /* One more row, because kernels prefetch past the one they read. */
        .rows = matrix_of(memory_aligned((size_t)(capacity + 1) * 2 * (size_t)width, sizeof(float)), capacity,
                          2 * width),
    };
    for (int direction = 0; direction < 2; direction++) {
        const LayerWeights *layer = &model->weights.layers[0][direction];
        const Matrix half = matrix_columns(table->weights, direction * width, width);
        gates_arrange(half, model_matrix(model, layer->input), set);
        gates_arrange(matrix_rows(half, inputs, 1), model_matrix(model, layer->bias), set);
    }
}

void gate_table_free(GateTable *table) {
    free(table->weights.data);
    free(table->rows.data);
    dict_free(&table->keys);
    VECTOR_FREE(table->inputs);
    VECTOR_FREE(table->word_rows);
    VECTOR_FREE(table->key);
}

/* The key's row. If it is new, `*input` is set to its zeroed input vector, for the caller to fill. */
static inline const float *find_row(GateTable *table, Str key, float **input) {
    const int known = dict_count(&table->keys);
    const int id = dict_add(&table->keys, key);
    if (id == known) {
        const size_t size = (size_t)table->weights.rows;
        VECTOR_RESIZE(table->inputs, table->inputs.count + size);
        *input = memset(table->inputs.items + table->inputs.count - size, 0, size * sizeof(float));
    }
    return matrix_row(table->rows, id);
}

static const float *word_row(GateTable *table, Str word) {
    const Model *model = table->model;
    float *input = NULL;
    Str key = word;
    if (word.size > KEY_BYTES) { /* keeps the keys' memory bounded */
        table->key.count = 0;
        buffer_printf(&table->key, "\1%llx %llx", (unsigned long long)str_hash(word, 0),
                      (unsigned long long)str_hash(word, 1));
        key = buffer_str(&table->key);
    }
    const float *row = find_row(table, key, &input);
    if (input != NULL) {
        table->word_rows.count = 0;
        model_word_rows(model, word, WORD_PLAIN, &table->word_rows);
        nn_mean_of_rows(input, model_matrix(model, model->weights.words), table->word_rows.items,
                        (int)table->word_rows.count);
        input[table->weights.rows - 1] = 1;
    }
    return row;
}

/* These keys start with a NUL, which no word contains. */
static const float *tags_row(GateTable *table, const int *tags, int count) {
    const Model *model = table->model;
    float *input = NULL;
    table->key.count = 0;
    buffer_push(&table->key, '\0');
    buffer_append_bytes(&table->key, tags, (size_t)count * sizeof *tags);
    const float *row = find_row(table, buffer_str(&table->key), &input);
    if (input != NULL && count > 0)
        nn_mean_of_rows(input + model->settings.embedding, model_matrix(model, model->weights.slot.tags),
                        tags, count);
    return row;
}

void gate_table_look_up(GateTable *table, const Sample *samples, const Layout *layout, const float **words,
                        const float **tags) {
    if (dict_count(&table->keys) + 2 * layout->tokens + 1 > table->rows.rows)
        dict_clear(&table->keys);
    const int known = dict_count(&table->keys);
    const float *no_tags = tags_row(table, NULL, 0);
    for (int s = 0; s < layout->sentences; s++) {
        const Features *features = samples[s].features;
        for (int token = 0; token < features->length; token++) {
            const int row = layout_row(layout, s, token);
            const int count = bags_size(features->slot_tags, token);
            words[row] = word_row(table, features->words[token]);
            tags[row] = count > 0 ? tags_row(table, bags_ids(features->slot_tags, token), count) : no_tags;
        }
    }
    const Matrix fresh = matrix_rows(table->rows, known, dict_count(&table->keys) - known);
    memset(fresh.data, 0, (size_t)fresh.rows * (size_t)fresh.columns * sizeof(float));
    table->set->multiply(fresh, matrix_of(table->inputs.items, fresh.rows, table->weights.rows),
                         table->weights);
    table->inputs.count = 0;
}
