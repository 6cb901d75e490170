#include "label/gates.h"

enum { TABLE_BYTES = 48 << 20, CANDIDATE_GATE = 2 };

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
    *table = (GateTable){
        .model = model,
        .set = set,
        .weights = matrix_of(NEW_ARRAY(float, (inputs + 1) * 2 * width), inputs + 1, 2 * width),
    };
    word_cache_init(&table->cache, 2 * width, TABLE_BYTES, 4 * batch_tokens);
    for (int direction = 0; direction < 2; direction++) {
        const LayerWeights *layer = &model->weights.layers[0][direction];
        const Matrix half = matrix_columns(table->weights, direction * width, width);
        gates_arrange(half, model_matrix(model, layer->input), set);
        gates_arrange(matrix_rows(half, inputs, 1), model_matrix(model, layer->bias), set);
    }
}

void gate_table_free(GateTable *table) {
    free(table->weights.data);
    word_cache_free(&table->cache);
    dict_free(&table->tag_sets);
    VECTOR_FREE(table->tag_rows);
    VECTOR_FREE(table->inputs);
    VECTOR_FREE(table->word_rows);
}

/* The zeroed input vector of the row just added, for the caller to fill. */
static float *add_input(GateTable *table) {
    const size_t size = (size_t)table->weights.rows;
    VECTOR_RESIZE(table->inputs, table->inputs.count + size);
    return memset(table->inputs.items + table->inputs.count - size, 0, size * sizeof(float));
}

static const float *word_row(GateTable *table, const Features *features, int token) {
    const WordNumber number = features->numbers[token];
    const float *kept = word_cache_find(&table->cache, number);
    if (kept != NULL)
        return kept;
    const Model *model = table->model;
    float *input = add_input(table);
    table->word_rows.count = 0;
    model_word_rows(model, features->words[token], WORD_PLAIN, &table->word_rows);
    nn_mean_of_rows(input, model_matrix(model, model->weights.words), table->word_rows.items,
                    (int)table->word_rows.count);
    input[table->weights.rows - 1] = 1;
    return word_cache_add(&table->cache, number);
}

static const float *tags_row(GateTable *table, const int *tags, int count) {
    const Model *model = table->model;
    const Str key = count > 0 ? (Str){(const char *)tags, (size_t)count * sizeof *tags} : STR("");
    const size_t id = (size_t)dict_add(&table->tag_sets, key);
    if (id == table->tag_rows.count) {
        VECTOR_PUSH(table->tag_rows, word_cache_add_unowned(&table->cache));
        float *input = add_input(table);
        if (count > 0)
            nn_mean_of_rows(input + model->settings.embedding, model_matrix(model, model->weights.slot.tags),
                            tags, count);
    }
    return table->tag_rows.items[id];
}

void gate_table_look_up(GateTable *table, const Sample *samples, const Layout *layout, const float **words,
                        const float **tags) {
    if (word_cache_make_room(&table->cache, 2 * layout->tokens + 1)) {
        dict_clear(&table->tag_sets);
        table->tag_rows.count = 0;
    }
    const int known = word_cache_count(&table->cache);
    const size_t first_panel =
        (size_t)(LSTM_GATES * table->set->width) * sizeof(float); /* the kernel asks for the rest */
    const float *no_tags = tags_row(table, NULL, 0);
    for (int s = 0; s < layout->sentences; s++) {
        const Features *features = samples[s].features;
        for (int token = 0; token < features->length; token++) {
            const int row = layout_row(layout, s, token);
            const int count = bags_size(features->slot_tags, token);
            words[row] = word_row(table, features, token);
            memory_prefetch(words[row], first_panel);
            tags[row] = count > 0 ? tags_row(table, bags_ids(features->slot_tags, token), count) : no_tags;
        }
    }
    const Matrix fresh = matrix_rows(table->cache.rows, known, word_cache_count(&table->cache) - known);
    table->set->multiply(fresh, matrix_of(table->inputs.items, fresh.rows, table->weights.rows),
                         table->weights);
    table->inputs.count = 0;
}
