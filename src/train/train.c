/* The course of training: a model from the labelled examples, and then for each round a fresh one, which
 * also learns from the labels that the one before gave to a sample of the unlabelled rows. */
#include "train/train.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "train/epochs.h"
#include "train/guess.h"
#include "train/reliability.h"
#include "train/split.h"

/* A less confident intent is not learned from, or does not judge a rule. */
static const double SURE_TO_TEACH = 0.9, SURE_TO_JUDGE = 0.5;

typedef struct {
    const TrainJob *job;
    const Par *par;
    Examples gold, dev;
    Model *model; /* the latest, or NULL while there are only the rules */
} Course;

static bool run_round(Course *course, int round, const Examples *guessed, Error *error) {
    const TrainJob *whole = course->job;
    Examples train = {0};
    VECTOR_APPEND(train, course->gold.items, course->gold.count);
    VECTOR_APPEND(train, guessed->items, guessed->count);
    char *checkpoint = whole->checkpoint == NULL ? NULL
                       : round == 0              ? str_copy(str_from(whole->checkpoint))
                                                 : str_format("%s.%d", whole->checkpoint, round);
    TrainJob job = *whole;
    job.train = &train;
    job.guessed = guessed->count;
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
    VECTOR_FREE(train);
    return model != NULL;
}

/* By the model's intent; each is seen once more than it was. */
static double *shares_of(const Model *model, const Examples *examples) {
    const int intents = dict_count(&model->intents);
    double *shares = NEW_ARRAY(double, intents);
    double total = intents;
    for (size_t i = 0; i < examples->count; i++) {
        const int intent = dict_find(&model->intents, examples->items[i].labels.intent);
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
static void correct_balance(Course *course, Dataset *sample) {
    Model *model = course->model;
    guess_labels(sample, &(LabelOptions){.model = model, .rules = course->job->rules}, course->par);
    double *real = shares_of(model, &sample->examples);
    double *taught = shares_of(model, &course->gold);
    const Matrix bias = model_matrix(model, model->weights.intent.bias);
    for (int k = 0; k < bias.columns; k++)
        bias.data[k] += (float)(log(real[k] / taught[k]) / model->blend[BLEND_NETWORK]);
    free(real);
    free(taught);
}

/* A model that has learned the context is a second opinion on each rule. */
static bool reassess_rules(Course *course, Dataset *sample, Error *error) {
    RuleSet *none = ruleset_load(NULL, error);
    if (none == NULL)
        return false;
    guess_labels(sample, &(LabelOptions){.model = course->model, .rules = none, .threshold = SURE_TO_JUDGE},
                 course->par);
    reliability_estimate(&course->model->trust, course->job->rules, &course->gold, &sample->examples);
    ruleset_destroy(none);
    return true;
}

/* Drops what teaches nothing: rows with no label, and texts that a labelled example has. */
static void keep_informative(Examples *guessed, const Examples *gold) {
    Dict known = {0};
    for (size_t i = 0; i < gold->count; i++)
        dict_add(&known, gold->items[i].text);
    size_t kept = 0;
    for (size_t i = 0; i < guessed->count; i++) {
        const Example *example = &guessed->items[i];
        if ((example->labels.intent.size > 0 || example->slots_known) &&
            dict_find(&known, example->text) == NONE)
            guessed->items[kept++] = *example;
    }
    guessed->count = kept;
    dict_free(&known);
}

static void log_round(const Course *course, int round, const Examples *guessed) {
    size_t intents = 0;
    for (size_t i = 0; i < guessed->count; i++)
        intents += guessed->items[i].labels.intent.size > 0;
    log_info("round %d of %d: learning from %zu of the %" PRId64 " unlabelled rows; %s gave %zu an intent",
             round, course->job->settings.rounds, guessed->count, course->job->unlabelled->total,
             course->model != NULL ? "the model and the rules" : "the rules", intents);
}

static bool learn_from_sample(Course *course, int round, Error *error) {
    const TrainJob *job = course->job;
    Dataset sample = {0};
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
        keep_informative(&sample.examples, &course->gold);
        log_round(course, round, &sample.examples);
        ok = (course->gold.count + sample.examples.count > 0 ||
              FAIL(error, "the rules give no unlabelled row a label; check them with `retag rules test`, or "
                          "add --train")) &&
             run_round(course, round, &sample.examples, error);
    }
    dataset_free(&sample);
    return ok;
}

Model *train_model(const TrainJob *job, const Par *par, Error *error) {
    Course course = {.job = job, .par = par};
    split_examples(job, &course.gold, &course.dev);
    bool ok =
        (course.gold.count == 0 && job->unlabelled != NULL) || run_round(&course, 0, &(Examples){0}, error);
    for (int round = 1; ok && job->unlabelled != NULL && round <= job->settings.rounds; round++)
        ok = learn_from_sample(&course, round, error);
    VECTOR_FREE(course.gold);
    VECTOR_FREE(course.dev);
    if (ok)
        return course.model;
    model_destroy(course.model);
    return NULL;
}
