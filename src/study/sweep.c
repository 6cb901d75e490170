#include "study/sweep.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "base/version.h"
#include "batch/copy.h"
#include "label/labeller.h"
#include "metrics/metrics.h"
#include "study/ledger.h"
#include "study/tables.h"
#include "train/train.h"

typedef struct {
    const SweepJob *job;
    Sweep *sweep;
    Ledger ledger;
    uint64_t *keys; /* by cell */
    WordVectors vectors;
    TeacherCache encoded;
    bool has_trained; /* and has shown the trainer's warnings, which every cell would repeat */
} Runner;

static uint64_t hash_number(int64_t number, uint64_t hash) {
    return str_hash((Str){(const char *)&number, sizeof number}, hash);
}

static Str describe_corpus(const Batch *examples, Arena *arena) {
    const uint64_t hash = batch_hash_gold(examples, 0);
    return examples->rows == 0 ? STR("")
                               : arena_printf(arena, "%d example%s, checksum %016" PRIx64, examples->rows,
                                              plural(examples->rows), hash);
}

static uint64_t hash_extras(const SweepJob *job) {
    uint64_t hash = job->unlabelled != NULL ? job->unlabelled->checksum : 0;
    if (job->teacher != NULL)
        hash = hash_number((int64_t)encoder_checksum(job->teacher), hash);
    if (job->test_rules != NULL)
        hash = hash_number((int64_t)ruleset_hash(job->test_rules), hash);
    return hash;
}

static void make_keys(Runner *runner) {
    const SweepJob *job = runner->job;
    const uint64_t extras = hash_extras(job);
    Sweep *sweep = runner->sweep;
    sweep->train = describe_corpus(job->train, &sweep->arena);
    sweep->dev = describe_corpus(job->dev, &sweep->arena);
    sweep->test = describe_corpus(job->test, &sweep->arena);
    const uint64_t common = str_hash(
        sweep->train, str_hash(sweep->dev, str_hash(sweep->test, str_hash(STR(RETAG_VERSION), extras))));
    for (size_t i = 0; i < sweep->cells.count; i++) {
        const SweepCell *cell = &sweep->cells.items[i];
        const Recipe *recipe = &job->grid->recipes.items[i];
        const uint64_t key = hash_number((int64_t)ruleset_hash(recipe->rules), common);
        runner->keys[i] = hash_number(cell->seed, hash_number(cell->shots, str_hash(cell->settings, key)));
    }
}

/* A model's score counts only for a head that it has: the rest would be its rules' score. */
static void score(SweepOutcome *outcome, const Model *model, const Recipe *recipe, const SweepJob *job) {
    const RuleSet *rules = model != NULL && job->test_rules != NULL ? job->test_rules : recipe->rules;
    Batch examples = {0};
    Metrics metrics = {0};
    batch_append_all(&examples, job->test);
    if (recipe->settings.joined == JOINED_FIRST)
        batch_keep_first_intent(&examples);
    label_batch(&examples, &(LabelOptions){.model = model, .rules = rules, .precision = PRECISION_FP32});
    metrics_add_batch(&metrics, &examples);
    const Scores scores = metrics_scores(&metrics);
    if (metrics.intents.total.gold > 0 && (model == NULL || dict_count(&model->intents) > 0)) {
        outcome->scores[SCORE_INTENT_ACCURACY] = scores.accuracy;
        outcome->scores[SCORE_INTENT_MACRO_F1] = scores.intent_macro_f1;
    }
    if (metrics.slots.total.gold > 0 && (model == NULL || dict_count(&model->slots) > 0)) {
        outcome->scores[SCORE_SLOT_F1] = scores.f1;
        outcome->scores[SCORE_SLOT_MACRO_F1] = scores.slot_macro_f1;
    }
    metrics_free(&metrics);
    batch_free(&examples);
}

static Model *train_quietly(Runner *runner, SweepCell *cell, const Recipe *recipe, Error *error) {
    bool diverged = false;
    const TrainJob job = {.settings = recipe->settings,
                          .train = runner->job->train,
                          .dev = runner->job->dev,
                          .unlabelled = runner->job->unlabelled,
                          .teacher = runner->job->teacher,
                          .rules = recipe->rules,
                          .shots = (int)cell->shots,
                          .seed = cell->seed,
                          .vector_cache = &runner->vectors,
                          .teacher_cache = &runner->encoded,
                          .diverged = &diverged};
    const LogLevel level = log_set_level(LOG_SILENT);
    log_set_level(runner->has_trained ? LOG_SILENT : MIN(level, LOG_WARNINGS));
    Model *model = train_model(&job, NULL, error);
    log_set_level(level);
    runner->has_trained = true;
    cell->outcome.diverged = diverged;
    return model;
}

static bool find_outcome(Runner *runner, SweepCell *cell, const Recipe *recipe, Error *error) {
    cell->outcome = (SweepOutcome){0};
    for (int i = 0; i < SCORE_COUNT; i++)
        cell->outcome.scores[i] = NAN;
    Model *model = sweep_cell_is_model(cell) ? train_quietly(runner, cell, recipe, error) : NULL;
    if (sweep_cell_is_model(cell) && model == NULL)
        return cell->outcome.diverged != 0;
    cell->outcome.examples = model != NULL ? model->examples : 0;
    score(&cell->outcome, model, recipe, runner->job);
    model_destroy(model);
    return true;
}

static bool run_cell(Runner *runner, size_t index, Error *error) {
    const double started = clock_seconds();
    SweepCell *cell = &runner->sweep->cells.items[index];
    const bool ok = find_outcome(runner, cell, &runner->job->grid->recipes.items[index], error) &&
                    ledger_add(&runner->ledger, runner->keys[index], &cell->outcome, error);
    Buffer line = {0};
    sweep_describe_cell(&line, cell);
    if (ok) {
        sweep_describe_outcome(&line, &cell->outcome);
        log_info("cell %zu of %zu: %s (%.1f s)", index + 1, runner->sweep->cells.count,
                 buffer_terminated(&line), clock_seconds() - started);
    } else {
        error_prefix(error, "%s: ", buffer_terminated(&line));
    }
    VECTOR_FREE(line);
    return ok;
}

static bool run_share(Runner *runner, Error *error) {
    const SweepTask task = runner->job->task;
    for (size_t i = (size_t)task.index; i < runner->sweep->cells.count; i += (size_t)task.count) {
        SweepOutcome earlier;
        bool won = false;
        if (!ledger_find(&runner->ledger, runner->keys[i], &earlier) &&
            (!ledger_claim(&runner->ledger, runner->keys[i], &won, error) ||
             (won && !run_cell(runner, i, error))))
            return false;
    }
    return true;
}

/* Returns the number of cells that are not there, counting from `task.index` in steps of `task.count`. */
static int64_t collect(const Runner *runner, SweepTask task) {
    int64_t missing = 0;
    for (size_t i = (size_t)task.index; i < runner->sweep->cells.count; i += (size_t)task.count)
        missing += !ledger_find(&runner->ledger, runner->keys[i], &runner->sweep->cells.items[i].outcome);
    return missing;
}

static void log_start(const Runner *runner, const Par *par) {
    const SweepTask task = runner->job->task;
    log_info("sweeping %zu cell%s: %" PRId64 " left for task %" PRId64 " of %" PRId64 ", on %d rank%s",
             runner->sweep->cells.count, plural((int64_t)runner->sweep->cells.count), collect(runner, task),
             task.index + 1, task.count, par_size(par), plural(par_size(par)));
}

static bool finish(const Runner *runner, bool ran, int64_t *missing, Error *error) {
    for (size_t i = 0; i < runner->sweep->cells.count; i++)
        ledger_release(&runner->ledger, runner->keys[i]);
    *missing = collect(runner, (SweepTask){0, 1});
    if (ran && *missing > 0 && collect(runner, runner->job->task) > 0)
        return FAIL(error,
                    "cells that were run are not in %s; keep that folder, the data and the rules on a file "
                    "system that all ranks share, and run the command again",
                    runner->job->folder);
    return ran;
}

bool sweep_run(const SweepJob *job, const Par *par, int64_t *missing, Error *error) {
    const bool leader = par_rank(par) == 0;
    Runner runner = {.job = job, .sweep = &job->grid->sweep};
    runner.keys = NEW_ARRAY(uint64_t, runner.sweep->cells.count);
    make_keys(&runner);
    bool ok = ledger_open(&runner.ledger, job->folder, par, error);
    if (ok) {
        if (leader)
            log_start(&runner, par);
        ok = run_share(&runner, error);
        par_rest(par);
        ok = par_agree(par, ok, error);
        ok = par_agree(par, leader ? finish(&runner, ok, missing, error) : ok, error);
    }
    word_vectors_free(&runner.vectors);
    teacher_cache_free(&runner.encoded);
    free(runner.keys);
    return ok;
}
