#include "train/calibrate.h"

#include <float.h>
#include <math.h>

#include "train/balance.h"
#include "train/dials.h"
#include "train/slot_weights.h"

/* The blend's own parts come first. Sharpness multiplies the network, the n-grams and the advice together,
 * and scale every term, so that a fit which only wants more doubt leaves their proportions alone. */
enum {
    WEIGHT_SHARPNESS = BLEND_COUNT,
    WEIGHT_SCALE,
    WEIGHT_ADVICE,
    WEIGHT_COUNT = WEIGHT_ADVICE + TEACHER_VIEWS
};

/* The share of labels that are taken to be slips, so that no one row can force a weight. */
static const double SLIPS = 0.01;

typedef struct {
    Cases *cases;
    const Settings *settings;
    bool advised;
    bool balanced;  /* the logs' balance is known */
    double *held;   /* each intent's share among the labelled cases */
    double *shares; /* and in the logs */
    double *worth;  /* by intent: how many rows one of its cases counts for */
    float *logits;
    Blend blend;
    double advice[TEACHER_VIEWS];
} IntentFit;

static void usual_dials(Dial dials[WEIGHT_COUNT], const IntentFit *fit) {
    const Settings *settings = fit->settings;
    const bool advised = fit->advised;
    const double rules = settings->rule_bonus / settings_default().rule_bonus;
    const double models = (settings->ngrams > 0 ? 0.6 : 1) / (advised ? 2 : 1);
    memset(dials, 0, WEIGHT_COUNT * sizeof *dials);
    dials[WEIGHT_SHARPNESS] = (Dial){DIAL_MULTIPLIES, 1, 0.3};
    dials[WEIGHT_SCALE] = (Dial){DIAL_MULTIPLIES, 1, 0.5};
    dials[BLEND_NETWORK] = (Dial){DIAL_MULTIPLIES, models, 0.3};
    dials[BLEND_NGRAMS] = (Dial){DIAL_MULTIPLIES, settings->ngrams > 0 ? models : 0, 0.3};
    dials[BLEND_RULES] = (Dial){DIAL_MULTIPLIES, 2 * rules, 0.8};
    dials[BLEND_RECORD] = (Dial){DIAL_MULTIPLIES, 1.5, 0.5};
    dials[BLEND_MATCH] = (Dial){DIAL_MULTIPLIES, 0.7 * rules, 0.6};
    dials[BLEND_DEFAULT] = (Dial){DIAL_MULTIPLIES, 1.5 * rules, 0.6};
    dials[BLEND_UNMATCHED] = (Dial){DIAL_MULTIPLIES, 1, 0.3};
    dials[BLEND_DOUBT] = (Dial){DIAL_MULTIPLIES, 0.7, 0.5};
    dials[BLEND_BALANCE] = (Dial){DIAL_MULTIPLIES, fit->balanced ? 0.7 : 0, 0};
    for (int view = 0; view < TEACHER_VIEWS && advised; view++)
        dials[WEIGHT_ADVICE + view] = (Dial){DIAL_MULTIPLIES, 3, 0.5};
}

static void set_weights(IntentFit *fit, const double *weights) {
    memcpy(fit->blend.weights, weights, sizeof fit->blend.weights);
    fit->blend.weights[BLEND_NETWORK] *= weights[WEIGHT_SHARPNESS];
    fit->blend.weights[BLEND_NGRAMS] *= weights[WEIGHT_SHARPNESS];
    for (int view = 0; view < TEACHER_VIEWS; view++)
        fit->advice[view] = weights[WEIGHT_ADVICE + view] * weights[WEIGHT_SHARPNESS] * weights[WEIGHT_SCALE];
    blend_scale_intents(&fit->blend, weights[WEIGHT_SCALE]);
}

static void find_logits(float *logits, const IntentFit *fit, const IntentCase *one) {
    blend_logits(logits, &fit->blend, &one->opinions, fit->cases->intents);
    for (int view = 0; view < TEACHER_VIEWS && fit->advised; view++)
        kernels()->add_scaled(logits, one->advice[view], (float)fit->advice[view], fit->cases->intents);
}

static double chance_of_others(const float *chances, int count, int intent) {
    double sum = FLT_MIN;
    for (int k = 0; k < count; k++)
        sum += k != intent ? (double)chances[k] : 0;
    return sum;
}

/* The blend is for the logs, so the cases are weighed to have their balance. One more case is imagined to be
 * wrong, a part of it at each, so that cases which are all right do not call for certainty. */
static double surprise(void *context, const double *weights) {
    IntentFit *fit = context;
    const Cases *cases = fit->cases;
    double total = 0;
    set_weights(fit, weights);
    for (size_t i = 0; i < cases->labelled.count; i++) {
        const IntentCase *one = &cases->labelled.items[i];
        find_logits(fit->logits, fit, one);
        nn_softmax(fit->logits, cases->intents);
        total -= fit->worth[one->intent] * log((double)fit->logits[one->intent] + SLIPS / cases->intents);
        if (cases->intents > 1)
            total -= log(chance_of_others(fit->logits, cases->intents, one->intent)) /
                     (double)cases->labelled.count;
    }
    return total;
}

static void fit_weights(IntentFit *fit) {
    Dial dials[WEIGHT_COUNT];
    double weights[WEIGHT_COUNT];
    usual_dials(dials, fit);
    dials_descend(weights, dials, WEIGHT_COUNT, surprise, fit);
    fit->blend.intent_rows = (int64_t)fit->cases->labelled.count;
}

/* Each intent is seen half a time more than it was. */
static void shares_of(double *shares, const int *counts, int intents) {
    double total = intents / 2.0;
    for (int k = 0; k < intents; k++)
        total += counts[k];
    for (int k = 0; k < intents; k++)
        shares[k] = (counts[k] + 0.5) / total;
}

/* Few examples cannot tell a joined intent from its parts, so the logs would leave them the shares that they
 * start with. */
static void make_joined_rare(double *shares, const Dict *intents) {
    const int count = dict_count(intents);
    double lost = 0;
    for (int k = 0; k < count; k++) {
        const double loss = str_count(dict_key(intents, k), '#') > 0 ? shares[k] * (1 - 1.0 / count) : 0;
        shares[k] -= loss;
        lost += loss;
    }
    for (int k = 0; k < count; k++)
        shares[k] /= 1 - lost;
}

/* `applied` has the logs of the shares that the cases' balance holds so far. */
static void apply_shares(IntentFit *fit, float *applied) {
    Cases *cases = fit->cases;
    for (int k = 0; k < cases->intents; k++) {
        const float change = (float)log(fit->shares[k]) - applied[k];
        applied[k] += change;
        fit->worth[k] = fit->shares[k] / fit->held[k];
        fit->logits[k] = change;
    }
    for (size_t i = 0; i < cases->labelled.count; i++)
        kernels()->add_scaled(cases->labelled.items[i].balance, fit->logits, 1, cases->intents);
    for (size_t i = 0; i < cases->logged.count; i++)
        kernels()->add_scaled(cases->logged.items[i].balance, fit->logits, 1, cases->intents);
}

static Testimony make_witness(int rows, int answers, bool exact, Arena *arena) {
    return (Testimony){matrix_of(ARENA_ZEROED(arena, float, rows *answers), rows, answers),
                       ARENA_ZEROED(arena, float, answers), exact};
}

/* After the intents comes the answer that no rule matched. */
static int rules_answer(const Cases *cases, const IntentCase *one) {
    return one->opinions.matched && one->opinions.ruled != NONE ? one->opinions.ruled : cases->intents;
}

/* The rules are heard apart, since a wrong label among the examples misleads the models and not them. */
static void estimate_shares(IntentFit *fit, Arena *arena) {
    const Cases *cases = fit->cases;
    const int rows = (int)cases->labelled.count;
    const Testimony blend = make_witness(rows, cases->intents, true, arena);
    const Testimony rules = make_witness(rows, cases->intents + 1, false, arena);
    const float each = 1 / (float)cases->logged.count;
    int *intents = ARENA_ARRAY(arena, int, rows);
    bool ruled = false;
    for (int i = 0; i < rows; i++) {
        const IntentCase *one = &cases->labelled.items[i];
        intents[i] = one->intent;
        find_logits(matrix_row(blend.answers, i), fit, one);
        nn_softmax(matrix_row(blend.answers, i), cases->intents);
        matrix_row(rules.answers, i)[rules_answer(cases, one)] = 1;
        ruled |= one->opinions.matched;
    }
    for (size_t i = 0; i < cases->logged.count; i++) {
        find_logits(fit->logits, fit, &cases->logged.items[i]);
        nn_softmax(fit->logits, cases->intents);
        kernels()->add_scaled(blend.found, fit->logits, each, cases->intents);
        rules.found[rules_answer(cases, &cases->logged.items[i])] += each;
    }
    balance_estimate(fit->shares, cases->intents, intents, (const Testimony[]){blend, rules}, ruled ? 2 : 1);
}

static void find_shares(IntentFit *fit, const Dict *intents, FloatVector *applied, Arena *arena) {
    const Cases *cases = fit->cases;
    int *counts = ARENA_ZEROED(arena, int, cases->intents);
    for (size_t i = 0; i < cases->labelled.count; i++)
        counts[cases->labelled.items[i].intent]++;
    shares_of(fit->held, counts, cases->intents);
    shares_of(fit->shares, counts, cases->intents);
    if (intents != NULL && dict_count(intents) == cases->intents)
        make_joined_rare(fit->shares, intents);
    VECTOR_ZERO(*applied, cases->intents);
    apply_shares(fit, applied->items);
    fit_weights(fit);
    estimate_shares(fit, arena);
    apply_shares(fit, applied->items);
}

void calibrate(Calibration *calibration, Cases *cases, const Settings *settings, BalanceGuess guess) {
    Arena arena = {0};
    const bool labelled = cases->labelled.count > 0;
    IntentFit fit = {.cases = cases,
                     .settings = settings,
                     .advised = !labelled || cases->labelled.items[0].advice[0] != NULL,
                     .held = ARENA_ARRAY(&arena, double, cases->intents),
                     .shares = ARENA_ARRAY(&arena, double, cases->intents),
                     .balanced = labelled && cases->logged.count > 0,
                     .worth = ARENA_ARRAY(&arena, double, cases->intents),
                     .logits = ARENA_ARRAY(&arena, float, cases->intents)};
    calibration->shares.count = 0;
    for (int k = 0; k < cases->intents; k++)
        fit.worth[k] = 1;
    if (fit.balanced)
        find_shares(&fit, guess.intents, &calibration->shares, &arena);
    if (fit.advised)
        fit_weights(&fit);
    calibration->advised = fit.blend;
    memcpy(calibration->advice, fit.advice, sizeof fit.advice);
    fit.advised = false;
    fit_weights(&fit);
    calibration->own = fit.blend;
    calibration->doubts = temper_measure(&fit.blend, cases);
    if (guess.default_leads && labelled && settings->rule_bonus > 0)
        calibration->own.weights[BLEND_DEFAULT] += log(MAX(cases->intents - 1, 1));
    slot_weights_fit(&calibration->own, cases, settings);
    slot_weights_copy(&calibration->advised, &calibration->own);
    arena_free(&arena);
}

void calibration_free(Calibration *calibration) {
    VECTOR_FREE(calibration->shares);
}

void calibrate_start(Model *model, const IntVector *counts) {
    Calibration usual = {0};
    calibrate(&usual, &(Cases){0}, &model->settings, (BalanceGuess){0});
    model->blend = usual.own;
    double *shares = NEW_ARRAY(double, counts->count);
    shares_of(shares, counts->items, (int)counts->count);
    for (size_t k = 0; k < counts->count; k++)
        VECTOR_PUSH(model->balance, (float)-log(shares[k]));
    free(shares);
}

void calibration_apply(const Calibration *calibration, Model *model) {
    const bool known = calibration->shares.count == model->balance.count;
    model->blend = calibration->own;
    for (size_t k = 0; k < model->balance.count; k++)
        model->balance.items[k] = known ? model->balance.items[k] + calibration->shares.items[k] : 0;
}
