#include "page/survey.h"

#include "inspect/describe.h"
#include "page/timeline.h"

enum { CONFIDENCE_BINS = 20, VALUES_COUNTED = 1 << 15, VALUES_SHOWN = 12, SERIES_LIMIT = 100 };
enum { GROUP_REJECTED, FIRST_INTENT_GROUP }; /* an intent has two: its sure rows, and the others */

struct RowSurvey {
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

RowSurvey *survey_create(const SurveyOptions *options) {
    RowSurvey *survey = NEW(RowSurvey);
    survey->options = *options;
    survey->fired = NEW_ARRAY(int64_t, options->rule_sources->count);
    survey->timeline.column = options->time_column != NULL ? str_copy(str_from(options->time_column)) : NULL;
    survey->gallery = gallery_create(FIRST_INTENT_GROUP + 2 * (options->intents + 1), options->legend);
    return survey;
}

void survey_destroy(RowSurvey *survey) {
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

static void add_slots(RowSurvey *survey, const Batch *batch, int row) {
    SpanCursor cursor = {.text = batch_text(batch, COLUMN_TEXT, row)};
    Str values = batch_text(batch, COLUMN_SLOT_VALUES, row);
    for (int i = 0; i < batch_span_count(batch, SET_PREDICTED, row); i++) {
        const Span span = batch_span(batch, SET_PREDICTED, row, i);
        const size_t slot = (size_t)counter_add(&survey->slots, span.label, 1);
        if (slot >= survey->values.count)
            VECTOR_PUSH(survey->values, (Counter){.limit = VALUES_COUNTED});
        const Str text = span_cursor_take(&cursor, span.start, span.end);
        const Str value = slot_values_next(&values);
        counter_add(&survey->values.items[slot],
                    value.size > 0 ? str_brief(value) : lower_case(&survey->key, str_brief(text)), 1);
    }
}

static void add_gold(RowSurvey *survey, const Batch *batch, int row) {
    metrics_add_row(&survey->metrics, batch, row);
    if (batch_intent(batch, SET_GOLD, row).size == 0)
        return;
    survey->key.count = 0;
    buffer_printf(&survey->key, "%.*s%c%.*s", STR_ARGS(batch_intent(batch, SET_GOLD, row)), '\0',
                  STR_ARGS(batch_intent(batch, SET_PREDICTED, row)));
    counter_add(&survey->confusions, buffer_str(&survey->key), 1);
}

void survey_add(RowSurvey *survey, const Batch *batch, int row) {
    const int status = batch_number(batch, COLUMN_STATUS, row);
    const NumberList fired = batch_list(batch, COLUMN_FIRED, row);
    survey->statuses[status]++;
    if (status == ROW_REJECTED)
        gallery_offer(survey->gallery, GROUP_REJECTED, batch, row);
    if (status != ROW_LABELLED)
        return;
    const int intent = counter_add(&survey->intents, batch_intent(batch, SET_PREDICTED, row), 1);
    const double confidence = fmin(fmax(batch_real(batch, COLUMN_CONFIDENCE, row), 0), 1);
    if ((size_t)intent >= survey->confidences.count)
        VECTOR_PUSH(survey->confidences, 0);
    survey->confidences.items[intent] += confidence;
    survey->bins[MIN((int)(confidence * CONFIDENCE_BINS), CONFIDENCE_BINS - 1)]++;
    survey->covered += fired.count > 0;
    for (int i = 0; i < fired.count; i++)
        survey->fired[fired.items[i]]++;
    add_slots(survey, batch, row);
    timeline_add(&survey->timeline, batch, row, intent);
    if (batch_has_gold(batch, row))
        add_gold(survey, batch, row);
    const bool doubtful = batch_has_gold(batch, row) ? row_has_wrong_intent(batch, row) : confidence < 0.5;
    gallery_offer(survey->gallery, FIRST_INTENT_GROUP + 2 * intent + doubtful, batch, row);
}

typedef void ItemWriter(JsonWriter *json, const RowSurvey *survey, int id);

/* A list of objects, each with its `count`, the largest first. */
static void write_ranked(JsonWriter *json, const char *key, const RowSurvey *survey, const int64_t *counts,
                         size_t size, ItemWriter *write) {
    int *ranked = counts_rank(counts, size);
    json_open(json, key, JSON_ARRAY);
    for (size_t i = 0; i < size && json_has_room(json); i++) {
        json_open(json, NULL, JSON_OBJECT);
        json_put_integer(json, "count", counts[ranked[i]]);
        write(json, survey, ranked[i]);
        json_close(json);
    }
    json_close(json);
    free(ranked);
}

static void write_intent(JsonWriter *json, const RowSurvey *survey, int id) {
    json_put_text(json, "name", dict_key(&survey->intents.keys, id));
    json_put_real(json, "confidence",
                  survey->confidences.items[id] / (double)survey->intents.counts.items[id]);
}

static void write_slot(JsonWriter *json, const RowSurvey *survey, int id) {
    const Counter *values = &survey->values.items[id];
    int *ranked = counts_rank(values->counts.items, values->counts.count);
    json_put_text(json, "name", dict_key(&survey->slots.keys, id));
    if (!values->forgot)
        json_put_integer(json, "distinct", dict_count(&values->keys));
    json_open(json, "values", JSON_ARRAY);
    for (size_t i = 0; i < MIN(values->counts.count, VALUES_SHOWN); i++) {
        json_open(json, NULL, JSON_OBJECT);
        json_put_text(json, "name", dict_key(&values->keys, ranked[i]));
        json_put_integer(json, "count", values->counts.items[ranked[i]]);
        json_close(json);
    }
    json_close(json);
    free(ranked);
}

static void write_rule(JsonWriter *json, const RowSurvey *survey, int id) {
    json_put_text(json, "name", legend_name(survey->options.legend, NAMES_RULES, id));
    json_put_text(json, "source", survey->options.rule_sources->items[id]);
}

static void write_confusion(JsonWriter *json, const RowSurvey *survey, int id) {
    const Str key = dict_key(&survey->confusions.keys, id);
    const size_t middle = str_find(key, '\0');
    json_put_text(json, "from", str_slice(key, 0, middle));
    json_put_text(json, "to", str_after(key, middle + 1));
}

static void write_totals(JsonWriter *json, const RowSurvey *survey) {
    int64_t unmatched = 0;
    for (size_t i = 0; i < survey->options.rule_sources->count; i++)
        unmatched += survey->fired[i] == 0;
    for (int status = 0; status < ROW_STATUS_COUNT; status++)
        json_put_integer(json, row_status_name((RowStatus)status), survey->statuses[status]);
    json_put_integer(json, "covered", survey->covered);
    json_put_integer(json, "intent_count", dict_count(&survey->intents.keys));
    json_put_integer(json, "slot_count", dict_count(&survey->slots.keys));
    json_put_integer(json, "rule_count", (int64_t)survey->options.rule_sources->count);
    json_put_integer(json, "unmatched_rules", unmatched);
    json_open(json, "confidence", JSON_ARRAY);
    for (int bin = 0; bin < CONFIDENCE_BINS; bin++)
        json_put_integer(json, NULL, survey->bins[bin]);
    json_close(json);
}

static void write_scores(JsonWriter *json, const RowSurvey *survey) {
    Buffer scores = {0};
    describe_scores(&scores, &survey->metrics);
    json_put_lines(json, "scores", buffer_str(&scores));
    write_ranked(json, "confusions", survey, survey->confusions.counts.items, survey->confusions.counts.count,
                 write_confusion);
    VECTOR_FREE(scores);
}

bool survey_write(JsonWriter *json, const RowSurvey *survey, Attender *attender, Error *error) {
    const Counter *intents = &survey->intents;
    if (survey->options.time_column != NULL && strcmp(survey->options.time_column, "none") != 0 &&
        survey->timeline.rows == 0 && intents->counts.count > 0)
        return FAIL_USAGE(error,
                          "no row has a time in a column \"%s\"; name one that holds ISO 8601 or Unix times, "
                          "as `retag export` shows them",
                          survey->options.time_column);
    int *ranked = counts_rank(intents->counts.items, intents->counts.count);
    json_open(json, "survey", JSON_OBJECT);
    write_totals(json, survey);
    write_ranked(json, "intents", survey, intents->counts.items, intents->counts.count, write_intent);
    write_ranked(json, "slots", survey, survey->slots.counts.items, survey->slots.counts.count, write_slot);
    write_ranked(json, "rules", survey, survey->fired, survey->options.rule_sources->count, write_rule);
    timeline_write(json, &survey->timeline, ranked, MIN(dict_count(&intents->keys), SERIES_LIMIT));
    if (survey->metrics.rows > 0)
        write_scores(json, survey);
    gallery_write(json, survey->gallery, attender, survey->options.example_bytes);
    json_close(json);
    free(ranked);
    return true;
}
