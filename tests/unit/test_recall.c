/* The key-value memory, on keys in the plane. */
#include <math.h>

#include "label/engine.h"
#include "nn/recall.h"
#include "rig.h"
#include "test.h"

enum { CLASSES = 3 };

typedef struct {
    Tape tape;
    Memory memory;
} Plane;

static void plane_init(Plane *plane, int places) {
    *plane = (Plane){0};
    tape_start(&plane->tape, NULL, NULL, (Random){0});
    plane->memory = (Memory){tape_matrix(&plane->tape, places, 2), tape_matrix(&plane->tape, 1, places),
                             tape_matrix(&plane->tape, 1, places)};
}

static void write_at(Plane *plane, float angle, int nearest, int label) {
    nn_memorise(plane->memory, (float[]){cosf(angle), sinf(angle)}, nearest, label);
}

typedef struct {
    const float *logits;
    int nearest;
    double loss;
} Answer;

/* The query has length 3, the logits start at 1, and the weight is 2. */
static Answer ask_at(Plane *plane, float angle, int label) {
    const Tensor x = {.value = matrix_of((float[]){3 * cosf(angle), 3 * sinf(angle)}, 1, 2)};
    const Tensor logits = {.value = matrix_of((float[]){1, 1, 1}, 1, CLASSES)};
    const Tensor weight = {.value = matrix_of((float[]){2}, 1, 1)};
    Recall recall;
    plane->tape.loss = 0;
    const Tensor y = nn_recall(&plane->tape, logits, x, plane->memory, weight, &label, &recall);
    return (Answer){y.value.data, recall.nearest[0], plane->tape.loss};
}

static void check_place(const Plane *plane, int place, double angle, int label) {
    CHECK_NEAR(matrix_row(plane->memory.keys, place)[0], cos(angle), 1e-6);
    CHECK_NEAR(matrix_row(plane->memory.keys, place)[1], sin(angle), 1e-6);
    CHECK_EQUAL(plane->memory.labels.data[place], 1 + label);
}

TEST(recall, each_label_gains_its_best_similarity) {
    Plane plane;
    plane_init(&plane, 5);
    const Answer empty = ask_at(&plane, 0, 0);
    CHECK(empty.nearest == NONE && empty.loss == 0 && empty.logits[0] == 1);
    write_at(&plane, 1, NONE, 0);
    write_at(&plane, 0.5F, NONE, 0);
    write_at(&plane, 3, NONE, 1);
    const Answer answer = ask_at(&plane, 0, NONE);
    CHECK_EQUAL(answer.nearest, 1);
    CHECK_NEAR(answer.logits[0], 1 + 2 * cos(0.5), 1e-5);
    CHECK_NEAR(answer.logits[1], 1 + 2 * cos(3), 1e-5);
    CHECK_EQUAL(answer.logits[2], 1);
    CHECK_EQUAL(answer.loss, 0);
    CHECK_EQUAL(ask_at(&plane, 0, 0).loss, 0);
    CHECK_NEAR(ask_at(&plane, 0, 1).loss, cos(0.5) - cos(3) + 0.1, 1e-5);
    CHECK_EQUAL(ask_at(&plane, 0, 2).loss, 0);
    tape_free(&plane.tape);
}

TEST(recall, a_wrong_key_beyond_the_neighbours_costs_nothing) {
    Plane plane;
    plane_init(&plane, MEMORY_NEIGHBOURS + 1);
    write_at(&plane, 0.2F, NONE, 1);
    for (int i = 1; i < MEMORY_NEIGHBOURS; i++)
        write_at(&plane, 0.1F, NONE, 0);
    CHECK_NEAR(ask_at(&plane, 0, 0).loss, cos(0.2) - cos(0.1) + 0.1, 1e-5);
    write_at(&plane, 0.1F, NONE, 0);
    CHECK_EQUAL(ask_at(&plane, 0, 0).loss, 0);
    tape_free(&plane.tape);
}

TEST(recall, a_right_key_moves_and_otherwise_the_oldest_goes) {
    Plane plane;
    plane_init(&plane, 3);
    for (int i = 0; i < 3; i++)
        write_at(&plane, (float)i, NONE, i);
    write_at(&plane, 0.5F, 0, 0);
    write_at(&plane, 2.5F, 2, 0);
    check_place(&plane, 0, 0.25, 0);
    check_place(&plane, 1, 2.5, 0);
    check_place(&plane, 2, 2, 2);
    CHECK(nn_memory_is_valid(plane.memory, CLASSES) && !nn_memory_is_valid(plane.memory, CLASSES - 1));
    tape_free(&plane.tape);
}

TEST(recall, the_packed_engine_leaves_it_to_the_tape) {
    for (int on = 0; on < 2; on++) {
        Rig rig;
        rig_init(&rig, on ? "mem" : "baseline", "");
        CHECK(engine_covers(rig.model) == !on);
        rig_free(&rig);
    }
}
