#include "page/survey.h"

#include "inspect/describe.h"
#include "page/data.h"
#include "page/timeline.h"

enum { CONFIDENCE_BINS = 20, VALUES_COUNTED = 1 << 15, VALUES_SHOWN = 12, SERIES_LIMIT = 100 };
enum { GROUP_REJECTED, FIRST_INTENT_GROUP }; /* an intent has two: its sure rows, and the others */

struct Survey {
    SurveyOptions options;
    int64_t statuses[ROW_STATUS_COUNT];
    Counter intents;            /* of labelled rows; no intent is "" */
    VECTOR(double) confidences; /* by intent: their sum */
    int64_t bins[CONFIDENCE_BINS];
    Counter slots;
    VECTOR(Counter) values; /* by slot */
    int64_t *fired;         /* by rule */
    int64_t covered;        /* rows that any rule matched */
    Timeline timeline;
    Metrics metrics;
    Counter confusions; /* by gold intent, NUL, and predicted intent */
    Gallery *gallery;
    Buffer key;
};

Survey *survey_create(const SurveyOptions *options) {
    Survey *survey = NEW(Survey);
    survey->options = *options;
    survey->fired = NEW_ARRAY(int64_t, options->rule_names->count);
    survey->timeline.column = options->time_column != NULL ? str_copy(str_from(options->time_column)) : NULL;
    survey->gallery = gallery_create(FIRST_INTENT_GROUP + 2 * (options->intents + 1), options->rule_names);
    return survey;
}

void survey_destroy(Survey *survey) {
    if (survey == NULL)
        return;
    for (size_t i = 0; i < survey->values.count; i++)
        counter_free(&survey->values.items[i]);
    counter_free(&survey->intents);
    counter_free(&survey->slots);
    counter_free(&survey->confusions);
    VECTOR_FREE(survey->confidences);
    VECTOR_FREE(survey->values);
    VECTOR_FREE(survey->key);
    timeline_free(&survey->timeline);
    metrics_free(&survey->metrics);
    gallery_destroy(survey->gallery);
    free(survey->fired);
    free(survey);
}

static Str lower_case(Buffer *lower, Str text) {
    lower->count = 0;
    for (size_t i = 0; i < text.size; i++)
        buffer_push(lower, ascii_lower(text.data[i]));
    return buffer_str(lower);
}

static void add_slots(Survey *survey, const ShownRow *row) {
    SpanCursor cursor = {.text = row->text};
    Str values = row->slot_values;
    for (int i = 0; i < row->labels.span_count; i++) {
        const Span *span = &row->labels.spans[i];
        const size_t slot = (size_t)counter_add(&survey->slots, span->label, 1);
        if (slot >= survey->values.count)
            VECTOR_PUSH(survey->values, (Counter){.limit = VALUES_COUNTED});
        const Str text = span_cursor_take(&cursor, span->start, span->end);
        const Str value = slot_values_next(&values);
        counter_add(&survey->values.items[slot],
                    value.size > 0 ? str_brief(value) : lower_case(&survey->key, str_brief(text)), 1);
    }
}

static void add_gold(Survey *survey, const ShownRow *row) {
    metrics_add(&survey->metrics, &row->gold->labels, row->gold->slots_known, &row->labels);
    if (row->gold->labels.intent.size == 0)
        return;
    survey->key.count = 0;
    buffer_printf(&survey->key, "%.*s%c%.*s", STR_ARGS(row->gold->labels.intent), '\0',
                  STR_ARGS(row->labels.intent));
    counter_add(&survey->confusions, buffer_str(&survey->key), 1);
}

void survey_add(Survey *survey, const ShownRow *row) {
    survey->statuses[row->status]++;
    if (row->status == ROW_REJECTED)
        gallery_offer(survey->gallery, GROUP_REJECTED, row);
    if (row->status != ROW_LABELLED)
        return;
    const int intent = counter_add(&survey->intents, row->labels.intent, 1);
    const double confidence = row->confidence > 0 ? MIN((double)row->confidence, 1) : 0;
    if ((size_t)intent >= survey->confidences.count)
        VECTOR_PUSH(survey->confidences, 0);
    survey->confidences.items[intent] += confidence;
    survey->bins[MIN((int)(confidence * CONFIDENCE_BINS), CONFIDENCE_BINS - 1)]++;
    survey->covered += row->fired_count > 0;
    for (int i = 0; i < row->fired_count; i++)
        survey->fired[row->fired[i]]++;
    add_slots(survey, row);
    timeline_add(&survey->timeline, row->columns, intent);
    if (row->gold != NULL)
        add_gold(survey, row);
    const bool doubtful = row->gold != NULL ? row_has_wrong_intent(row) : confidence < 0.5;
    gallery_offer(survey->gallery, FIRST_INTENT_GROUP + 2 * intent + doubtful, row);
}

typedef void ItemWriter(Buffer *out, const Survey *survey, int id);

/* A list of objects, each with its `count`, the largest first. */
static void write_ranked(Buffer *out, const char *key, const Survey *survey, const int64_t *counts,
                         size_t size, ItemWriter *write) {
    int *ranked = counts_rank(counts, size);
    data_open(out, key, '[');
    for (size_t i = 0, start = out->count; i < size && data_has_room(out, start); i++) {
        data_open(out, NULL, '{');
        data_count(out, "count", counts[ranked[i]]);
        write(out, survey, ranked[i]);
        data_close(out, '}');
    }
    data_close(out, ']');
    free(ranked);
}

static void write_intent(Buffer *out, const Survey *survey, int id) {
    data_text(out, "name", dict_key(&survey->intents.keys, id));
    data_number(out, "confidence", survey->confidences.items[id] / (double)survey->intents.counts.items[id]);
}

static void write_slot(Buffer *out, const Survey *survey, int id) {
    const Counter *values = &survey->values.items[id];
    int *ranked = counts_rank(values->counts.items, values->counts.count);
    data_text(out, "name", dict_key(&survey->slots.keys, id));
    if (!values->forgot)
        data_count(out, "distinct", dict_count(&values->keys));
    data_open(out, "values", '[');
    for (size_t i = 0; i < MIN(values->counts.count, VALUES_SHOWN); i++) {
        data_open(out, NULL, '{');
        data_text(out, "name", dict_key(&values->keys, ranked[i]));
        data_count(out, "count", values->counts.items[ranked[i]]);
        data_close(out, '}');
    }
    data_close(out, ']');
    free(ranked);
}

static void write_rule(Buffer *out, const Survey *survey, int id) {
    data_text(out, "name", survey->options.rule_names->items[id]);
    data_text(out, "source", survey->options.rule_sources->items[id]);
}

static void write_confusion(Buffer *out, const Survey *survey, int id) {
    const Str key = dict_key(&survey->confusions.keys, id);
    const size_t middle = str_find(key, '\0');
    data_text(out, "from", str_slice(key, 0, middle));
    data_text(out, "to", str_after(key, middle + 1));
}

static void write_totals(Buffer *out, const Survey *survey) {
    int64_t unmatched = 0;
    for (size_t i = 0; i < survey->options.rule_names->count; i++)
        unmatched += survey->fired[i] == 0;
    for (int status = 0; status < ROW_STATUS_COUNT; status++)
        data_count(out, ROW_STATUS_NAMES[status], survey->statuses[status]);
    data_count(out, "covered", survey->covered);
    data_count(out, "intent_count", dict_count(&survey->intents.keys));
    data_count(out, "slot_count", dict_count(&survey->slots.keys));
    data_count(out, "rule_count", (int64_t)survey->options.rule_names->count);
    data_count(out, "unmatched_rules", unmatched);
    data_open(out, "confidence", '[');
    for (int bin = 0; bin < CONFIDENCE_BINS; bin++)
        data_count(out, NULL, survey->bins[bin]);
    data_close(out, ']');
}

static void write_scores(Buffer *out, const Survey *survey) {
    Buffer scores = {0};
    describe_scores(&scores, &survey->metrics);
    data_lines(out, "scores", buffer_str(&scores));
    write_ranked(out, "confusions", survey, survey->confusions.counts.items, survey->confusions.counts.count,
                 write_confusion);
    VECTOR_FREE(scores);
}

bool survey_write(Buffer *out, const Survey *survey, Attender *attender, Error *error) {
    const Counter *intents = &survey->intents;
    if (survey->options.time_column != NULL && survey->timeline.rows == 0 && intents->counts.count > 0)
        return FAIL_USAGE(error,
                          "no row has a time in a column \"%s\"; name one that holds ISO 8601 or Unix times, "
                          "as `retag export` shows them",
                          survey->options.time_column);
    int *ranked = counts_rank(intents->counts.items, intents->counts.count);
    data_open(out, "survey", '{');
    write_totals(out, survey);
    write_ranked(out, "intents", survey, intents->counts.items, intents->counts.count, write_intent);
    write_ranked(out, "slots", survey, survey->slots.counts.items, survey->slots.counts.count, write_slot);
    write_ranked(out, "rules", survey, survey->fired, survey->options.rule_names->count, write_rule);
    timeline_write(out, &survey->timeline, ranked, MIN(dict_count(&intents->keys), SERIES_LIMIT));
    if (survey->metrics.rows > 0)
        write_scores(out, survey);
    gallery_write(out, survey->gallery, attender);
    data_close(out, '}');
    free(ranked);
    return true;
}
