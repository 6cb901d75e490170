/* What the recurrent cells are known to compute. */
#include <math.h>

#include "label/labeller.h"
#include "metrics/metrics.h"
#include "nn/recurrent.h"
#include "rig.h"
#include "test.h"
#include "train/train.h"

/* One layer over one sentence, with weights and inputs that a test fills in. */
typedef struct {
    Gradients none;
    Tape tape;
    int length;
    Recurrent layer;
    Tensor x;
} Bare;

static void bare_init(Bare *bare, CellKind cell, int units, int length) {
    const int width = CELLS[cell].gates * units;
    Tape *tape = &bare->tape;
    *bare = (Bare){.length = length};
    tape_start(tape, NULL, &bare->none, (Random){0});
    tape->layout = layout_make(&bare->length, 1, &tape->arena);
    bare->layer = (Recurrent){.cell = &CELLS[cell],
                              .activation = ACTIVATION_LINEAR,
                              .input = tape_tensor(tape, units, width),
                              .bias = tape_tensor(tape, 1, width),
                              .recurrent = tape_tensor(tape, units, width)};
    bare->x = tape_tensor(tape, length, units);
}

static Tensor filled(Tensor tensor, float value) {
    for (int i = 0; i < tensor.value.rows * tensor.value.columns; i++)
        tensor.value.data[i] = value;
    return tensor;
}

static void check_elman_of_ones(const float *inputs, const float *stored, const float *outputs) {
    Bare bare;
    bare_init(&bare, CELL_ELMAN, 2, 3);
    filled(bare.layer.input, 1);
    filled(bare.layer.recurrent, 1);
    for (int i = 0; i < 6; i++)
        bare.x.value.data[i] = inputs[i / 2];
    const Tensor h = nn_recurrent(&bare.tape, bare.x, &bare.layer);
    const Tensor y = nn_product(&bare.tape, h, filled(tape_tensor(&bare.tape, 2, 2), 1), (Tensor){0});
    for (int i = 0; i < 6; i++) {
        CHECK_EQUAL(h.value.data[i], stored[i / 2]);
        CHECK_EQUAL(y.value.data[i], outputs[i / 2]);
    }
    tape_free(&bare.tape);
}

TEST(cells, an_elman_network_of_ones_depends_on_the_order) {
    check_elman_of_ones((float[]){1, 1, 2}, (float[]){2, 6, 16}, (float[]){4, 12, 32});
    check_elman_of_ones((float[]){2, 1, 1}, (float[]){4, 10, 22}, (float[]){8, 20, 44});
}

enum { LONG_RUN = 1000 };

typedef struct {
    double output, gradient; /* the last output, and its gradient by the first input */
} Echo;

/* Feeds 1 and then zeros to a layer of one unit, and frees it. */
static Echo echo(Bare *bare) {
    bare->x.value.data[0] = 1;
    const Tensor h = nn_recurrent(&bare->tape, bare->x, &bare->layer);
    h.gradient.data[LONG_RUN - 1] = 1;
    tape_backward(&bare->tape);
    const Echo result = {(double)h.value.data[LONG_RUN - 1], (double)bare->x.gradient.data[0]};
    tape_free(&bare->tape);
    return result;
}

static Echo linear_echo(float weight) {
    Bare bare;
    bare_init(&bare, CELL_ELMAN, 1, LONG_RUN);
    filled(bare.layer.input, 1);
    filled(bare.layer.recurrent, weight);
    return echo(&bare);
}

/* The input and output gates are open, and the input reaches the candidate alone. */
static Echo lstm_echo(float forget_bias) {
    Bare bare;
    bare_init(&bare, CELL_LSTM, 1, LONG_RUN);
    filled(bare.layer.bias, 30);
    bare.layer.bias.value.data[1] = forget_bias;
    bare.layer.bias.value.data[2] = 0;
    bare.layer.input.value.data[2] = 1;
    return echo(&bare);
}

TEST(cells, one_linear_unit_explodes_or_vanishes) {
    CHECK_NEAR(linear_echo(1.01F).output, 20751.6, 2);
    CHECK_NEAR(linear_echo(1.01F).gradient, 20751.6, 2);
    CHECK_NEAR(linear_echo(0.99F).output, 4.36e-5, 1e-7);
    CHECK_NEAR(linear_echo(0.99F).gradient, 4.36e-5, 1e-7);
}

TEST(cells, an_open_forget_gate_carries_the_gradient) {
    const double cell = tanh(1);
    CHECK_NEAR(lstm_echo(30).output, tanh(cell), 1e-3);
    CHECK_NEAR(lstm_echo(30).gradient, (1 - cell * cell) * (1 - tanh(cell) * tanh(cell)), 1e-3);
    CHECK_NEAR(lstm_echo(0).gradient, 0, 1e-9);
}

static int layer_parameters(const char *changes) {
    Rig rig;
    rig_init(&rig, "baseline", changes);
    const Parameters *parameters = &rig.model->parameters;
    int count = 0;
    for (int id = 0; id < dict_count(&parameters->names); id++)
        if (str_starts_with(dict_key(&parameters->names, id), "layer"))
            count += parameters->list.items[id].rows * parameters->list.items[id].columns;
    rig_free(&rig);
    return count;
}

TEST(cells, gates_multiply_the_parameters) {
    const int elman = layer_parameters("cell=elman");
    CHECK_EQUAL(elman, 2 * (4 + 3 + 1) * 3);
    CHECK_EQUAL(layer_parameters("cell=lstm"), 4 * elman);
    CHECK_EQUAL(layer_parameters("cell=gru"), 3 * elman);
}

/* How many of the two sentences a left-to-right tagger gets right after training on them. */
static int64_t learn_taipei(const char *cell) {
    const Span destination = {STR("destination"), 7, 13, false};
    const Span origin = {STR("origin"), 6, 12, false};
    Batch both = {0};
    for (int row = 0; row < 2; row++) {
        batch_add_row(&both);
        batch_set_name(&both, COLUMN_FILE, row, STR("trips"));
        batch_set_text(&both, COLUMN_TEXT, row,
                       row == 0 ? STR("arrive Taipei on November 2nd") : STR("leave Taipei on November 2nd"));
        batch_set_labels(&both, SET_GOLD, row,
                         &(Labels){.spans = row == 0 ? &destination : &origin, .span_count = 1});
        batch_set_integer(&both, COLUMN_SLOTS_KNOWN, row, true);
    }
    Error error = {0};
    char *changes = str_format("cell=%s directions=1 hidden=8 dropout=0 word_dropout=0 steps=300", cell);
    RuleSet *rules = ruleset_load(NULL, &error);
    const TrainJob job = {
        .settings = rig_settings("baseline", changes), .train = &both, .dev = &(Batch){0}, .rules = rules};
    Model *model = train_model(&job, NULL, &error);
    Metrics metrics = {0};
    if (CHECK_THAT(model != NULL, "%s", error.message))
        label_batch(&both, &(LabelOptions){.model = model, .rules = rules});
    metrics_add_batch(&metrics, &both);
    batch_free(&both);
    const int64_t right = metrics.right_frames;
    metrics_free(&metrics);
    model_destroy(model);
    ruleset_destroy(rules);
    free(changes);
    return right;
}

TEST(cells, only_a_recurrent_tagger_tells_arrive_from_leave) {
    CHECK_EQUAL(learn_taipei("feedforward"), 1);
    CHECK_EQUAL(learn_taipei("elman"), 2);
    CHECK_EQUAL(learn_taipei("jordan"), 2);
    CHECK_EQUAL(learn_taipei("lstm"), 2);
    CHECK_EQUAL(learn_taipei("gru"), 2);
}

enum { MOST_TOKENS = 11, MOST_WIDTH = 8 };

typedef struct {
    float at[MOST_TOKENS][MOST_WIDTH];
} Rows;

static const float ONE[MOST_WIDTH] = {1}; /* the input of a bias */

static float times_column(const float *x, Matrix weights, int column) {
    float sum = 0;
    for (int r = 0; r < weights.rows; r++)
        sum += x[r] * matrix_row(weights, r)[column];
    return sum;
}

/* h = tanh(x W + y' R / sqrt(n) + b) and y = h V, a step at a time. Puts h in its half of `states`. */
static void jordan_direction(const Model *model, int layer, int direction, int length, const Rows *x,
                             Rows *states) {
    const LayerWeights *weights = &model->weights.layers[layer][direction];
    const int units = model->settings.hidden;
    const Matrix v = weights->output != NONE ? model_matrix(model, weights->output)
                                             : matrix_rows(model_matrix(model, model->weights.slot.output),
                                                           direction * units, units);
    float y[MOST_WIDTH] = {0};
    for (int step = 0; step < length; step++) {
        const int token = direction == 0 ? step : length - 1 - step;
        float *h = &states->at[token][(size_t)direction * (size_t)units];
        for (int u = 0; u < units; u++)
            h[u] =
                tanhf(times_column(x->at[token], model_matrix(model, weights->input), u) +
                      times_column(y, model_matrix(model, weights->recurrent), u) / sqrtf((float)v.columns) +
                      times_column(ONE, model_matrix(model, weights->bias), u));
        for (int k = 0; k < v.columns; k++)
            y[k] = times_column(h, v, k);
    }
}

static Rows jordan_states(const Model *model, const Features *features) {
    const Matrix table = model_matrix(model, model->weights.words);
    Rows rows = {0};
    for (int token = 0; token < features->length; token++)
        memcpy(rows.at[token],
               matrix_row(table, model_word_row(dict_find(&model->words, features->words[token]))),
               (size_t)table.columns * sizeof(float));
    for (int layer = 0; layer < model->settings.layers; layer++) {
        const Rows x = rows;
        for (int direction = 0; direction < model->settings.directions; direction++)
            jordan_direction(model, layer, direction, features->length, &x, &rows);
    }
    return rows;
}

static void check_jordan(const char *changes) {
    Rig rig;
    rig_init(&rig, "baseline", changes);
    const Matrix logits = rig_run(&rig, false).tags.value;
    const Matrix output = model_matrix(rig.model, rig.model->weights.slot.output);
    const Matrix bias = model_matrix(rig.model, rig.model->weights.slot.bias);
    CHECK(logits.columns > 0);
    for (int s = 0; s < RIG_SENTENCES; s++) {
        const Rows states = jordan_states(rig.model, rig.samples[s].features);
        for (int token = 0; token < rig.samples[s].features->length; token++)
            for (int k = 0; k < logits.columns; k++)
                CHECK_NEAR(matrix_row(logits, layout_row(&rig.tape.layout, s, token))[k],
                           times_column(states.at[token], output, k) + times_column(ONE, bias, k), 1e-4);
    }
    rig_free(&rig);
}

TEST(cells, jordan_feeds_back_its_linear_output) {
    check_jordan("cell=jordan directions=1");
    check_jordan("cell=jordan layers=2");
}
