/* Finite differences against the backward passes, through whole networks with their dropout on. */
#include <math.h>

#include "rig.h"
#include "test.h"

enum { PROBES = 16 }; /* values tried in each matrix, besides that with the largest gradient */

static const double TOLERANCE = 4e-3;

static double loss_at(Rig *rig, float *weight, float shift) {
    const float kept = *weight;
    *weight += shift;
    rig_run(rig, true);
    *weight = kept;
    return rig->tape.loss;
}

/* To second order, from both sides (0) or from one (1 or -1). */
static double slope(Rig *rig, float *weight, float step, int side) {
    if (side == 0)
        return (loss_at(rig, weight, step) - loss_at(rig, weight, -step)) / (2 * (double)step);
    const float h = (float)side * step;
    return (4 * loss_at(rig, weight, h) - loss_at(rig, weight, 2 * h) - 3 * loss_at(rig, weight, 0)) /
           (2 * (double)h);
}

/* A kink (a maximum, relu or the margin) may lie close by on one side, a long step may cross one, and
 * a short step drowns in the rounding of floats. So any one estimate may agree. */
static void check_value(Rig *rig, int id, int index, float gradient, const char *variant) {
    static const float STEPS[] = {1e-2F, 3e-2F, 3e-3F, 1e-3F, 3e-4F};
    static const int SIDES[] = {0, 1, -1};
    double measured = 0;
    bool agrees = false;
    for (size_t i = 0; !agrees && i < COUNT_OF(STEPS) * COUNT_OF(SIDES); i++) {
        measured = slope(rig, model_matrix(rig->model, id).data + index, STEPS[i / COUNT_OF(SIDES)],
                         SIDES[i % COUNT_OF(SIDES)]);
        agrees =
            isfinite(measured) && fabs(measured - (double)gradient) <= TOLERANCE * (0.25 + fabs(measured));
    }
    CHECK_THAT(agrees, "%s: %s[%d] has the gradient %g, but the loss changes by %g", variant,
               dict_key(&rig->model->parameters.names, id).data, index, (double)gradient, measured);
}

static void check_matrix(Rig *rig, int id, float *block, const char *variant) {
    const Matrix gradient = parameter_in(&rig->model->parameters, id, block);
    const int count = gradient.rows * gradient.columns;
    REQUIRE(gradient.data != NULL);
    int largest = 0;
    for (int i = 0; i < count; i++) {
        REQUIRE(isfinite(gradient.data[i]));
        largest = fabsf(gradient.data[i]) > fabsf(gradient.data[largest]) ? i : largest;
    }
    CHECK_THAT(fabs((double)gradient.data[largest]) > TOLERANCE, "%s: %s has too little effect to be checked",
               variant, dict_key(&rig->model->parameters.names, id).data);
    check_value(rig, id, largest, gradient.data[largest], variant);
    Random random = {(uint64_t)id};
    for (int probe = 0; probe < MIN(PROBES, count); probe++) {
        const int index = count <= PROBES ? probe : random_below(&random, count);
        check_value(rig, id, index, gradient.data[index], variant);
    }
}

static void fill_memory(const Model *model, const HeadWeights *head) {
    const Memory memory = model_memory(model, head);
    const int classes = model_matrix(model, head->bias).columns;
    float *query = NEW_ARRAY(float, memory.keys.columns);
    Random random = {11};
    for (int place = 2; classes > 0 && place < memory.keys.rows; place++) { /* two places stay free */
        for (int c = 0; c < memory.keys.columns; c++)
            query[c] = random_uniform(&random) - 0.5F;
        nn_memorise(memory, query, NONE, place % classes);
    }
    free(query);
}

static void check_network(const char *preset, const char *changes) {
    static const WordSight SIGHTS[8] = {[1] = WORD_UNSEEN, [4] = WORD_UNSEEN, [5] = WORD_HIDDEN};
    char *variant = str_format("%s %s", preset, changes);
    const bool in_call = strstr(changes, "context=") != NULL;
    Rig rig;
    (in_call ? rig_init_in_call : rig_init)(&rig, preset, changes);
    CHECK_EQUAL(model_has_context(rig.model), in_call);
    const Parameters *parameters = &rig.model->parameters;
    rig.samples[1].sights = SIGHTS;
    fill_memory(rig.model, &rig.model->weights.intent);
    fill_memory(rig.model, &rig.model->weights.slot);
    rig_run(&rig, true);
    tape_backward(&rig.tape);
    FloatVector gradients = {0};
    VECTOR_APPEND(gradients, rig.gradients.values, parameters->count);
    for (int id = 0; id < dict_count(&parameters->names); id++)
        if (parameters->list.items[id].kind != PARAMETER_STATE)
            check_matrix(&rig, id, gradients.items, variant);
    VECTOR_FREE(gradients);
    rig_free(&rig);
    free(variant);
}

TEST(gradients, of_every_preset) {
    for (const Preset *preset = PRESETS; preset->name != NULL; preset++)
        check_network(preset->name, "");
}

TEST(gradients, of_every_cell_in_one_direction_and_in_two_layers_of_both) {
    static const char *const NAMES[CELL_COUNT] = {"feedforward", "elman", "jordan", "lstm", "gru"};
    for (int i = 0; i < 2 * CELL_COUNT; i++) {
        char *changes = str_format("cell=%s %s", NAMES[i / 2], i % 2 == 0 ? "directions=1" : "layers=2");
        check_network("baseline", changes);
        free(changes);
    }
}

TEST(gradients, of_the_other_activations) {
    check_network("baseline", "cell=elman activation=relu hidden=5");
    check_network("baseline", "cell=elman activation=linear");
}

TEST(gradients, of_every_input) {
    check_network("default", "shared_dropout=off");
    check_network("baseline", "input=onehot");
    check_network("baseline", "input=other");
    check_network("baseline", "input=hashing");
}

TEST(gradients, of_each_head_alone_with_everything_on) {
    check_network("default", "heads=intent memory=on cell=jordan");
    check_network("default", "heads=slot memory=on slot_attention=on");
}

/* Wider than a vector register, and not a multiple of one. */
TEST(gradients, of_the_turns_around) {
    check_network("default", "context=3");
    check_network("baseline", "context=2 heads=slot");
}

TEST(gradients, of_wide_layers) {
    check_network("default", "hidden=19");
    check_network("mem-both", "hidden=19 cell=gru");
}

TEST(gradients, name_every_table_row_that_they_touch) {
    Rig rig;
    rig_init(&rig, "default", "input=hashing buckets=512");
    rig_run(&rig, true);
    tape_backward(&rig.tape);
    const Matrix table = parameter_in(&rig.model->parameters, rig.model->weights.words, rig.gradients.values);
    CHECK(rig.gradients.rows.count > 0);
    for (size_t i = 0; i < rig.gradients.rows.count; i++)
        memset(matrix_row(table, rig.gradients.rows.items[i]), 0, (size_t)table.columns * sizeof(float));
    for (int row = 0; row < table.rows; row++)
        CHECK_EQUAL(nn_dot(matrix_row(table, row), matrix_row(table, row), table.columns), 0);
    rig_free(&rig);
}
