#include "train/calibrate.h"

#include <math.h>

#include "base/pulse.h"
#include "batch/copy.h"
#include "label/labeller.h"
#include "nn/layers.h"

enum { ROW_LIMIT = 5000, VALUE_LIMIT = 1 << 20, SWEEPS = 40, HALVING_EXAMPLES = 500, UNSEEN_WORDS = 4 };

/* How nearly the rules tag every slot word of the labelled examples, from 0 to 1. A few examples cannot show
 * it, since the rules may have been written from them. */
static double completeness(const Lesson *lesson) {
    double words = UNSEEN_WORDS;
    double tagged = 0;
    for (const Item *item = lesson->items.items; item < lesson->items.items + lesson->gold; item++)
        for (int token = 0; item->tags != NULL && token < item->features.length; token++)
            if (item->tags[token] != TAG_OUTSIDE) {
                words++;
                tagged += bags_size(item->features.slot_evidence, token) > 0;
            }
    return MIN(MAX((tagged / words - 0.8) / 0.1, 0), 1);
}

/* The rules' weight is halved at HALVING_EXAMPLES, and for a network that has learned from their labels. The
 * tagger's grows as theirs falls: from few examples it learns to leave rare labels out. */
void calibrate_start(const Lesson *lesson) {
    Model *model = lesson->model;
    const double plenty = (double)lesson->gold / HALVING_EXAMPLES;
    const double bonus =
        model->settings.rule_bonus / (1 + plenty * plenty) / (lesson->gold < lesson->items.count ? 2 : 1);
    const double blend[BLEND_COUNT] = {
        [BLEND_NETWORK] = 1,
        [BLEND_NGRAMS] = model->ngrams.weights.count > 0 ? 1 : 0,
        [BLEND_RULES] = bonus,
        [BLEND_DOUBT] = 1,
        [BLEND_TAGGER] = model->tagger.weights.count > 0 ? 0.5 * plenty * plenty / (1 + plenty * plenty) : 0,
        [BLEND_SLOT_RULES] = bonus,
        [BLEND_SILENCE] = bonus / 4 * completeness(lesson),
    };
    memcpy(model->blend, blend, sizeof blend);
}

typedef struct {
    Opinions opinions;
    int intent;
} Case;

typedef struct {
    VECTOR(Case) cases;
    int intents;
    double start[BLEND_COUNT];
    float *logits;
    Arena arena;
} Calibration;

static void add_case(Calibration *calibration, Opinions opinions, int intent) {
    const size_t count = (size_t)calibration->intents;
    opinions.network = arena_copy(&calibration->arena, opinions.network, count, sizeof(float));
    if (opinions.ngrams != NULL)
        opinions.ngrams = arena_copy(&calibration->arena, opinions.ngrams, count, sizeof(float));
    VECTOR_PUSH(calibration->cases, (Case){opinions, intent});
}

/* A large dev set is sampled evenly. */
static void collect(Calibration *calibration, const Model *model, const RuleSet *rules, const Batch *dev) {
    Labeller *labeller = labeller_create(&(LabelOptions){.model = model, .rules = rules, .afresh = true});
    const int most = MIN(ROW_LIMIT, VALUE_LIMIT / calibration->intents);
    Batch sample = {0};
    for (int row = 0; row < dev->rows; row += DIVIDE_UP(dev->rows, most))
        batch_append_row(&sample, dev, row);
    for (Range rows = {0}; labeller_step(labeller, &sample, &rows);)
        for (int row = rows.start; row < rows.end; row++) {
            const int intent = dict_find(&model->intents, batch_intent(&sample, SET_GOLD, row));
            if (intent != NONE)
                add_case(calibration, *labeller_opinions(labeller, row), intent);
        }
    batch_free(&sample);
    labeller_destroy(labeller);
}

/* What dev may change. The network and the n-grams move together: on dev sets of a usual size, fitting their
 * ratio lowers accuracy. */
enum { DIAL_SHARPNESS, DIAL_RULES, DIAL_DOUBT, DIAL_COUNT };

/* A dial counts in usual sizes of a change. */
static void blend_at(double blend[BLEND_COUNT], const Calibration *calibration,
                     const double dials[DIAL_COUNT]) {
    const double *start = calibration->start;
    memcpy(blend, start, sizeof calibration->start);
    blend[BLEND_NETWORK] *= exp(dials[DIAL_SHARPNESS] / 2);
    blend[BLEND_NGRAMS] *= exp(dials[DIAL_SHARPNESS] / 2);
    blend[BLEND_RULES] *= exp(dials[DIAL_RULES] / 2);
    blend[BLEND_DOUBT] = MAX(start[BLEND_DOUBT] + dials[DIAL_DOUBT] / 4, 0);
}

/* A change of the usual size costs as much as one surprising row, which keeps a small dev set from
 * misleading. */
static double cost(const Calibration *calibration, const double dials[DIAL_COUNT]) {
    double blend[BLEND_COUNT];
    blend_at(blend, calibration, dials);
    double total = 0;
    for (size_t i = 0; i < calibration->cases.count; i++) {
        const Case *one = &calibration->cases.items[i];
        blend_logits(calibration->logits, blend, &one->opinions, calibration->intents);
        const float right = calibration->logits[one->intent];
        total += fmin((double)(nn_softmax(calibration->logits, calibration->intents) - right), 12);
    }
    for (int dial = 0; dial < DIAL_COUNT; dial++)
        total += dials[dial] * dials[dial];
    pulse_beat();
    return total;
}

/* Steps along each dial in turn, and halves the steps when none helps. */
static void search(const Calibration *calibration, double dials[DIAL_COUNT]) {
    double best = cost(calibration, dials);
    double step = 0.5;
    for (int sweep = 0; sweep < SWEEPS && step > 0.03; sweep++) {
        const double before = best;
        for (int move = 0; move < 2 * DIAL_COUNT; move++) {
            const double old = dials[move / 2];
            dials[move / 2] += move % 2 == 0 ? step : -step;
            const double tried = cost(calibration, dials);
            dials[move / 2] = tried < best ? dials[move / 2] : old;
            best = MIN(best, tried);
        }
        step /= best < before ? 1 : 2;
    }
}

void calibrate_on_dev(Model *model, const RuleSet *rules, const Batch *dev) {
    Calibration calibration = {.intents = dict_count(&model->intents)};
    if (calibration.intents == 0 || dev->rows == 0)
        return;
    double dials[DIAL_COUNT] = {0};
    memcpy(calibration.start, model->blend, sizeof calibration.start);
    calibration.logits = ARENA_ARRAY(&calibration.arena, float, calibration.intents);
    collect(&calibration, model, rules, dev);
    search(&calibration, dials);
    blend_at(model->blend, &calibration, dials);
    VECTOR_FREE(calibration.cases);
    arena_free(&calibration.arena);
}
