#include "train/cases.h"

#include "base/pulse.h"
#include "batch/copy.h"
#include "label/decode.h"

enum { LABELLED_ROWS = 5000, LOGGED_ROWS = 3000, VALUE_LIMIT = 1 << 20, USUAL_TOKENS = 10 };

/* In bytes, a case is this and then its arrays, in the order in which they are read below. */
typedef struct {
    int classes, length; /* the length is 0 for an intent */
    int answer;          /* the intent, or the number of spans */
    int ruled, matched, has_ngrams, views;
    float trust, familiarity, rules_kept;
} CaseHead;

int cases_stride(const Batch *batch, int intents, int tags, bool logged) {
    const int values = MAX(MAX(intents, logged ? 0 : tags * USUAL_TOKENS / 4), 1);
    int rows = 0;
    for (int row = 0; row < batch->rows; row++)
        rows += !batch_is_context(batch, row);
    return MAX(DIVIDE_UP(rows, MIN(logged ? LOGGED_ROWS : LABELLED_ROWS, VALUE_LIMIT / values)), 1);
}

/* Every array is of ints or floats. */
static void put_array(Buffer *bytes, const void *items, int count) {
    buffer_append_bytes(bytes, items, (size_t)count * sizeof(float));
}

static void *take_array(char **place, int count) {
    void *items = *place;
    *place += (size_t)count * sizeof(float);
    return items;
}

static void put_bags(Buffer *bytes, Bags bags, int rows) {
    put_array(bytes, bags.starts, rows + 1);
    put_array(bytes, bags.ids, bags.starts[rows]);
}

static Bags take_bags(char **place, int rows) {
    const int *starts = take_array(place, rows + 1);
    return (Bags){starts, take_array(place, starts[rows])};
}

typedef struct {
    const CaseSource *source;
    Batch batch;    /* the calls that are taken */
    IntVector rows; /* by its row: that in the source */
    Matrix advice[TEACHER_VIEWS];
    int views;
} CaseWriter;

static void write_intent_case(Buffer *bytes, const CaseWriter *writer, int row, const Opinions *opinions) {
    const CaseSource *source = writer->source;
    const Dict *intents = &source->options->model->intents;
    const CaseHead head = {.classes = dict_count(intents),
                           .answer = dict_find(intents, batch_intent(&writer->batch, SET_GOLD, row)),
                           .ruled = opinions->ruled,
                           .matched = opinions->matched,
                           .has_ngrams = opinions->ngrams != NULL,
                           .views = writer->views,
                           .trust = opinions->trust,
                           .familiarity = opinions->familiarity};
    if ((head.answer == NONE) != source->logged)
        return;
    buffer_append(bytes, STR_OF(head));
    put_array(bytes, opinions->network, head.classes);
    put_array(bytes, opinions->ngrams, head.has_ngrams ? head.classes : 0);
    put_array(bytes, opinions->balance, head.classes);
    put_bags(bytes, opinions->evidence, 1);
    for (int view = 0; view < head.views; view++) {
        float *scores = matrix_row(writer->advice[view], row);
        if (source->example_rows != NULL)
            adviser_leave_out(source->adviser, view, scores, source->example_rows[writer->rows.items[row]]);
        put_array(bytes, scores, head.classes);
    }
}

static IntentCase take_intent_case(char **place, const CaseHead *head) {
    IntentCase one = {.opinions = {.ruled = head->ruled,
                                   .matched = head->matched,
                                   .trust = head->trust,
                                   .familiarity = head->familiarity},
                      .intent = head->answer};
    one.opinions.network = take_array(place, head->classes);
    one.opinions.ngrams = head->has_ngrams ? take_array(place, head->classes) : NULL;
    one.opinions.balance = one.balance = take_array(place, head->classes);
    one.opinions.evidence = take_bags(place, 1);
    for (int view = 0; view < head->views; view++)
        one.advice[view] = take_array(place, head->classes);
    return one;
}

static int right_tag(const Model *model, const Batch *batch, int row, const Features *features, int token) {
    for (int i = 0; i < batch_span_count(batch, SET_GOLD, row); i++) {
        const Span span = batch_span(batch, SET_GOLD, row, i);
        const int label = dict_find(&model->slots, span.label);
        if (label != NONE && span.start < features->origins[token].end &&
            features->origins[token].start < span.end)
            return model_tag(model, label, token > 0 && span.start < features->origins[token - 1].end);
    }
    return TAG_OUTSIDE;
}

static void write_slot_case(Buffer *bytes, const CaseWriter *writer, int row, const Sentence *sentence) {
    const Model *model = writer->source->options->model;
    const Features *features = &sentence->features;
    const CaseHead head = {.classes = dict_count(&model->slots),
                           .length = features->length,
                           .answer = batch_span_count(&writer->batch, SET_GOLD, row),
                           .rules_kept = features->rules_kept};
    buffer_append(bytes, STR_OF(head));
    put_array(bytes, sentence->tag_logits, 2 * head.length * model_tag_count(model));
    put_array(bytes, features->slot_trust, head.length);
    put_bags(bytes, features->slot_evidence, head.length);
    for (int token = 0; token < head.length; token++) {
        const int tag = right_tag(model, &writer->batch, row, features, token);
        put_array(bytes, &tag, 1);
    }
}

static SlotCase take_slot_case(char **place, const CaseHead *head) {
    const int size = head->length * (1 + 2 * head->classes);
    SlotCase one = {
        .ruled = {.length = head->length, .labels = head->classes, .rules_kept = head->rules_kept},
        .spans = head->answer};
    one.network = take_array(place, size);
    one.tagger = take_array(place, size);
    one.ruled.trust = take_array(place, head->length);
    one.ruled.evidence = take_bags(place, head->length);
    one.tags = take_array(place, head->length);
    return one;
}

static void take_calls(CaseWriter *writer, Range rows) {
    const Batch *batch = writer->source->batch;
    int number = 0;
    BATCH_EACH_CALL(call, batch) {
        if (number++ % writer->source->stride != 0 || call.start < rows.start || call.start >= rows.end)
            continue;
        batch_append(&writer->batch, batch, call);
        for (int row = call.start; row < call.end; row++)
            VECTOR_PUSH(writer->rows, row);
    }
}

void cases_write(Buffer *bytes, const CaseSource *source, Range rows) {
    CaseWriter writer = {.source = source, .views = adviser_advises(source->adviser) ? TEACHER_VIEWS : 0};
    const int intents = dict_count(&source->options->model->intents);
    take_calls(&writer, rows);
    for (int view = 0; view < writer.views; view++) {
        writer.advice[view] =
            matrix_of(NEW_ARRAY(float, writer.batch.rows *intents), writer.batch.rows, intents);
        adviser_score(source->adviser, view, writer.advice[view], &writer.batch);
    }
    LabelOptions options = *source->options;
    options.afresh = true;
    options.keep_tag_logits = !source->logged;
    Labeller *labeller = labeller_create(&options);
    for (Range step = {0}; labeller_step(labeller, &writer.batch, &step); pulse_beat())
        for (int row = step.start; row < step.end; row++) {
            if (labeller_opinions(labeller, row) != NULL)
                write_intent_case(bytes, &writer, row, labeller_opinions(labeller, row));
            if (labeller_sentence(labeller, row)->tag_logits != NULL && batch_knows_slots(&writer.batch, row))
                write_slot_case(bytes, &writer, row, labeller_sentence(labeller, row));
        }
    labeller_destroy(labeller);
    for (int view = 0; view < writer.views; view++)
        free(writer.advice[view].data);
    batch_free(&writer.batch);
    VECTOR_FREE(writer.rows);
}

void cases_read(Cases *cases, Str bytes) {
    char *place = arena_copy(&cases->arena, bytes.data, bytes.size, 1);
    for (const char *end = place + bytes.size; place < end;) {
        const CaseHead *head = take_array(&place, sizeof *head / sizeof(float));
        if (head->length > 0)
            VECTOR_PUSH(cases->slots, take_slot_case(&place, head));
        else if (head->answer != NONE)
            VECTOR_PUSH(cases->labelled, take_intent_case(&place, head));
        else
            VECTOR_PUSH(cases->logged, take_intent_case(&place, head));
        cases->intents = head->length > 0 ? cases->intents : head->classes;
    }
}

void cases_free(Cases *cases) {
    VECTOR_FREE(cases->labelled);
    VECTOR_FREE(cases->logged);
    VECTOR_FREE(cases->slots);
    arena_free(&cases->arena);
}
