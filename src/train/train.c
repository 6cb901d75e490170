/* The course of training. A model learns from the examples, and then in each round a fresh one also learns
 * from the logs, as the last one labels them. Its blend is fitted to labelled rows that it has not seen: dev.
 * Without that, stand-ins go the same way with part of the examples, and are judged on the rest. */
#include "train/train.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "batch/calls.h"
#include "train/panel.h"
#include "train/reasons.h"
#include "train/split.h"
#include "train/usage.h"

/* The paper's models, and those with vectors of the user's own, go without. */
static bool wants_usage(const Settings *settings) {
    return blend_has_parts(settings) && settings->input == INPUT_WORDS && settings->vectors[0] == '\0' &&
           settings->embedding >= USAGE_NARROWEST;
}

static bool read_logs(Course *course, Error *error) {
    const TrainJob *job = course->job;
    if (!pool_sample(job->unlabelled, job->settings.unlabelled_rows, train_random(job, RANDOM_SAMPLE),
                     &course->logs, course->par, error))
        return false;
    if (wants_usage(&job->settings))
        usage_learn(&course->usage, (const Batch *[]){&course->gold, &course->dev, &course->logs}, 3,
                    job->rules, job->settings.embedding, job->settings.vectors_limit);
    if (job->teacher == NULL || job->settings.heads == HEADS_SLOT)
        return true;
    teacher_views_add_rows(&course->views, &course->gold);
    teacher_views_add_rows(&course->views, &course->dev);
    teacher_views_add_rows(&course->views, &course->logs);
    teacher_views_add_names(&course->views, &job->rules->intents);
    return teacher_views_make(&course->views, job->teacher, job->teacher_cache, course->par, error);
}

static void log_round(const Course *course, int round, int rounds) {
    log_info("round %d of %d: learning from %d of the %" PRId64 " unlabelled rows, as %s label them", round,
             rounds, batch_count_chosen(&course->logs, (Range){0, course->logs.rows}),
             course->job->unlabelled->total,
             round == 1 && course->gold.rows == 0 ? "the rules"
             : adviser_advises(&course->adviser)  ? "the teacher, the models and the rules"
                                                  : "the models and the rules");
}

/* Without examples, a teacher has nothing to learn from before the second round. */
static int count_rounds(const Course *course) {
    const TrainJob *job = course->job;
    return job->unlabelled == NULL
               ? 0
               : MAX(job->settings.rounds, course->gold.rows == 0 && job->teacher != NULL ? 2 : 1);
}

/* Models of later rounds are much like those of the first, so the stand-ins stop there. `tried` holds those
 * of round 0 if they are trained already, or is NULL. It is used up. */
static Model *run_course(Course *course, Panel *tried, Error *error) {
    const int folds = course->folds;
    const int rounds = course->rounds = count_rounds(course);
    Panel *whole = panel_create(course, 1);
    Panel *judges = tried != NULL ? tried : folds > 1 ? panel_create(course, folds) : whole;
    bool ok = true;
    for (int round = course->gold.rows == 0 && rounds > 0; ok && round <= rounds; round++) {
        const bool judged = judges == whole || round <= 1;
        if (round > 0)
            log_round(course, round, rounds);
        ok = panel_train(whole, round, round == rounds && (judges == whole || !judged), error) &&
             (judges == whole || !judged || (judges == tried && round == 0) ||
              panel_train(judges, round, false, error));
        if (ok && judged)
            panel_calibrate(judges, whole);
        if (ok && judges != whole)
            panel_apply_calibration(whole);
    }
    if (ok && judges != whole && rounds > 0)
        panel_temper(whole);
    Model *model = ok ? panel_take_model(whole) : NULL;
    if (judges != whole)
        panel_destroy(judges);
    panel_destroy(whole);
    return model;
}

/* NULL on failure. The course's job is `job`. */
static Panel *try_context(TrainJob *job, Course *course, int context, Error *error) {
    const TrainJob usual = *job;
    job->settings.context = context;
    job->checkpoint = NULL;
    Panel *judges = panel_create(course, course->folds);
    const bool ok = panel_train(judges, 0, false, error);
    *job = usual;
    if (!ok)
        panel_destroy(judges);
    return ok ? judges : NULL;
}

/* A few examples and no logs let a model learn chance features of their calls. So the calls must save more
 * mistakes than luck would: the root of those that only one of the two models makes, which are about a
 * quarter. If there was a choice to make, sets `chosen` to the stand-ins that won. */
static bool choose_context(TrainJob *job, Course *course, Panel **chosen, Error *error) {
    if (job->settings.context == 0 || course->folds == 1 || course->logs.rows > 0 ||
        !split_calls_may_mislead(&course->gold))
        return true;
    log_info("trying the examples with their calls and without");
    Panel *in_calls = try_context(job, course, job->settings.context, error);
    Panel *alone = in_calls != NULL ? try_context(job, course, 0, error) : NULL;
    if (alone == NULL) {
        panel_destroy(in_calls);
        return false;
    }
    const double with = panel_count_mistakes(in_calls);
    const double without = panel_count_mistakes(alone);
    const bool calls_help = without - with >= sqrt((with + without) / 4);
    if (!calls_help) {
        log_info(
            "each turn will be read alone, since the turns around it do not clearly help these few examples; "
            "--unlabelled or more examples would bring them in");
        job->settings.context = 0;
    }
    *chosen = calls_help ? in_calls : alone;
    panel_destroy(calls_help ? alone : in_calls);
    return true;
}

static Model *train_turns(TrainJob *job, const Par *par, Error *error) {
    Course course = {.job = job, .par = par};
    if (job->teacher != NULL && (job->unlabelled == NULL || job->settings.heads == HEADS_SLOT))
        log_warning(
            "the teacher is not used: it only helps to give the logs their intents, and the model keeps "
            "nothing of it; %s",
            job->unlabelled == NULL ? "add --unlabelled" : "this model learns no intents");
    split_examples(job, &course.gold, &course.dev);
    course.folds = split_count_folds(job, &course.gold, &course.dev);
    Panel *tried = NULL;
    const bool ready =
        (job->unlabelled == NULL || read_logs(&course, error)) && choose_context(job, &course, &tried, error);
    Model *model = ready ? run_course(&course, tried, error) : NULL;
    calibration_free(&course.calibration);
    adviser_free(&course.adviser);
    teacher_views_free(&course.views);
    word_vectors_free(&course.usage);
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
