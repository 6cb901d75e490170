#include "rig.h"

#include <math.h>

#include "base/log.h"
#include "read/dataset.h"

/* Every later check would be meaningless. */
static void insist(bool ok, const Error *error) {
    if (!ok) {
        log_error(error);
        abort();
    }
}

Settings rig_settings(const char *preset, const char *changes) {
    Settings settings = settings_default();
    Error error = {0};
    char *all = str_format("hidden=3 embedding=4 tag_embedding=2 buckets=8 memory_keys=24 %s", changes);
    insist(settings_apply_preset(&settings, preset, &error), &error);
    for (Str rest = str_from(all), word; str_next_word(&rest, &word);)
        insist(settings_assign(&settings, word, &error), &error);
    free(all);
    return settings;
}

static void draw_weights(Parameters *parameters) {
    for (size_t id = 0; id < parameters->list.count; id++) {
        Parameter *parameter = &parameters->list.items[id];
        if (parameter->kind == PARAMETER_TABLE)
            parameter->spread = 1;
        else if (parameter->kind == PARAMETER_DENSE)
            parameter->spread = fminf(0.9F, 2 / sqrtf((float)parameter->rows));
    }
    parameters_randomise(parameters, (Random){5});
}

/* Context knows only the words that two calls have, so the corpus comes twice. */
static void prepare(Rig *rig, const char *preset, const char *changes, bool in_call) {
    Error error = {0};
    Str corpus = STR("tests/oracle/corpus");
    *rig = (Rig){.rules = ruleset_load("tests/oracle/corpus.rules", &error)};
    insist(rig->rules != NULL, &error);
    insist(dataset_load(&rig->dataset, &(StrVector){&corpus, 1, 1}, &(ReadOptions){0}, &error), &error);
    if (in_call)
        insist(dataset_load(&rig->dataset, &(StrVector){&corpus, 1, 1}, &(ReadOptions){0}, &error), &error);
    for (int row = 0; in_call && row < rig->dataset.rows; row++) {
        batch_set_integer(&rig->dataset, COLUMN_CALL_KEY, row, 1 + row / RIG_SENTENCES);
        batch_set_integer(&rig->dataset, COLUMN_TURN, row, row % RIG_SENTENCES);
    }
    const TrainJob job = {
        .settings = rig_settings(preset, changes), .train = &rig->dataset, .rules = rig->rules};
    insist(lesson_prepare(&rig->lesson, &job, job.train, &error), &error);
    rig->model = rig->lesson.model;
    for (int s = 0; s < RIG_SENTENCES; s++) {
        const Item *item = &rig->lesson.items.items[s];
        rig->samples[s] = (Sample){.features = &item->features, .intent = item->intent, .tags = item->tags};
    }
    draw_weights(&rig->model->parameters);
    gradients_init(&rig->gradients, &rig->model->parameters);
}

void rig_init(Rig *rig, const char *preset, const char *changes) {
    prepare(rig, preset, changes, false);
}

void rig_init_in_call(Rig *rig, const char *preset, const char *changes) {
    prepare(rig, preset, changes, true);
}

void rig_free(Rig *rig) {
    tape_free(&rig->tape);
    gradients_free(&rig->gradients);
    lesson_free(&rig->lesson);
    ruleset_destroy(rig->rules);
    batch_free(&rig->dataset);
}

Logits rig_run(Rig *rig, bool training) {
    tape_start(&rig->tape, &rig->model->parameters, training ? &rig->gradients : NULL, (Random){9});
    return network_run(&rig->tape, rig->model, rig->samples, RIG_SENTENCES, 2);
}
