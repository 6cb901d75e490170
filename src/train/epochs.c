#include "train/epochs.h"

#include <inttypes.h>
#include <math.h>

#include "base/cadence.h"
#include "base/stop.h"
#include "batch/copy.h"
#include "metrics/metrics.h"
#include "train/calibrate.h"
#include "train/checkpoint.h"
#include "train/guess.h"
#include "train/linear.h"
#include "train/reliability.h"
#include "train/split.h"
#include "train/step.h"

enum { DEFAULT_EPOCHS = 12, EPOCH_LINES = 20 };

typedef struct {
    const TrainJob *job;
    const Par *par;
    Batch dev; /* this rank's share */
    Lesson lesson;
    Stepper stepper;
    IntVector order; /* one epoch's items, with repeats */
    int epochs, epoch_steps;
    Standing standing;
    FloatVector spare;
    Checkpoint checkpoint;
    Cadence saving;
    Progress progress;
} Trainer;

/* Guessed examples are many, so each epoch takes every other one. */
static void list_items(Trainer *trainer, int epoch) {
    trainer->order.count = 0;
    for (int i = 0; (size_t)i < trainer->lesson.items.count; i++) {
        const Item *item = &trainer->lesson.items.items[i];
        for (int r = 0; r < item->repeats; r++)
            if (!item->guessed || trainer->lesson.items.count < LARGE_TRAINING_SET ||
                (i + r + epoch) % 2 == 0)
                VECTOR_PUSH(trainer->order, i);
    }
}

static void plan_epochs(Trainer *trainer) {
    const Settings *settings = &trainer->job->settings;
    const Model *model = trainer->lesson.model;
    list_items(trainer, 0);
    trainer->epoch_steps = DIVIDE_UP((int)trainer->order.count, settings->batch);
    trainer->epochs = settings->epochs > 0
                          ? settings->epochs
                          : MAX(DEFAULT_EPOCHS, DIVIDE_UP(settings->steps, MAX(trainer->epoch_steps, 1)));
    if (trainer->job->brief)
        trainer->epochs = DIVIDE_UP(trainer->epochs, trainer->job->guessed > 0 ? 3 : 2);
    trainer->progress = progress_start("training", "steps", (int64_t)trainer->epochs * trainer->epoch_steps);

    const int ranks = par_size(trainer->par);
    log_info("training on %" PRId64
             " example%s (%d for dev) with %d intents, %d slot labels and %zu rules: %d epochs on %d rank%s",
             model->examples, plural(model->examples), trainer->job->dev->rows, dict_count(&model->intents),
             dict_count(&model->slots), trainer->job->rules->rules.count, trainer->epochs, ranks,
             plural(ranks));
    if (ranks > DIVIDE_UP(settings->batch, GRAIN))
        log_warning("a batch of %d keeps only %d of the %d ranks busy; --set batch=%d would use them all",
                    settings->batch, DIVIDE_UP(settings->batch, GRAIN), ranks, ranks * GRAIN);
}

static double learning_rate(const Trainer *trainer) {
    const Settings *settings = &trainer->job->settings;
    const double step = (double)trainer->stepper.optimiser.steps;
    const double total = (double)trainer->progress.total;
    const double warmup = MIN(settings->warmup, total / 4);
    return settings->learning_rate * MIN(1, (step + 1) / (warmup + 1)) *
           (settings->schedule == SCHEDULE_LINEAR ? 1 - step / total : 1);
}

static bool fail_diverged(const Trainer *trainer, Error *error) {
    const Settings *settings = &trainer->job->settings;
    if (trainer->job->diverged != NULL)
        *trainer->job->diverged = true;
    return FAIL(error,
                "training diverged at step %" PRId64
                ": the loss or the weights blew up, and no model was written. Lower the learning rate, for "
                "example with --set learning_rate=%g%s",
                trainer->stepper.optimiser.steps, MIN(settings->learning_rate / 10, 0.01),
                settings->clip > 0 ? "" : ", or clip gradients with --set clip=5");
}

static bool weights_are_sound(const Parameters *parameters) {
    bool sound = true;
    for (size_t i = 0; i < parameters->dense_count; i++)
        sound &= fabsf(parameters->values[i]) < 1000;
    return sound;
}

static void resume(Trainer *trainer) {
    Model *model = trainer->lesson.model;
    if (trainer->job->checkpoint == NULL)
        return;
    trainer->checkpoint = (Checkpoint){trainer->job->checkpoint, checkpoint_fingerprint(trainer->job, model),
                                       model, &trainer->stepper.optimiser, &trainer->standing};
    checkpoint_restore(&trainer->checkpoint, trainer->par);
    trainer->saving = cadence_start();
}

/* Before a step: saves a checkpoint if rank 0 finds it time, or if any rank must stop. */
static bool save_or_stop(Trainer *trainer, Error *error) {
    const bool running = stop_check(error);
    const bool can_save = trainer->job->checkpoint != NULL;
    int64_t votes = !running || (can_save && par_rank(trainer->par) == 0 && cadence_is_due(trainer->saving));
    par_sum(trainer->par, &votes, 1);
    if (votes == 0)
        return true;
    const double began = clock_seconds();
    if (can_save && !checkpoint_save(&trainer->checkpoint, trainer->par, error))
        return false;
    trainer->saving = cadence_after(began);
    return par_agree(trainer->par, running, error);
}

/* Runs what is left of the epoch. Batches are of equal size, to within one example. */
static bool run_epoch(Trainer *trainer, int number, Epoch *epoch, Error *error) {
    Random random = random_fork(train_random(trainer->job, RANDOM_ORDER), (uint64_t)number);
    list_items(trainer, number);
    const int64_t count = (int64_t)trainer->order.count;
    random_shuffle(&random, trainer->order.items, (int)count);
    const int done = (int)(trainer->stepper.optimiser.steps - (int64_t)(number - 1) * trainer->epoch_steps);
    if (done == 0)
        *epoch = (Epoch){.dev_accuracy = NAN, .dev_f1 = NAN};
    for (int step = done; step < trainer->epoch_steps; step++) {
        if (!save_or_stop(trainer, error))
            return false;
        const int64_t first = count * step / trainer->epoch_steps;
        const int size = (int)(count * (step + 1) / trainer->epoch_steps - first);
        const StepResult result =
            stepper_run(&trainer->stepper, trainer->order.items + first, size, learning_rate(trainer));
        if (result.diverged)
            return fail_diverged(trainer, error);
        epoch->loss += result.loss / trainer->epoch_steps;
        epoch->gradient_norm += result.norm / trainer->epoch_steps;
        progress_update(&trainer->progress, trainer->stepper.optimiser.steps);
    }
    return weights_are_sound(&trainer->lesson.model->parameters) || fail_diverged(trainer, error);
}

/* Each rank scores a share. Returns the sum of the scores that the model has a head for. */
static double score_dev(Trainer *trainer, Epoch *epoch) {
    const Model *model = trainer->lesson.model;
    Metrics metrics = {0};
    label_batch(&trainer->dev, &(LabelOptions){.model = model, .rules = trainer->job->rules});
    metrics_add_batch(&metrics, &trainer->dev);
    int64_t sums[] = {metrics.intents.total.gold, metrics.intents.total.correct, metrics.slots.total.gold,
                      metrics.slots.total.predicted, metrics.slots.total.correct};
    metrics_free(&metrics);
    par_sum(trainer->par, sums, COUNT_OF(sums));
    double score = 0;
    if (dict_count(&model->intents) > 0 && sums[0] > 0)
        score += epoch->dev_accuracy = tally_accuracy((Tally){.gold = sums[0], .correct = sums[1]});
    if (dict_count(&model->slots) > 0 && sums[2] > 0)
        score += epoch->dev_f1 = tally_f1((Tally){sums[2], sums[3], sums[4]});
    return score;
}

/* Among equals, the later epoch wins. */
static void keep_if_best(Trainer *trainer, int number, Epoch *epoch) {
    Model *model = trainer->lesson.model;
    if (trainer->job->dev->rows == 0) {
        model->best_epoch = number;
        return;
    }
    trainer->spare.count = 0;
    VECTOR_APPEND(trainer->spare, model->parameters.values, model->parameters.dense_count);
    lesson_trust_untaught_labels(&trainer->lesson);
    const double score = score_dev(trainer, epoch);
    memory_copy(model->parameters.values, trainer->spare.items, trainer->spare.count * sizeof(float));
    if (score > trainer->standing.best_score || model->best_epoch == 0)
        trainer->standing.improved = number;
    if (score >= trainer->standing.best_score) {
        trainer->standing.best_score = score;
        model->best_epoch = number;
        trainer->standing.best.count = 0;
        VECTOR_APPEND(trainer->standing.best, model->parameters.values, model->parameters.count);
    }
}

static void log_epoch(const Trainer *trainer, int number, const Epoch *epoch) {
    if (number % DIVIDE_UP(trainer->epochs, EPOCH_LINES) != 0 && number != trainer->epochs)
        return;
    Buffer line = {0};
    buffer_printf(&line, "epoch %d of %d: loss %.4f", number, trainer->epochs, epoch->loss);
    if (!isnan(epoch->dev_accuracy))
        buffer_printf(&line, ", dev intent accuracy %.2f", epoch->dev_accuracy);
    if (!isnan(epoch->dev_f1))
        buffer_printf(&line, ", dev slot F1 %.2f", epoch->dev_f1);
    log_info("%s", buffer_terminated(&line));
    VECTOR_FREE(line);
}

static bool run_epochs(Trainer *trainer, Error *error) {
    Model *model = trainer->lesson.model;
    const int patience = trainer->job->dev->rows > 0 ? trainer->job->settings.patience : 0;
    plan_epochs(trainer);
    resume(trainer);
    for (int number = (int)model->history.count + 1; number <= trainer->epochs; number++) {
        if (patience > 0 && number - 1 - trainer->standing.improved >= patience) {
            log_info("stopping early: dev has not improved for %d epoch%s", patience, plural(patience));
            break;
        }
        Epoch *epoch = &trainer->standing.epoch;
        if (!run_epoch(trainer, number, epoch, error))
            return false;
        keep_if_best(trainer, number, epoch);
        VECTOR_PUSH(model->history, *epoch);
        log_epoch(trainer, number, epoch);
    }
    return true;
}

/* All but the network, which is then scored on dev as it will be used. */
static void prepare_judges(Trainer *trainer) {
    const TrainJob *job = trainer->job;
    Model *model = trainer->lesson.model;
    Batch gold = {0};
    batch_append(&gold, job->train, (Range){0, job->train->rows - job->guessed});
    linear_train(&trainer->lesson, train_random(job, RANDOM_NGRAMS), job->brief, trainer->par);
    calibrate_start(model, &trainer->lesson.intent_counts);
    if (job->settings.rule_bonus > 0)
        reliability_estimate(&model->trust, job->rules, &gold,
                             job->default_underrated ? MAX(dict_count(&model->intents) - 1, 1) : 1);
    batch_free(&gold);
}

Model *epochs_run(const TrainJob *job, bool last, const Par *par, Error *error) {
    Trainer trainer = {.job = job, .par = par};
    batch_append(&trainer.dev, job->dev, guess_share(job->dev, par));
    Model *model = NULL;
    if (par_agree(par, lesson_prepare(&trainer.lesson, job, job->train, error), error)) {
        prepare_judges(&trainer);
        stepper_init(&trainer.stepper, job, &trainer.lesson, par);
        if (run_epochs(&trainer, error) &&
            (last || job->checkpoint == NULL || checkpoint_save(&trainer.checkpoint, par, error))) {
            model = trainer.lesson.model;
            memory_copy(model->parameters.values, trainer.standing.best.items,
                        trainer.standing.best.count * sizeof(float));
            lesson_trust_untaught_labels(&trainer.lesson);
            trainer.lesson.model = NULL;
        }
        stepper_free(&trainer.stepper);
    }
    lesson_free(&trainer.lesson);
    batch_free(&trainer.dev);
    VECTOR_FREE(trainer.order);
    VECTOR_FREE(trainer.standing.best);
    VECTOR_FREE(trainer.spare);
    return model;
}
