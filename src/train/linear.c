#include "train/linear.h"

#include <math.h>

#include "base/pulse.h"

/* A larger training set is sampled, since this work is not shared among ranks. */
enum { ROW_LIMIT = 50000, WEIGHT_LIMIT = 1 << 23, PASSES = 10, FEWEST_VISITS = 4000 };
static const float RATE = 1.5F, DROPOUT = 0.5F, RULE_DROPOUT = 0.3F;
static const float BIAS_INPUT = 0.2F; /* small, so that the bias learns slowly */

/* The rows as bags of n-gram ids: row r's of kind k are bag NGRAM_KINDS r + k. */
typedef struct {
    IntVector items; /* of the lesson */
    Dict keys;
    IntVector rows_with, last_row; /* by key */
    IntVector ids[NGRAM_KINDS], starts[NGRAM_KINDS];
    int row;
} Rows;

static void note_ngram(void *context, NgramKind kind, Str key) {
    Rows *rows = context;
    const int id = dict_add(&rows->keys, key);
    if ((size_t)id == rows->rows_with.count) {
        VECTOR_PUSH(rows->rows_with, 0);
        VECTOR_PUSH(rows->last_row, NONE);
    }
    rows->rows_with.items[id] += rows->last_row.items[id] != rows->row;
    rows->last_row.items[id] = rows->row;
    VECTOR_PUSH(rows->ids[kind], id);
}

static void collect(Rows *rows, const Lesson *lesson, Random *random) {
    for (size_t i = 0; i < lesson->items.count; i++)
        if (lesson->items.items[i].intent != NONE)
            VECTOR_PUSH(rows->items, (int)i);
    if (rows->items.count > ROW_LIMIT)
        random_shuffle(random, rows->items.items, (int)rows->items.count);
    rows->items.count = MIN(rows->items.count, ROW_LIMIT);
    for (rows->row = 0; (size_t)rows->row <= rows->items.count; rows->row++) {
        for (int kind = 0; kind < NGRAM_KINDS; kind++)
            VECTOR_PUSH(rows->starts[kind], (int)rows->ids[kind].count);
        if ((size_t)rows->row == rows->items.count)
            break;
        const Features *features = &lesson->items.items[rows->items.items[rows->row]].features;
        ngrams_visit(features->words, features->length, features->intent_evidence, note_ngram, rows);
    }
}

/* Keeps the commonest n-grams, and renumbers the rows' ids to theirs or NONE. */
static void choose_keys(Ngrams *ngrams, Rows *rows, size_t most) {
    IntVector order = {0};
    order_longest_first(&order, &rows->rows_with);
    int *renumbered = rows->last_row.items;
    for (size_t place = 0; place < order.count; place++) {
        const int id = order.items[place];
        renumbered[id] = place < most ? dict_add(&ngrams->keys, dict_key(&rows->keys, id)) : NONE;
        if (place < most)
            VECTOR_PUSH(ngrams->idf,
                        1 + logf((float)(rows->items.count + 1) / (float)(rows->rows_with.items[id] + 1)));
    }
    for (IntVector *ids = rows->ids; ids < rows->ids + NGRAM_KINDS; ids++)
        for (size_t i = 0; i < ids->count; i++)
            ids->items[i] = renumbered[ids->items[i]];
    VECTOR_FREE(order);
}

/* One row's input to one update. */
typedef struct {
    IntVector ids;
    FloatVector values;
} Input;

static void draw_input(Input *input, const Ngrams *ngrams, const Rows *rows, int row, Random *random) {
    input->ids.count = input->values.count = 0;
    for (int kind = 0; kind < NGRAM_KINDS; kind++) {
        const size_t first = input->ids.count;
        if (kind == NGRAM_RULES && rows->ids[kind].count > 0 && random_uniform(random) < RULE_DROPOUT)
            continue;
        float squares = 0;
        for (int i = rows->starts[kind].items[row]; i < rows->starts[kind].items[row + 1]; i++) {
            const int id = rows->ids[kind].items[i];
            const float idf = id != NONE ? ngrams->idf.items[id] : 0;
            squares += idf * idf;
            if (id != NONE && random_uniform(random) >= DROPOUT) {
                VECTOR_PUSH(input->ids, id);
                VECTOR_PUSH(input->values, idf);
            }
        }
        for (size_t i = first; i < input->values.count; i++)
            input->values.items[i] /= sqrtf(squares) * (1 - DROPOUT);
    }
    VECTOR_PUSH(input->ids, dict_count(&ngrams->keys));
    VECTOR_PUSH(input->values, BIAS_INPUT);
}

/* One step of gradient descent on the cross-entropy. */
static void update(Matrix weights, const Input *input, int intent, float rate, float *errors) {
    const Kernels *set = kernels();
    memset(errors, 0, (size_t)weights.columns * sizeof *errors);
    for (size_t i = 0; i < input->ids.count; i++)
        set->add_scaled(errors, matrix_row(weights, input->ids.items[i]), input->values.items[i],
                        weights.columns);
    nn_softmax(errors, weights.columns);
    errors[intent] -= 1;
    for (size_t i = 0; errors[intent] < -1e-3F && i < input->ids.count; i++)
        set->add_scaled(matrix_row(weights, input->ids.items[i]), errors, -rate * input->values.items[i],
                        weights.columns);
}

static void descend(const Lesson *lesson, const Rows *rows, Matrix weights, Random *random) {
    IntVector order = {0};
    Input input = {0};
    float *errors = NEW_ARRAY(float, weights.columns);
    for (size_t row = 0; row < rows->items.count; row++)
        for (int r = 0; r < lesson->items.items[rows->items.items[row]].repeats; r++)
            VECTOR_PUSH(order, (int)row);
    const size_t visits = MAX((size_t)PASSES * order.count, FEWEST_VISITS);
    for (size_t visit = 0; visit < visits; visit++) {
        if (visit % order.count == 0)
            random_shuffle(random, order.items, (int)order.count);
        const int row = order.items[visit % order.count];
        draw_input(&input, &lesson->model->ngrams, rows, row, random);
        update(weights, &input, lesson->items.items[rows->items.items[row]].intent,
               RATE * (1 - (float)visit / (float)visits), errors);
        pulse_beat();
    }
    for (int k = 0; k < weights.columns; k++)
        matrix_row(weights, weights.rows - 1)[k] *= BIAS_INPUT;
    free(errors);
    VECTOR_FREE(input.ids);
    VECTOR_FREE(input.values);
    VECTOR_FREE(order);
}

void linear_train(const Lesson *lesson, Random random) {
    Model *model = lesson->model;
    Ngrams *ngrams = &model->ngrams;
    const int intents = dict_count(&model->intents);
    if (intents == 0 || model->settings.ngrams == 0)
        return;
    Rows rows = {0};
    collect(&rows, lesson, &random);
    if (rows.items.count > 0) {
        choose_keys(ngrams, &rows, (size_t)MIN(model->settings.ngrams, WEIGHT_LIMIT / intents));
        VECTOR_ZERO(ngrams->weights, (dict_count(&ngrams->keys) + 1) * intents);
        descend(lesson, &rows, matrix_of(ngrams->weights.items, dict_count(&ngrams->keys) + 1, intents),
                &random);
    }
    VECTOR_FREE(rows.items);
    dict_free(&rows.keys);
    VECTOR_FREE(rows.rows_with);
    VECTOR_FREE(rows.last_row);
    for (int kind = 0; kind < NGRAM_KINDS; kind++) {
        VECTOR_FREE(rows.ids[kind]);
        VECTOR_FREE(rows.starts[kind]);
    }
}
