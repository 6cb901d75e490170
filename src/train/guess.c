#include "train/guess.h"

#include "base/pulse.h"
#include "batch/calls.h"
#include "batch/copy.h"

enum { PART_ROWS = 1024 };

static int share_start(const Batch *batch, int64_t rank, int ranks) {
    const int row = (int)(batch->rows * rank / ranks);
    return row < batch->rows ? batch_call(batch, row).start : row;
}

Range guess_share(const Batch *batch, const Par *par) {
    return (Range){share_start(batch, par_rank(par), par_size(par)),
                   share_start(batch, par_rank(par) + 1, par_size(par))};
}

/* Labels travel by name, since ranks number them differently. A row is its intent, its number of spans or
 * NONE if they are unknown, and then each span's label, start and end. */
static void put_number(Buffer *bytes, int number) {
    buffer_append(bytes, STR_OF(number));
}

static int take_number(Str *bytes) {
    int number = 0;
    memcpy(&number, bytes->data, sizeof number);
    *bytes = str_after(*bytes, sizeof number);
    return number;
}

static void put_name(Buffer *bytes, Str name) {
    put_number(bytes, (int)name.size);
    buffer_append(bytes, name);
}

static Str take_name(Str *bytes) {
    const size_t size = (size_t)take_number(bytes);
    const Str name = str_slice(*bytes, 0, size);
    *bytes = str_after(*bytes, size);
    return name;
}

/* An intent with less confidence than `least` is left out. */
static void put_labels(Buffer *bytes, const Batch *batch, int row, bool knows_slots, double least) {
    const int spans = batch_span_count(batch, SET_PREDICTED, row);
    const bool likely = batch_real(batch, COLUMN_CONFIDENCE, row) >= least;
    put_name(bytes, likely ? batch_intent(batch, SET_PREDICTED, row) : STR(""));
    put_number(bytes, knows_slots ? spans : NONE);
    for (int i = 0; knows_slots && i < spans; i++) {
        const Span span = batch_span(batch, SET_PREDICTED, row, i);
        put_name(bytes, span.label);
        put_number(bytes, span.start);
        put_number(bytes, span.end);
    }
}

static void take_labels(Str *bytes, Batch *batch, int row, SpanVector *spans) {
    const Str intent = take_name(bytes);
    const int count = take_number(bytes);
    VECTOR_ZERO(*spans, MAX(count, 0));
    for (int i = 0; i < count; i++) {
        spans->items[i].label = take_name(bytes);
        spans->items[i].start = take_number(bytes);
        spans->items[i].end = take_number(bytes);
    }
    batch_set_labels(batch, SET_GOLD, row,
                     &(Labels){.intent = intent, .spans = spans->items, .span_count = (int)spans->count});
    batch_set_integer(batch, COLUMN_SLOTS_KNOWN, row, count != NONE);
}

/* Leaves it empty without advice. */
static void weigh_advice(FloatVector *sums, const Guesser *guesser, const Batch *part) {
    if (!adviser_advises(guesser->adviser))
        return;
    const int intents = dict_count(&guesser->options->model->intents);
    VECTOR_ZERO(*sums, part->rows * intents);
    const Matrix scores = matrix_of(NEW_ARRAY(float, sums->count), part->rows, intents);
    for (int view = 0; view < TEACHER_VIEWS; view++) {
        adviser_score(guesser->adviser, view, scores, part);
        kernels()->add_scaled(sums->items, scores.data, (float)guesser->advice[view], (int)sums->count);
    }
    free(scores.data);
}

/* As among examples, a turn with no intent is only context. */
static bool teaches_slots(const LabelOptions *options, const Batch *batch, int row) {
    const bool gives_intents =
        label_options_predict_intents(options) || dict_count(&options->rules->intents) > 0;
    return (label_options_predict_slots(options) || dict_count(&options->rules->slots) > 0) &&
           !(gives_intents && batch_in_call(batch, row) && batch_intent(batch, SET_PREDICTED, row).size == 0);
}

void guess_write(Buffer *bytes, const Guesser *guesser, const Batch *logs, Range rows) {
    if (rows.start == rows.end)
        return;
    LabelOptions options = *guesser->options;
    options.afresh = adviser_advises(guesser->adviser);
    Labeller *labeller = labeller_create(&options);
    /* Even a teacher's doubtful answers tell a model what it could not guess. Its own would only harden. */
    const double least = adviser_advises(guesser->adviser) ? 0 : 0.5;
    FloatVector advice = {0};
    Batch part = {0};
    for (Range next = {rows.start, rows.start}; next.end < rows.end; next.start = next.end) {
        next.end = batch_call(logs, MIN(next.start + PART_ROWS, rows.end) - 1).end;
        batch_clear(&part);
        batch_append(&part, logs, next);
        weigh_advice(&advice, guesser, &part);
        labeller_advise(labeller, advice.items);
        labeller_run(labeller, &part);
        for (int row = 0; row < part.rows; row++)
            put_labels(bytes, &part, row, teaches_slots(&options, &part, row), least);
        pulse_beat();
    }
    batch_free(&part);
    VECTOR_FREE(advice);
    labeller_destroy(labeller);
}

void guess_read(Batch *guessed, const Batch *logs, Str bytes) {
    SpanVector spans = {0};
    Batch all = {0};
    bool *informs = NEW_ARRAY(bool, logs->rows);
    batch_append_all(&all, logs);
    for (int row = 0; row < all.rows; row++) {
        take_labels(&bytes, &all, row, &spans);
        informs[row] = batch_has_gold(&all, row) && !batch_is_context(&all, row);
    }
    batch_select_turns(guessed, &all, informs);
    free(informs);
    batch_free(&all);
    VECTOR_FREE(spans);
}
