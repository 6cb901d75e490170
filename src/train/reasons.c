/* Ridge regression on one-hot reasons, by coordinate descent in the dual, which needs no learning rate. Its
 * scores are then scaled into logits, on calls that were held out. */
#include "train/reasons.h"

#include <math.h>

#include "base/log.h"
#include "base/pulse.h"
#include "batch/calls.h"
#include "nn/layers.h"

enum {
    REASON_LIMIT = 1000,
    CALL_LIMIT = 20000,
    WEIGHT_LIMIT = 1 << 23,
    PASSES = 20,
    FOLDS = 5,
    HELD_OUT_ENOUGH = 1000
};

/* Both are a tenth of an input's squared length. */
static const float RIDGE = 0.1F * REASON_VIEWS, BIAS_SQUARED = 0.1F * REASON_VIEWS;

typedef struct {
    Range rows, inputs;
    int reason;
    int rank; /* among the calls of its reason */
} KnownCall;

typedef struct {
    Reasons *reasons;
    const Batch *examples;
    VECTOR(KnownCall) calls;
    IntVector counts; /* of calls, by reason */
    VECTOR(ReasonInput) inputs;
    Random random;
} ReasonLesson;

void examples_with_turn_labels(Batch *to, const Batch *examples) {
    bool *labelled = NEW_ARRAY(bool, examples->rows);
    for (int row = 0; row < examples->rows; row++)
        labelled[row] = batch_has_gold(examples, row) && !batch_is_context(examples, row);
    batch_select_turns(to, examples, labelled);
    free(labelled);
}

static bool has_turn_labels(const Batch *examples) {
    bool any = false;
    for (int row = 0; row < examples->rows; row++)
        any |= batch_has_gold(examples, row);
    return any;
}

static Str reason_of(const Batch *examples, Range call) {
    return batch_name(examples, COLUMN_GOLD_REASON, call.start);
}

static bool has_text(const Batch *examples, Range call, Text *text) {
    for (int row = call.start; row < call.end; row++) {
        text_set(text, batch_text(examples, COLUMN_TEXT, row));
        if (text_length(text) > 0)
            return true;
    }
    return false;
}

/* In a random order, up to `most` of each reason. Past the limit, a reason still gets its first few. */
static void choose_calls(ReasonLesson *lesson, int most) {
    Dict *names = &lesson->reasons->names;
    IntVector starts = {0};
    Text text = {0};
    BATCH_EACH_CALL(call, lesson->examples)
        if (reason_of(lesson->examples, call).size > 0 && has_text(lesson->examples, call, &text)) {
            dict_add(names, reason_of(lesson->examples, call));
            VECTOR_PUSH(starts, call.start);
        }
    dict_sort(names);
    VECTOR_ZERO(lesson->counts, dict_count(names));
    random_shuffle(&lesson->random, starts.items, (int)starts.count);
    for (size_t i = 0; i < starts.count; i++) {
        const Range rows = batch_call(lesson->examples, starts.items[i]);
        const int reason = dict_find(names, reason_of(lesson->examples, rows));
        int *count = &lesson->counts.items[reason];
        if (*count < (lesson->calls.count < CALL_LIMIT ? most : MIN(most, FOLDS)))
            VECTOR_PUSH(lesson->calls, (KnownCall){.rows = rows, .reason = reason, .rank = (*count)++});
    }
    VECTOR_FREE(starts);
    text_free(&text);
}

/* Those that the most calls have. */
static void choose_words(const ReasonLesson *lesson) {
    Reasons *reasons = lesson->reasons;
    Dict words = {0};
    IntVector calls_with = {0};
    IntVector last_call = {0};
    Text text = {0};
    for (int call = 0; (size_t)call < lesson->calls.count; call++)
        for (Range rows = lesson->calls.items[call].rows; rows.start < rows.end; rows.start++) {
            text_set(&text, batch_text(lesson->examples, COLUMN_TEXT, rows.start));
            for (int token = 0; token < text_length(&text); token++) {
                const int id = dict_add(&words, text_key(&text, token));
                if (last_call.items == NULL || (size_t)id == last_call.count) {
                    VECTOR_PUSH(calls_with, 0);
                    VECTOR_PUSH(last_call, NONE);
                }
                calls_with.items[id] += last_call.items[id] != call;
                last_call.items[id] = call;
            }
        }
    IntVector *order = &last_call;
    order_longest_first(order, &calls_with);
    for (size_t i = 0; i < MIN(words.keys.count, WEIGHT_LIMIT / REASON_VIEWS / lesson->counts.count); i++) {
        dict_add(&reasons->words, dict_key(&words, order->items[i]));
        VECTOR_PUSH(reasons->idf, 1 + logf((float)(lesson->calls.count + 1) /
                                           (float)(calls_with.items[order->items[i]] + 1)));
    }
    dict_free(&words);
    VECTOR_FREE(calls_with);
    VECTOR_FREE(last_call);
    text_free(&text);
}

static void encode_calls(ReasonLesson *lesson) {
    ReasonReader reader = {0};
    Text text = {0};
    for (KnownCall *call = lesson->calls.items; call < lesson->calls.items + lesson->calls.count; call++) {
        reason_reader_start(&reader, lesson->reasons);
        for (int row = call->rows.start; row < call->rows.end; row++) {
            text_set(&text, batch_text(lesson->examples, COLUMN_TEXT, row));
            reason_reader_add(&reader, lesson->reasons, &text);
        }
        reason_reader_finish(&reader);
        call->inputs.start = (int)lesson->inputs.count;
        VECTOR_APPEND(lesson->inputs, reader.inputs.items, reader.inputs.count);
        call->inputs.end = (int)lesson->inputs.count;
    }
    reason_reader_free(&reader);
    text_free(&text);
}

static void score_call(const ReasonLesson *lesson, const KnownCall *call, float *scores) {
    reasons_score(lesson->reasons, lesson->inputs.items + call->inputs.start,
                  (size_t)(call->inputs.end - call->inputs.start), scores);
}

/* The weights are the sum of each call's input times its duals. This makes one call's duals the best, given
 * the rest. */
static void settle_call(const ReasonLesson *lesson, const KnownCall *call, Matrix weights, float *duals,
                        float *change) {
    const Kernels *set = kernels();
    score_call(lesson, call, change);
    for (int k = 0; k < weights.columns; k++) {
        change[k] = ((float)(k == call->reason) - change[k] - RIDGE * duals[k]) /
                    (REASON_VIEWS + BIAS_SQUARED + RIDGE);
        duals[k] += change[k];
    }
    for (int i = call->inputs.start; i < call->inputs.end; i++)
        set->add_scaled(matrix_row(weights, lesson->inputs.items[i].row), change,
                        lesson->inputs.items[i].value, weights.columns);
    set->add_scaled(matrix_row(weights, weights.rows - 1), change, BIAS_SQUARED, weights.columns);
}

/* A reason's only call is never held out. */
static bool is_held_out(const ReasonLesson *lesson, const KnownCall *call, int fold) {
    return (call->rank + call->reason) % FOLDS == fold && lesson->counts.items[call->reason] > 1;
}

static void fit(ReasonLesson *lesson, int fold) {
    Reasons *reasons = lesson->reasons;
    const int classes = dict_count(&reasons->names);
    VECTOR_ZERO(reasons->weights, reasons_rows(reasons) * classes);
    const Matrix weights = matrix_of(reasons->weights.items, reasons_rows(reasons), classes);
    const int count = (int)lesson->calls.count;
    const Matrix duals =
        matrix_of(NEW_ARRAY(float, (size_t)(count + 1) * (size_t)classes), count + 1, classes);
    IntVector order = {0};
    for (int i = 0; i < count; i++)
        if (!is_held_out(lesson, &lesson->calls.items[i], fold))
            VECTOR_PUSH(order, i);
    for (int pass = 0; pass < PASSES; pass++) {
        random_shuffle(&lesson->random, order.items, (int)order.count);
        for (size_t i = 0; i < order.count; i++) {
            settle_call(lesson, &lesson->calls.items[order.items[i]], weights,
                        matrix_row(duals, order.items[i]), matrix_row(duals, count));
            pulse_beat();
        }
    }
    free(duals.data);
    VECTOR_FREE(order);
}

/* The slope of the cross-entropy in the scale. One more call, scored 1 for a reason and wrong, keeps a
 * perfect record from claiming certainty. */
static double slope_at(Matrix scores, const IntVector *right, float scale, float *shares) {
    double slope = 1 / (1 + (scores.columns - 1) * exp(-(double)scale));
    for (int i = 0; i < scores.rows; i++) {
        const float *row = matrix_row(scores, i);
        for (int k = 0; k < scores.columns; k++)
            shares[k] = scale * row[k];
        nn_softmax(shares, scores.columns);
        slope += (double)(nn_dot(shares, row, scores.columns) - row[right->items[i]]);
    }
    return slope;
}

/* With nothing held out, a score of 1 makes a reason about as likely as all the others together. */
static float fit_scale(ReasonLesson *lesson) {
    const int classes = dict_count(&lesson->reasons->names);
    FloatVector scores = {0};
    IntVector right = {0};
    for (int fold = 0; fold < FOLDS && right.count < HELD_OUT_ENOUGH; fold++) {
        fit(lesson, fold);
        for (const KnownCall *call = lesson->calls.items; call < lesson->calls.items + lesson->calls.count;
             call++)
            if (is_held_out(lesson, call, fold)) {
                VECTOR_RESIZE(scores, scores.count + (size_t)classes);
                score_call(lesson, call, scores.items + scores.count - classes);
                VECTOR_PUSH(right, call->reason);
            }
    }
    float *shares = NEW_ARRAY(float, classes);
    float low = logf((float)classes + 1);
    for (float high = 100; high - low > 0.01F;) {
        const float middle = (low + high) / 2;
        *(slope_at(matrix_of(scores.items, (int)right.count, classes), &right, middle, shares) < 0 ? &low
                                                                                                   : &high) =
            middle;
    }
    free(shares);
    VECTOR_FREE(scores);
    VECTOR_FREE(right);
    return low;
}

static void learn(ReasonLesson *lesson) {
    Reasons *reasons = lesson->reasons;
    log_info("learning %d reason%s from %zu call%s", dict_count(&reasons->names),
             plural(dict_count(&reasons->names)), lesson->calls.count, plural((int64_t)lesson->calls.count));
    choose_words(lesson);
    encode_calls(lesson);
    const float scale = fit_scale(lesson);
    fit(lesson, NONE);
    for (size_t i = 0; i < reasons->weights.count; i++)
        reasons->weights.items[i] *= scale;
}

#define TOO_MANY                                                                                            \
    "the calls have %d different reasons, and the limit is %d; check that --reason-column names the right " \
    "column"

bool reasons_train(Reasons *reasons, const TrainJob *job, Error *error) {
    ReasonLesson lesson = {
        .reasons = reasons, .examples = job->train, .random = train_random(job, RANDOM_REASONS)};
    choose_calls(&lesson, job->shots > 0 ? job->shots : INT_MAX);
    const int count = dict_count(&reasons->names);
    bool ok = true;
    if (count > REASON_LIMIT) {
        ok = has_turn_labels(job->train) || FAIL(error, TOO_MANY, count, REASON_LIMIT);
        if (ok)
            log_warning("no reason is learnt: " TOO_MANY, count, REASON_LIMIT);
        dict_clear(&reasons->names);
    } else if (count > 0) {
        learn(&lesson);
    }
    VECTOR_FREE(lesson.calls);
    VECTOR_FREE(lesson.counts);
    VECTOR_FREE(lesson.inputs);
    return ok;
}
