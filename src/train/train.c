/* The course of training. Models learn from the examples, and then in each round fresh ones also learn from
 * the logs, as the last ones label them. After each round the blend is fitted to labelled rows that its
 * models have not seen: dev, or else the examples, fold by fold. The last model learns from everything. */
#include "train/train.h"

#include <inttypes.h>

#include "base/log.h"
#include "train/panel.h"
#include "train/reasons.h"
#include "train/split.h"

static bool read_logs(Course *course, Error *error) {
    const TrainJob *job = course->job;
    const Batch *const batches[] = {&course->gold, &course->dev, &course->logs};
    return pool_sample(job->unlabelled, job->settings.unlabelled_rows, train_random(job, RANDOM_SAMPLE),
                       &course->logs, course->par, error) &&
           (job->teacher == NULL || job->settings.heads == HEADS_SLOT ||
            teacher_views_make(&course->views, job->teacher, batches, COUNT_OF(batches), course->par, error));
}

static void log_round(const Course *course, int round, int rounds) {
    log_info("round %d of %d: learning from %d of the %" PRId64 " unlabelled rows, as %s label them", round,
             rounds, course->logs.rows, course->job->unlabelled->total,
             round == 1 && course->gold.rows == 0 ? "the rules"
             : adviser_advises(&course->adviser)  ? "the teacher, the models and the rules"
                                                  : "the models and the rules");
}

static bool train_and_calibrate(Panel *panel, int round, Error *error) {
    if (!panel_train(panel, round, error))
        return false;
    panel_calibrate(panel);
    return true;
}

/* `judges` may be `whole`. Without examples, a teacher has nothing to learn from before the second round. */
static bool learn_from_logs(Course *course, Panel *judges, Panel *whole, Error *error) {
    const bool taught = course->gold.rows > 0;
    const int rounds = MAX(course->job->settings.rounds, !taught && course->job->teacher != NULL ? 2 : 1);
    bool ok = !taught || train_and_calibrate(judges, 0, error);
    for (int round = 1; ok && round < rounds; round++) {
        log_round(course, round, rounds);
        ok = train_and_calibrate(judges, round, error);
    }
    Batch guessed = {0};
    if (ok) {
        log_round(course, rounds, rounds);
        panel_label(judges, &guessed);
        ok = panel_train_on(whole, rounds, &guessed, true, error);
    }
    batch_free(&guessed);
    return ok;
}

static Model *run_course(Course *course, Error *error) {
    const int folds = split_count_folds(course->job, &course->gold, &course->dev);
    Panel *whole = panel_create(course, 1);
    Panel *judges = folds > 1 ? panel_create(course, folds) : whole;
    const bool ok = course->job->unlabelled != NULL
                        ? learn_from_logs(course, judges, whole, error)
                        : panel_train_on(whole, 0, &(Batch){0}, judges == whole, error) &&
                              (judges == whole || train_and_calibrate(judges, 0, error));
    if (ok && judges == whole)
        panel_calibrate(whole);
    Model *model = ok ? panel_take_model(whole) : NULL;
    if (judges != whole) {
        if (ok)
            calibration_apply(&course->calibration, model);
        panel_destroy(judges);
    }
    panel_destroy(whole);
    return model;
}

static Model *train_turns(const TrainJob *job, const Par *par, Error *error) {
    Course course = {.job = job, .par = par};
    if (job->teacher != NULL && (job->unlabelled == NULL || job->settings.heads == HEADS_SLOT))
        log_warning(
            "the teacher is not used: it only helps to give the logs their intents, and the model keeps "
            "nothing of it; %s",
            job->unlabelled == NULL ? "add --unlabelled" : "this model learns no intents");
    split_examples(job, &course.gold, &course.dev);
    Model *model = job->unlabelled == NULL || read_logs(&course, error) ? run_course(&course, error) : NULL;
    calibration_free(&course.calibration);
    adviser_free(&course.adviser);
    teacher_views_free(&course.views);
    batch_free(&course.logs);
    batch_free(&course.dev);
    batch_free(&course.gold);
    return model;
}

/* It has no head, so the rules alone label its turns. */
static Model *model_without_turns(const TrainJob *job) {
    if (job->unlabelled != NULL)
        log_warning(
            "the unlabelled rows are not used: they only help to learn intents and slots, and neither "
            "the examples nor the rules have any");
    Model *model = model_create(&job->settings);
    model->seed = job->seed;
    model_keep_rules(model, &job->rules->files);
    model_declare_weights(model);
    return model;
}

static bool rules_teach(const TrainJob *job) {
    return job->unlabelled != NULL && dict_count(&job->rules->intents) + dict_count(&job->rules->slots) > 0;
}

Model *train_model(const TrainJob *job, const Par *par, Error *error) {
    Reasons reasons = {0};
    Batch train = {0};
    Batch dev = {0};
    TrainJob turns = *job;
    turns.train = &train;
    turns.dev = &dev;
    examples_with_turn_labels(&train, job->train);
    examples_with_turn_labels(&dev, job->dev);
    Model *model = NULL;
    if (reasons_train(&reasons, job, error))
        model = train.rows == 0 && !rules_teach(job) && dict_count(&reasons.names) > 0
                    ? model_without_turns(job)
                    : train_turns(&turns, par, error);
    if (model != NULL)
        model->reasons = reasons;
    else
        reasons_free(&reasons);
    batch_free(&train);
    batch_free(&dev);
    return model;
}
