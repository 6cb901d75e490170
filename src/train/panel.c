#include "train/panel.h"

#include "base/log.h"
#include "batch/copy.h"
#include "metrics/metrics.h"
#include "train/epochs.h"
#include "train/guess.h"
#include "train/split.h"

#include <math.h>

typedef struct {
    Batch gold, logs;         /* what it learns from */
    Batch own_gold, own_logs; /* what it speaks for */
    IntVector own_rows;       /* by row of own_gold: its place in the course's gold */
    Model *model;             /* NULL before it has one, and on the ranks that leave it to another */
    Adviser adviser;          /* from its gold, in a panel of several */
} Panellist;

struct Panel {
    Course *course;
    int count;
    Panellist *members;
};

static void deal(Panel *panel, int fold, const int *fold_of_row) {
    const Course *course = panel->course;
    Panellist *member = &panel->members[fold];
    for (int row = 0; row < course->gold.rows; row++) {
        batch_append_row(fold_of_row[row] == fold ? &member->own_gold : &member->gold, &course->gold, row);
        if (fold_of_row[row] == fold)
            VECTOR_PUSH(member->own_rows, row);
    }
    int number = 0;
    BATCH_EACH_CALL(call, &course->logs) {
        const int turn = (number++ + fold) % panel->count;
        if (turn < 2)
            batch_append(turn == 0 ? &member->logs : &member->own_logs, &course->logs, call);
    }
}

/* With stand-ins, a few calls are kept from the model, to be tempered on. */
static void spare_logs(Panellist *member, const Course *course) {
    enum { SHORTEST_STRIDE = 12, ENOUGH_ROWS = 1000 };
    const int stride = MAX(SHORTEST_STRIDE, course->logs.rows / ENOUGH_ROWS);
    int number = 0;
    BATCH_EACH_CALL(call, &course->logs) {
        const bool spared = course->folds > 1 && ++number % stride == 0;
        if (!spared)
            batch_append(&member->logs, &course->logs, call);
        if (spared || course->folds == 1)
            batch_append(&member->own_logs, &course->logs, call);
    }
}

Panel *panel_create(Course *course, int members) {
    Panel *panel = NEW(Panel);
    *panel = (Panel){course, members, NEW_ARRAY(Panellist, members)};
    if (members == 1) {
        batch_append_all(&panel->members->gold, &course->gold);
        batch_append_all(&panel->members->own_gold, &course->dev);
        spare_logs(panel->members, course);
        return panel;
    }
    int *fold_of_row = split_into_folds(course->job, &course->gold, members);
    for (int fold = 0; fold < members; fold++)
        deal(panel, fold, fold_of_row);
    free(fold_of_row);
    return panel;
}

void panel_destroy(Panel *panel) {
    if (panel == NULL)
        return;
    for (Panellist *member = panel->members; member < panel->members + panel->count; member++) {
        batch_free(&member->gold);
        batch_free(&member->logs);
        batch_free(&member->own_gold);
        batch_free(&member->own_logs);
        VECTOR_FREE(member->own_rows);
        model_destroy(member->model);
        adviser_free(&member->adviser);
    }
    free(panel->members);
    free(panel);
}

static bool is_mine(const Panel *panel, int fold) {
    return panel->count == 1 || fold % par_size(panel->course->par) == par_rank(panel->course->par);
}

/* The rows of a member's batch that this rank labels. */
static Range share_of(const Panel *panel, int fold, const Batch *batch) {
    return panel->count == 1 ? guess_share(batch, panel->course->par)
                             : (Range){0, is_mine(panel, fold) ? batch->rows : 0};
}

/* Replaces each member's bytes by those that all ranks wrote for it. */
static void exchange(const Panel *panel, Buffer *bytes) {
    for (int fold = 0; fold < panel->count; fold++) {
        Buffer all = {0};
        par_gather(panel->course->par, buffer_str(&bytes[fold]), &all);
        VECTOR_FREE(bytes[fold]);
        bytes[fold] = all;
    }
}

static void label_logs(const Panel *panel, int fold, Batch *guessed) {
    const Course *course = panel->course;
    const Panellist *member = &panel->members[fold];
    const Adviser *adviser = panel->count == 1 ? &course->adviser : &member->adviser;
    if (member->model != NULL && adviser_advises(adviser))
        member->model->blend = course->calibration.advised;
    const LabelOptions options = {.model = member->model, .rules = course->job->rules};
    Buffer bytes = {0};
    guess_write(&bytes, &(Guesser){&options, adviser, course->calibration.advice}, &member->logs,
                share_of(panel, fold, &member->logs));
    if (panel->count == 1)
        exchange(panel, &bytes);
    guess_read(guessed, &member->logs, buffer_str(&bytes));
    VECTOR_FREE(bytes);
}

static char *checkpoint_path(const Panel *panel, int round, int fold) {
    const char *path = panel->course->job->checkpoint;
    return path == NULL       ? NULL
           : panel->count > 1 ? str_format("%s.%d.%d", path, round, fold)
           : round > 0        ? str_format("%s.%d", path, round)
                              : str_copy(str_from(path));
}

static bool train_member(Panel *panel, int fold, int round, const Batch *guessed, bool last, Error *error) {
    const Course *course = panel->course;
    Panellist *member = &panel->members[fold];
    const bool alone = panel->count == 1;
    const Batch none = {0};
    Batch train = {0};
    batch_append_all(&train, &member->gold);
    batch_append_all(&train, guessed);
    char *checkpoint = checkpoint_path(panel, round, fold);
    TrainJob job = *course->job;
    job.train = &train;
    job.guessed = guessed->rows;
    job.dev = alone ? &course->dev : &none;
    job.labels = alone ? NULL : &course->gold;
    job.brief = !alone || (round > 0 && round < course->rounds);
    job.usage = course->usage.width > 0 ? &course->usage : NULL;
    job.scouts = job.usage != NULL && (round == 0 || (alone && round < course->rounds));
    /* Logs correct the balance of intents, but a rule's record comes from the examples alone. */
    job.default_underrated =
        (alone || course->logs.rows > 0) && split_default_is_underrated(course->job, &course->gold);
    job.checkpoint = checkpoint;
    model_destroy(member->model);
    member->model = epochs_run(&job, last, alone ? course->par : NULL, error);
    free(checkpoint);
    batch_free(&train);
    return member->model != NULL;
}

static bool train_whole(Panel *panel, int round, bool last, Error *error) {
    Course *course = panel->course;
    Batch guessed = {0};
    if (round > 0)
        label_logs(panel, 0, &guessed);
    const bool ok =
        (course->gold.rows + guessed.rows > 0 || round == 0 ||
         FAIL(error, "the rules give no unlabelled row a label; check them with `retag rules test`, or "
                     "add --train")) &&
        train_member(panel, 0, round, &guessed, last, error);
    /* Where no example has an intent, the teacher learns from the first guesses. */
    if (ok && round < course->rounds && !adviser_advises(&course->adviser))
        adviser_fit(&course->adviser, &course->views, round == 0 ? &course->gold : &guessed,
                    &panel->members->model->intents);
    batch_free(&guessed);
    return ok;
}

static bool train_fold(Panel *panel, int fold, int round, Error *error) {
    Panellist *member = &panel->members[fold];
    Batch guessed = {0};
    if (round > 0)
        label_logs(panel, fold, &guessed);
    log_info("fold %d of %d: a brief model, to be judged on the examples that it has not seen", fold + 1,
             panel->count);
    const LogLevel level = log_set_level(LOG_SILENT);
    const bool ok = train_member(panel, fold, round, &guessed, false, error);
    log_set_level(level);
    if (ok && round == 0)
        adviser_fit(&member->adviser, &panel->course->views, &member->gold, &member->model->intents);
    batch_free(&guessed);
    return ok;
}

bool panel_train(Panel *panel, int round, bool last, Error *error) {
    if (panel->count == 1)
        return train_whole(panel, round, last, error);
    bool ok = true;
    for (int fold = 0; ok && fold < panel->count; fold++)
        ok = !is_mine(panel, fold) || train_fold(panel, fold, round, error);
    par_rest(panel->course->par);
    return par_agree(panel->course->par, ok, error);
}

static void write_cases(Buffer *bytes, const Panel *panel, int fold) {
    const Course *course = panel->course;
    const Panellist *member = &panel->members[fold];
    const Model *model = member->model;
    const int intents = dict_count(&model->intents);
    const LabelOptions options = {.model = model, .rules = course->job->rules};
    CaseSource source = {.options = &options,
                         .adviser = &course->adviser,
                         .batch = &member->own_gold,
                         .example_rows = member->own_rows.items,
                         .stride = cases_stride(panel->count > 1 ? &course->gold : &course->dev, intents,
                                                model_tag_count(model), false)};
    if (panel->count == course->folds)
        cases_write(bytes, &source, share_of(panel, fold, source.batch));
    bytes += panel->count;
    source = (CaseSource){
        .options = &options,
        .adviser = &course->adviser,
        .batch = &member->own_logs,
        .logged = true,
        .stride = cases_stride(panel->count > 1 ? &course->logs : &member->own_logs, intents, 0, true)};
    if (member->own_gold.rows > 0 || course->folds > 1)
        cases_write(bytes, &source, share_of(panel, fold, source.batch));
}

static Cases gather_cases(const Panel *panel) {
    Buffer *bytes = NEW_ARRAY(Buffer, 2 * panel->count); /* of the labelled rows, then of the logs */
    Cases cases = {0};
    for (int fold = 0; fold < panel->count; fold++)
        if (is_mine(panel, fold))
            write_cases(&bytes[fold], panel, fold);
    exchange(panel, bytes);
    exchange(panel, bytes + panel->count);
    for (int i = 0; i < 2 * panel->count; i++) {
        cases_read(&cases, buffer_str(&bytes[i]));
        VECTOR_FREE(bytes[i]);
    }
    free(bytes);
    return cases;
}

void panel_calibrate(Panel *panel, const Panel *whole) {
    Course *course = panel->course;
    Cases cases = gather_cases(panel);
    const BalanceGuess guess = {
        .default_leads = course->logs.rows == 0 && split_default_is_underrated(course->job, &course->gold),
        .intents = split_looks_like_quota(&course->gold) ? &whole->members->model->intents : NULL};
    calibrate(&course->calibration, &cases, &course->job->settings, guess);
    panel_apply_calibration(panel);
    cases_free(&cases);
}

double panel_count_mistakes(Panel *panel) {
    const TrainJob *job = panel->course->job;
    Metrics metrics = {0};
    for (int fold = 0; fold < panel->count; fold++) {
        Panellist *member = &panel->members[fold];
        if (!is_mine(panel, fold))
            continue;
        label_batch(&member->own_gold, &(LabelOptions){.model = member->model, .rules = job->rules});
        metrics_add_batch(&metrics, &member->own_gold);
    }
    const Tally intents = metrics.intents.total;
    const Tally slots = metrics.slots.total;
    int64_t halves =
        2 * (intents.gold - intents.correct) * (job->settings.heads != HEADS_SLOT) +
        (slots.gold + slots.predicted - 2 * slots.correct) * (job->settings.heads != HEADS_INTENT);
    metrics_free(&metrics);
    par_sum(panel->course->par, &halves, 1);
    return (double)halves / 2;
}

/* Errors fall about as the fourth root of the examples, of which a stand-in lacks one fold. */
void panel_temper(Panel *panel) {
    const Course *course = panel->course;
    Cases cases = gather_cases(panel);
    Doubts wanted = course->calibration.doubts;
    for (size_t i = 0; i < COUNT_OF(wanted.by_match); i++)
        wanted.by_match[i] *= pow(1 - 1.0 / course->folds, 0.25);
    temper_blend(&panel->members->model->blend, &cases, wanted);
    cases_free(&cases);
}

void panel_apply_calibration(Panel *panel) {
    for (int fold = 0; fold < panel->count; fold++)
        if (is_mine(panel, fold))
            calibration_apply(&panel->course->calibration, panel->members[fold].model);
}

Model *panel_take_model(Panel *panel) {
    Model *model = panel->members->model;
    panel->members->model = NULL;
    return model;
}
