/* The course of training: a model from the labelled examples, and then for each round a fresh one, which
 * also learns from the labels that the one before gave to a sample of the unlabelled rows. */
#include "train/train.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "batch/copy.h"
#include "train/epochs.h"
#include "train/guess.h"
#include "train/reliability.h"
#include "train/split.h"

/* A less confident intent is not learned from, or does not judge a rule. */
static const double SURE_TO_TEACH = 0.9, SURE_TO_JUDGE = 0.5;

typedef struct {
    const TrainJob *job;
    const Par *par;
    Batch gold, dev;
    Model *model; /* the latest, or NULL while there are only the rules */
} Course;

static bool run_round(Course *course, int round, const Batch *guessed, Error *error) {
    const TrainJob *whole = course->job;
    Batch train = {0};
    batch_append_all(&train, &course->gold);
    batch_append_all(&train, guessed);
    char *checkpoint = whole->checkpoint == NULL ? NULL
                       : round == 0              ? str_copy(str_from(whole->checkpoint))
                                                 : str_format("%s.%d", whole->checkpoint, round);
    TrainJob job = *whole;
    job.train = &train;
    job.guessed = guessed->rows;
    job.dev = &course->dev;
    job.checkpoint = checkpoint;
    Model *model =
        epochs_run(&job, whole->unlabelled == NULL || round == whole->settings.rounds, course->par, error);
    if (model != NULL && course->model != NULL) {
        trust_free(&model->trust);
        model->trust = course->model->trust;
        course->model->trust = (Trust){0};
    }
    model_destroy(course->model);
    course->model = model;
    free(checkpoint);
    batch_free(&train);
    return model != NULL;
}

/* By the model's intent; each is seen once more than it was. */
static double *shares_of(const Model *model, const Batch *examples) {
    const int intents = dict_count(&model->intents);
    double *shares = NEW_ARRAY(double, intents);
    double total = intents;
    for (int row = 0; row < examples->rows; row++) {
        const int intent = dict_find(&model->intents, batch_intent(examples, SET_GOLD, row));
        if (intent != NONE) {
            shares[intent]++;
            total++;
        }
    }
    for (int k = 0; k < intents; k++)
        shares[k] = (shares[k] + 1) / total;
    return shares;
}

/* A few examples an intent teach that all intents are equally common. This estimates how common they
 * really are, and adds the log of the ratio to the model's logits. */
static void correct_balance(Course *course, Batch *sample) {
    Model *model = course->model;
    guess_labels(sample, &(LabelOptions){.model = model, .rules = course->job->rules}, course->par);
    double *real = shares_of(model, sample);
    double *taught = shares_of(model, &course->gold);
    const Matrix bias = model_matrix(model, model->weights.intent.bias);
    for (int k = 0; k < bias.columns; k++)
        bias.data[k] += (float)(log(real[k] / taught[k]) / model->blend[BLEND_NETWORK]);
    free(real);
    free(taught);
}

/* A model that has learned the context is a second opinion on each rule. */
static bool reassess_rules(Course *course, Batch *sample, Error *error) {
    RuleSet *none = ruleset_load(NULL, error);
    if (none == NULL)
        return false;
    guess_labels(sample, &(LabelOptions){.model = course->model, .rules = none, .threshold = SURE_TO_JUDGE},
                 course->par);
    reliability_estimate(&course->model->trust, course->job->rules, &course->gold, sample);
    ruleset_destroy(none);
    return true;
}

/* Drops what teaches nothing: rows with no label, and texts that a labelled example has. */
static void keep_informative(Batch *guessed, const Batch *gold) {
    Dict known = {0};
    bool *informs = NEW_ARRAY(bool, guessed->rows);
    for (int row = 0; row < gold->rows; row++)
        dict_add(&known, batch_text(gold, COLUMN_TEXT, row));
    for (int row = 0; row < guessed->rows; row++)
        informs[row] =
            batch_has_gold(guessed, row) && dict_find(&known, batch_text(guessed, COLUMN_TEXT, row)) == NONE;
    batch_keep(guessed, informs, NULL);
    free(informs);
    dict_free(&known);
}

static void log_round(const Course *course, int round, const Batch *guessed) {
    int intents = 0;
    for (int row = 0; row < guessed->rows; row++)
        intents += batch_intent(guessed, SET_GOLD, row).size > 0;
    log_info("round %d of %d: learning from %d of the %" PRId64 " unlabelled rows; %s gave %d an intent",
             round, course->job->settings.rounds, guessed->rows, course->job->unlabelled->total,
             course->model != NULL ? "the model and the rules" : "the rules", intents);
}

static bool learn_from_sample(Course *course, int round, Error *error) {
    const TrainJob *job = course->job;
    Batch sample = {0};
    bool ok = pool_sample(job->unlabelled, job->settings.unlabelled_rows,
                          random_fork(train_random(job, RANDOM_SAMPLE), (uint64_t)round), &sample,
                          course->par, error);
    if (ok && round == 1 && course->model != NULL)
        correct_balance(course, &sample);
    ok = ok && (round == 1 || reassess_rules(course, &sample, error));
    if (ok) {
        guess_labels(&sample,
                     &(LabelOptions){.model = course->model, .rules = job->rules, .threshold = SURE_TO_TEACH},
                     course->par);
        keep_informative(&sample, &course->gold);
        log_round(course, round, &sample);
        ok = (course->gold.rows + sample.rows > 0 ||
              FAIL(error, "the rules give no unlabelled row a label; check them with `retag rules test`, or "
                          "add --train")) &&
             run_round(course, round, &sample, error);
    }
    batch_free(&sample);
    return ok;
}

Model *train_model(const TrainJob *job, const Par *par, Error *error) {
    Course course = {.job = job, .par = par};
    split_examples(job, &course.gold, &course.dev);
    bool ok = (course.gold.rows == 0 && job->unlabelled != NULL) || run_round(&course, 0, &(Batch){0}, error);
    for (int round = 1; ok && job->unlabelled != NULL && round <= job->settings.rounds; round++)
        ok = learn_from_sample(&course, round, error);
    batch_free(&course.gold);
    batch_free(&course.dev);
    if (ok)
        return course.model;
    model_destroy(course.model);
    return NULL;
}
