#include "train/linear.h"

#include <math.h>

#include "base/pulse.h"
#include "model/tagger.h"

enum { WEIGHT_LIMIT = 1 << 23, FEWEST_VISITS = 4000, LONG_ROW_FEATURES = 2000 };
static const float BIAS_INPUT = 0.2F;   /* small, so that the bias learns slowly */
static const float RULE_DROPOUT = 0.3F; /* of all a row's evidence at once */

typedef struct {
    bool by_token;    /* a row is a token, and its features count alike; or a text, with tf-idf */
    size_t most_rows; /* a larger training set is sampled, since one rank trains a model */
    size_t passes;
    float rate, dropout;
} LinearRecipe;

static const LinearRecipe FOR_INTENTS = {false, 50000, 10, 1.5F, 0.5F};
static const LinearRecipe FOR_TAGS = {true, 400000, 8, 0.08F, 0.2F};

/* The rows as bags of feature ids, a bag for each kind. */
typedef struct {
    const LinearRecipe *recipe;
    float context_dropout; /* of both neighbours at once */
    IntVector answers;     /* by row */
    IntVector order;       /* one pass over the rows, with repeats */
    Dict keys;
    IntVector rows_with, last_row; /* by key */
    IntVector ids[NGRAM_KINDS], starts[NGRAM_KINDS];
    Arena arena; /* for one row */
} Rows;

static void note_feature(void *context, NgramKind kind, Str key) {
    Rows *rows = context;
    const int row = (int)rows->answers.count;
    const int id = dict_add(&rows->keys, key);
    if ((size_t)id == rows->rows_with.count) {
        VECTOR_PUSH(rows->rows_with, 0);
        VECTOR_PUSH(rows->last_row, NONE);
    }
    rows->rows_with.items[id] += rows->last_row.items[id] != row;
    rows->last_row.items[id] = row;
    VECTOR_PUSH(rows->ids[kind], id);
}

static void mark_starts(Rows *rows) {
    for (int kind = 0; kind < NGRAM_KINDS; kind++)
        VECTOR_PUSH(rows->starts[kind], (int)rows->ids[kind].count);
}

static void end_row(Rows *rows, int answer, int repeats) {
    for (int r = 0; r < repeats; r++)
        VECTOR_PUSH(rows->order, (int)rows->answers.count);
    VECTOR_PUSH(rows->answers, answer);
    mark_starts(rows);
}

static void add_item(Rows *rows, const Item *item) {
    const Features *features = &item->features;
    if (!rows->recipe->by_token && item->intent != NONE) {
        arena_reset(&rows->arena);
        ngrams_visit(features->words, features->length, features->intent_evidence,
                     context_neighbours(features->context, &rows->arena), note_feature, rows);
        end_row(rows, item->intent, item->repeats);
    }
    for (int token = 0; rows->recipe->by_token && item->tags != NULL && token < features->length; token++) {
        tagger_visit(features->words, features->length, token, note_feature, rows);
        end_row(rows, item->tags[token], 1);
    }
}

/* Labelled examples come before guessed ones. */
static void collect(Rows *rows, const Lesson *lesson, Random *random) {
    const size_t count = lesson->items.count;
    int *items = NEW_ARRAY(int, count);
    for (size_t i = 0; i < count; i++)
        items[i] = (int)i;
    random_shuffle(random, items, (int)lesson->gold);
    random_shuffle(random, items + lesson->gold, (int)(count - lesson->gold));
    mark_starts(rows);
    for (size_t i = 0; i < count && rows->answers.count < rows->recipe->most_rows; i++)
        add_item(rows, &lesson->items.items[items[i]]);
    free(items);
}

/* Keeps the commonest features, and renumbers the rows' ids to theirs or NONE. */
static void choose_keys(Ngrams *ngrams, Rows *rows, size_t most) {
    IntVector order = {0};
    order_longest_first(&order, &rows->rows_with);
    int *renumbered = rows->last_row.items;
    for (size_t place = 0; place < order.count; place++) {
        const int id = order.items[place];
        renumbered[id] = place < most ? dict_add(&ngrams->keys, dict_key(&rows->keys, id)) : NONE;
        if (place < most && !rows->recipe->by_token)
            VECTOR_PUSH(ngrams->idf,
                        1 + logf((float)(rows->answers.count + 1) / (float)(rows->rows_with.items[id] + 1)));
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

static void draw_bag(Input *input, const Ngrams *ngrams, const LinearRecipe *recipe, const int *ids,
                     int count, Random *random) {
    const size_t first = input->ids.count;
    float squares = 0;
    for (int i = 0; i < count; i++) {
        const float value = ids[i] == NONE ? 0 : recipe->by_token ? 1 : ngrams->idf.items[ids[i]];
        squares += value * value;
        if (ids[i] != NONE && random_uniform(random) >= recipe->dropout) {
            VECTOR_PUSH(input->ids, ids[i]);
            VECTOR_PUSH(input->values, value);
        }
    }
    for (size_t i = first; i < input->values.count; i++)
        input->values.items[i] /= (recipe->by_token ? 1 : sqrtf(squares)) * (1 - recipe->dropout);
}

static void draw_input(Input *input, const Ngrams *ngrams, const Rows *rows, int row, Random *random) {
    input->ids.count = input->values.count = 0;
    const bool alone = random_uniform(random) < rows->context_dropout;
    for (int kind = 0; kind < (alone ? NGRAM_PREVIOUS : NGRAM_KINDS); kind++) {
        const int *starts = rows->starts[kind].items + row;
        if (starts[1] > starts[0] && (kind != NGRAM_RULES || random_uniform(random) >= RULE_DROPOUT))
            draw_bag(input, ngrams, rows->recipe, rows->ids[kind].items + starts[0], starts[1] - starts[0],
                     random);
    }
    VECTOR_PUSH(input->ids, dict_count(&ngrams->keys));
    VECTOR_PUSH(input->values, BIAS_INPUT);
}

/* One step of gradient descent on the cross-entropy. */
static void update(Matrix weights, const Input *input, int answer, float rate, float *errors) {
    const Kernels *set = kernels();
    memset(errors, 0, (size_t)weights.columns * sizeof *errors);
    for (size_t i = 0; i < input->ids.count; i++)
        set->add_scaled(errors, matrix_row(weights, input->ids.items[i]), input->values.items[i],
                        weights.columns);
    nn_softmax(errors, weights.columns);
    errors[answer] -= 1;
    for (size_t i = 0; errors[answer] < -1e-3F && i < input->ids.count; i++)
        set->add_scaled(matrix_row(weights, input->ids.items[i]), errors, -rate * input->values.items[i],
                        weights.columns);
}

/* A few rows get more passes, unless they are so long that those would cost more than the network.
 * A visit costs as the classes do, so beyond some hundreds of them there are fewer. */
static size_t count_visits(const Rows *rows, int classes) {
    enum { MANY_CLASSES = 256 };
    const LinearRecipe *recipe = rows->recipe;
    const size_t most = recipe->passes * recipe->most_rows * MANY_CLASSES / (size_t)classes;
    size_t features = 1;
    for (int kind = 0; kind < NGRAM_KINDS; kind++)
        features += rows->ids[kind].count;
    const size_t affordable = (size_t)FEWEST_VISITS * LONG_ROW_FEATURES * rows->answers.count / features;
    return MAX(MIN(recipe->passes * rows->order.count, most), MIN(FEWEST_VISITS, affordable));
}

static void descend(Ngrams *ngrams, Rows *rows, int classes, Random *random) {
    VECTOR_ZERO(ngrams->weights, (dict_count(&ngrams->keys) + 1) * classes);
    const Matrix weights = matrix_of(ngrams->weights.items, dict_count(&ngrams->keys) + 1, classes);
    IntVector *order = &rows->order;
    Input input = {0};
    float *errors = NEW_ARRAY(float, classes);
    const size_t visits = count_visits(rows, classes);
    for (size_t visit = 0; visit < visits; visit++) {
        if (visit % order->count == 0)
            random_shuffle(random, order->items, (int)order->count);
        const int row = order->items[visit % order->count];
        draw_input(&input, ngrams, rows, row, random);
        update(weights, &input, rows->answers.items[row],
               rows->recipe->rate * (1 - (float)visit / (float)visits), errors);
        pulse_beat();
    }
    for (int k = 0; k < classes; k++)
        matrix_row(weights, weights.rows - 1)[k] *= BIAS_INPUT;
    free(errors);
    VECTOR_FREE(input.ids);
    VECTOR_FREE(input.values);
}

static void fit(Ngrams *ngrams, const LinearRecipe *recipe, const Lesson *lesson, int classes,
                Random random) {
    Rows rows = {.recipe = recipe, .context_dropout = (float)lesson->model->settings.context_dropout};
    collect(&rows, lesson, &random);
    if (rows.order.count > 0) {
        choose_keys(ngrams, &rows, (size_t)MIN(lesson->model->settings.ngrams, WEIGHT_LIMIT / classes));
        descend(ngrams, &rows, classes, &random);
    }
    VECTOR_FREE(rows.answers);
    VECTOR_FREE(rows.order);
    dict_free(&rows.keys);
    VECTOR_FREE(rows.rows_with);
    VECTOR_FREE(rows.last_row);
    arena_free(&rows.arena);
    for (int kind = 0; kind < NGRAM_KINDS; kind++) {
        VECTOR_FREE(rows.ids[kind]);
        VECTOR_FREE(rows.starts[kind]);
    }
}

/* One rank has it. In bytes it is two counts, the floats, and then each key after its size. */
static void share(Ngrams *ngrams, const Par *par) {
    if (par_size(par) == 1)
        return;
    size_t counts[] = {ngrams->idf.count, ngrams->weights.count};
    Buffer mine = {0};
    Buffer all = {0};
    buffer_append_bytes(&mine, counts, ngrams->weights.count > 0 ? sizeof counts : 0);
    buffer_append_bytes(&mine, ngrams->idf.items, counts[0] * sizeof(float));
    buffer_append_bytes(&mine, ngrams->weights.items, counts[1] * sizeof(float));
    for (int id = 0; id < dict_count(&ngrams->keys); id++) {
        buffer_push(&mine, (char)dict_key(&ngrams->keys, id).size);
        buffer_append(&mine, dict_key(&ngrams->keys, id));
    }
    par_gather(par, buffer_str(&mine), &all);
    if (mine.count < all.count) {
        memory_copy(counts, all.items, sizeof counts);
        const float *floats = (const void *)(all.items + sizeof counts);
        VECTOR_APPEND(ngrams->idf, floats, counts[0]);
        VECTOR_APPEND(ngrams->weights, floats + counts[0], counts[1]);
        for (size_t at = sizeof counts + (counts[0] + counts[1]) * sizeof(float); at < all.count;) {
            const Str key = {all.items + at + 1, (unsigned char)all.items[at]};
            dict_add(&ngrams->keys, key);
            at += 1 + key.size;
        }
    }
    VECTOR_FREE(mine);
    VECTOR_FREE(all);
}

void linear_train(const Lesson *lesson, Random random, bool brief, const Par *par) {
    _Static_assert(2 * NGRAM_WORD_BYTES + 16 <= UINT8_MAX, "a key's size is sent in a byte");
    Model *model = lesson->model;
    LinearRecipe recipes[] = {FOR_INTENTS, FOR_TAGS};
    Ngrams *const targets[] = {&model->ngrams, &model->tagger};
    const int classes[] = {dict_count(&model->intents), model_tag_count(model)};
    for (int i = 0; i < 2 && model->settings.ngrams > 0; i++) {
        recipes[i].passes /= brief ? 2 : 1;
        if (classes[i] > 0 && i % par_size(par) == par_rank(par))
            fit(targets[i], &recipes[i], lesson, classes[i], random);
    }
    par_rest(par);
    for (int i = 0; i < 2; i++)
        share(targets[i], par);
}
