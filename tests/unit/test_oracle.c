/* Outputs, losses and gradients against those that tests/oracle/record.py took from PyTorch. */
#include <math.h>

#include "base/file.h"
#include "rig.h"
#include "test.h"

static const double TOLERANCE = 1e-4;

typedef struct {
    Str kind, name;
    FloatVector values;
} Line;

static bool next_line(Str *text, Line *line) {
    Str rest;
    if (!str_next_piece(text, '\n', &rest) || !str_next_word(&rest, &line->kind) ||
        !str_next_word(&rest, &line->name))
        return false;
    line->values.count = 0;
    double value = 0;
    for (Str word; str_next_word(&rest, &word) && CHECK(str_to_number(word, &value));)
        VECTOR_PUSH(line->values, (float)value);
    return true;
}

static void compare(const Line *line, const float *actual, int count, const char *path) {
    REQUIRE((size_t)count == line->values.count);
    for (int i = 0; i < count; i++)
        CHECK_THAT(fabs((double)(actual[i] - line->values.items[i])) <= TOLERANCE,
                   "%s: %.*s %.*s[%d] is %.7g, and %.7g in PyTorch", path, STR_ARGS(line->kind),
                   STR_ARGS(line->name), i, (double)actual[i], (double)line->values.items[i]);
}

static void compare_logits(const Line *line, const Rig *rig, Logits logits, const char *path) {
    const Layout *layout = &rig->tape.layout;
    const int sentence = line->name.data[0] - '0';
    const bool slots = tensor_exists(logits.tags);
    const Matrix rows = slots ? logits.tags.value : logits.intents.value;
    FloatVector actual = {0};
    for (int token = 0; token < (slots ? layout->lengths[sentence] : 1); token++)
        VECTOR_APPEND(actual, matrix_row(rows, layout_row(layout, sentence, token)), rows.columns);
    compare(line, actual.items, (int)actual.count, path);
    VECTOR_FREE(actual);
}

/* The line's parameter within `block`; no data if the model has none of that name and size. */
static Matrix find_matrix(const Rig *rig, const Line *line, float *block) {
    const int id = dict_find(&rig->model->parameters.names, line->name);
    const Matrix matrix = id != NONE ? parameter_in(&rig->model->parameters, id, block) : (Matrix){0};
    return CHECK_EQUAL(matrix.rows * matrix.columns, line->values.count) ? matrix : (Matrix){0};
}

static void load_weights(Rig *rig, Str text, Line *line) {
    int count = 0;
    for (; next_line(&text, line) && str_is(line->kind, "weight"); count++)
        memory_copy(find_matrix(rig, line, rig->model->parameters.values).data, line->values.items,
                    line->values.count * sizeof(float));
    CHECK_EQUAL(count, dict_count(&rig->model->parameters.names));
}

/* Prediction has its own products, so its outputs are compared too. */
static void compare_pass(Rig *rig, bool training, Str text, Line *line, const char *path) {
    const Logits logits = rig_run(rig, training);
    tape_backward(&rig->tape);
    int compared = 0;
    while (next_line(&text, line)) {
        if (str_is(line->kind, "logits")) {
            compare_logits(line, rig, logits, path);
        } else if (str_is(line->kind, "loss")) {
            compare(line, &(float){(float)rig->tape.loss}, 1, path);
        } else if (training && str_is(line->kind, "gradient")) {
            const Matrix gradient = find_matrix(rig, line, rig->gradients.values);
            compare(line, gradient.data, gradient.rows * gradient.columns, path);
        } else {
            continue;
        }
        compared++;
    }
    CHECK_EQUAL(compared, RIG_SENTENCES + 1 + (training ? dict_count(&rig->model->parameters.names) : 0));
}

static void check_fixture(const char *name, const char *preset, const char *changes) {
    char *path = str_format("tests/oracle/%s.txt", name);
    char *settings = str_format("dropout=0 smoothing=0 input=onehot %s", changes);
    Buffer text = {0};
    Line line = {0};
    Error error = {0};
    Rig rig;
    rig_init(&rig, preset, settings);
    CHECK_THAT(file_read(path, 1 << 20, &text, &error), "%s", error.message);
    load_weights(&rig, buffer_str(&text), &line);
    compare_pass(&rig, false, buffer_str(&text), &line, path);
    compare_pass(&rig, true, buffer_str(&text), &line, path);
    rig_free(&rig);
    VECTOR_FREE(line.values);
    VECTOR_FREE(text);
    free(settings);
    free(path);
}

TEST(oracle, two_layers_of_both_directions_agree_with_pytorch) {
    check_fixture("elman", "baseline", "heads=slot layers=2 cell=elman");
    check_fixture("lstm", "baseline", "heads=slot layers=2 cell=lstm");
    check_fixture("gru", "baseline", "heads=slot layers=2 cell=gru");
}

TEST(oracle, guided_two_sided_attention_agrees_with_pytorch) {
    check_fixture("intent-both", "both", "heads=intent");
    check_fixture("slot-both", "both", "heads=slot");
}
