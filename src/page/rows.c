#include "page/rows.h"

#include "base/log.h"
#include "base/stop.h"
#include "label/labeller.h"
#include "page/survey.h"

/* All zeros is empty. */
typedef struct {
    Dict texts;
    VECTOR(const Example *) examples; /* by text: the first that has it */
    VECTOR(bool) met;                 /* likewise */
} GoldIndex;

static void index_gold(GoldIndex *index, const Examples *gold) {
    for (size_t i = 0; gold != NULL && i < gold->count; i++)
        if ((size_t)dict_add(&index->texts, gold->items[i].text) == index->examples.count)
            VECTOR_PUSH(index->examples, &gold->items[i]);
    VECTOR_ZERO(index->met, index->examples.count);
}

static const Example *find_gold(GoldIndex *index, Str text) {
    const int id = index->examples.count > 0 ? dict_find(&index->texts, text) : NONE;
    if (id == NONE)
        return NULL;
    index->met.items[id] = true;
    return index->examples.items[id];
}

static bool check_gold_was_met(const GoldIndex *index, Error *error) {
    size_t missing = 0;
    for (size_t i = 0; i < index->met.count; i++)
        missing += !index->met.items[i];
    if (missing > 0 && missing == index->met.count)
        return FAIL(error, "no row has the text of a row of the gold data; annotate that same data, or give "
                           "the model in place of the result");
    if (missing > 0)
        log_warning("%zu of the %zu gold texts are in no row, and go unscored; to score them all, give the "
                    "model in place of the result",
                    missing, index->met.count);
    return true;
}

static ShownRow show_row(const ResultHeader *header, const ResultRow *row, SpanVector *spans) {
    spans->count = 0;
    for (int i = 0; i < row->slot_count; i++)
        VECTOR_PUSH(*spans, (Span){.label = dict_key(&header->slots, row->slot_labels[i]),
                                   .start = row->slot_starts[i],
                                   .end = row->slot_ends[i]});
    const Str intent = row->intent != NONE ? dict_key(&header->intents, row->intent) : STR("");
    return (ShownRow){.status = row->status,
                      .id = row->id,
                      .file = header->input_paths.items[row->file],
                      .line = row->line,
                      .text = row->text,
                      .reason = row->reason,
                      .columns = row->extra,
                      .slot_values = row->slot_values,
                      .labels = {intent, spans->items, row->slot_count},
                      .confidence = row->confidence,
                      .fired = row->fired,
                      .fired_count = row->fired_count};
}

static bool add_result(Survey *survey, Result *result, const Examples *gold, Error *error) {
    GoldIndex index = {0};
    SpanVector spans = {0};
    ResultRow row;
    bool ok = true;
    index_gold(&index, gold);
    for (int64_t i = 0, rows = result_header_rows(&result->header);
         i < rows && (ok = stop_check(error) && result_row(result, i, &row, error)); i++) {
        ShownRow shown = show_row(&result->header, &row, &spans);
        shown.gold = find_gold(&index, row.text);
        survey_add(survey, &shown);
    }
    ok = ok && check_gold_was_met(&index, error);
    dict_free(&index.texts);
    VECTOR_FREE(index.examples);
    VECTOR_FREE(index.met);
    VECTOR_FREE(spans);
    return ok;
}

/* `rules` is NULL for no attention. */
static bool write_survey(Buffer *out, const Survey *survey, const Model *model, const RuleSet *rules,
                         Error *error) {
    Attender *attender = rules != NULL ? attender_create(model, rules) : NULL;
    const bool ok = survey_write(out, survey, attender, error);
    if (attender != NULL)
        attender_destroy(attender);
    return ok;
}

bool page_survey_result(Buffer *out, const Page *page, Error *error) {
    const ResultHeader *header = &page->results[NEW]->header;
    const RuleFiles files = {header->rule_file_names, header->rule_file_contents};
    RuleSet *rules = page->labelled_by != NULL ? ruleset_restore(&files, error) : NULL;
    if (page->labelled_by != NULL && rules == NULL)
        log_warning("the examples show no attention, since the result's rules do not load: %s",
                    error->message);
    Survey *survey = survey_create(&(SurveyOptions){&header->rule_names, &header->rule_sources,
                                                    dict_count(&header->intents), page->time_column});
    const bool ok = add_result(survey, page->results[NEW], page->gold, error) &&
                    write_survey(out, survey, page->labelled_by, rules, error);
    survey_destroy(survey);
    ruleset_destroy(rules);
    return ok;
}

static void add_prediction(Survey *survey, const Example *example, const Prediction *prediction) {
    survey_add(survey, &(ShownRow){.status = prediction->empty ? ROW_EMPTY : ROW_LABELLED,
                                   .file = str_from(example->path),
                                   .line = example->line,
                                   .text = example->text,
                                   .labels = prediction->labels,
                                   .confidence = prediction->confidence,
                                   .fired = prediction->fired,
                                   .fired_count = prediction->fired_count,
                                   .gold = example});
}

static void add_examples(Survey *survey, const LabelOptions *options, const Examples *examples) {
    Labeller *labeller = labeller_create(options);
    for (size_t next = 0; next < examples->count;) {
        const Example *batch = &examples->items[next];
        int count = 0;
        while (next < examples->count && !labeller_is_full(labeller))
            labeller_add(labeller, examples->items[next++].text);
        const Prediction *predictions = labeller_run(labeller, &count);
        for (int i = 0; i < count; i++)
            add_prediction(survey, &batch[i], &predictions[i]);
    }
    labeller_destroy(labeller);
}

bool page_survey_gold(Buffer *out, const Page *page, Error *error) {
    RuleSet *rules = ruleset_restore(&page->model->rules, error);
    if (rules == NULL)
        return false;
    StrVector names = {0};
    StrVector sources = {0};
    for (size_t i = 0; i < rules->rules.count; i++) {
        VECTOR_PUSH(names, rules->rules.items[i].name);
        VECTOR_PUSH(sources, rules->rules.items[i].source);
    }
    Survey *survey =
        survey_create(&(SurveyOptions){&names, &sources, dict_count(&page->model->intents), NULL});
    add_examples(survey, &(LabelOptions){.model = page->model, .rules = rules, .precision = PRECISION_INT8},
                 page->gold);
    const bool ok = write_survey(out, survey, page->model, rules, error);
    survey_destroy(survey);
    ruleset_destroy(rules);
    VECTOR_FREE(names);
    VECTOR_FREE(sources);
    return ok;
}
