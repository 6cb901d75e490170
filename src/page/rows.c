#include "page/rows.h"

#include "base/log.h"
#include "base/stop.h"
#include "batch/copy.h"
#include "label/labeller.h"
#include "page/brief.h"
#include "page/survey.h"

/* All zeros is empty. */
typedef struct {
    Dict texts;
    IntVector examples; /* by text: the first that has it */
    VECTOR(bool) met;   /* likewise */
} GoldIndex;

static void index_gold(GoldIndex *index, const Batch *gold) {
    for (int row = 0; gold != NULL && row < gold->rows; row++)
        if ((size_t)dict_add(&index->texts, batch_text(gold, COLUMN_TEXT, row)) == index->examples.count)
            VECTOR_PUSH(index->examples, row);
    VECTOR_ZERO(index->met, index->examples.count);
}

static int find_gold(GoldIndex *index, Str text) {
    const int id = index->examples.count > 0 ? dict_find(&index->texts, text) : NONE;
    if (id == NONE)
        return NONE;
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

static bool add_result(RowSurvey *survey, Result *result, const Batch *gold, Error *error) {
    GoldIndex index = {0};
    int row = 0;
    bool ok = true;
    index_gold(&index, gold);
    for (int64_t i = 0, rows = result_header_rows(&result->header);
         i < rows && (ok = stop_check(error) && result_row(result, i, &row, error)); i++) {
        const int example = find_gold(&index, batch_text(&result->batch, COLUMN_TEXT, row));
        if (example != NONE)
            batch_copy_set(&result->batch, row, gold, example, SET_GOLD);
        survey_add(survey, &result->batch, row);
    }
    ok = ok && check_gold_was_met(&index, error);
    dict_free(&index.texts);
    VECTOR_FREE(index.examples);
    VECTOR_FREE(index.met);
    return ok;
}

/* `rules` is NULL for no attention. */
static bool write_survey(JsonWriter *json, const RowSurvey *survey, const Model *model, const RuleSet *rules,
                         Error *error) {
    Attender *attender = rules != NULL ? attender_create(model, rules) : NULL;
    const bool ok = survey_write(json, survey, attender, error);
    if (attender != NULL)
        attender_destroy(attender);
    return ok;
}

bool page_survey_result(JsonWriter *json, const Page *page, Error *error) {
    ResultHeader *header = &page->results[NEW]->header;
    const RuleFiles files = {header->rule_file_names, header->rule_file_contents};
    RuleSet *rules = page->labelled_by != NULL ? ruleset_restore(&files, error) : NULL;
    if (page->labelled_by != NULL && rules == NULL)
        log_warning("the examples show no attention, since the result's rules do not load: %s",
                    error->message);
    RowSurvey *survey = survey_create(&(SurveyOptions){
        &header->legend, &header->rule_sources, (int)result_names(header, NAMES_INTENTS)->count,
        page->time_column, page_has_brief(page) ? DATA_BESIDE_BRIEF_BYTES : DATA_TOTAL_BYTES});
    const bool ok = add_result(survey, page->results[NEW], page->gold, error) &&
                    write_survey(json, survey, page->labelled_by, rules, error);
    survey_destroy(survey);
    ruleset_destroy(rules);
    return ok;
}

bool page_survey_gold(JsonWriter *json, const Page *page, Error *error) {
    RuleSet *rules = ruleset_restore(&page->model->rules, error);
    if (rules == NULL)
        return false;
    const LabelOptions options = {.model = page->model, .rules = rules, .precision = PRECISION_INT8};
    StrVector sources = {0};
    Batch batch = {0};
    for (size_t i = 0; i < rules->rules.count; i++)
        VECTOR_PUSH(sources, rules->rules.items[i].source);
    label_options_fill_legend(&options, batch_legend(&batch));
    batch_append_all(&batch, page->gold);
    batch_clear_column(&batch, COLUMN_ID);
    label_batch(&batch, &options);
    RowSurvey *survey = survey_create(
        &(SurveyOptions){batch.legend, &sources, dict_count(&page->model->intents), NULL, DATA_TOTAL_BYTES});
    for (int row = 0; row < batch.rows; row++)
        survey_add(survey, &batch, row);
    const bool ok = write_survey(json, survey, page->model, rules, error);
    survey_destroy(survey);
    ruleset_destroy(rules);
    batch_free(&batch);
    VECTOR_FREE(sources);
    return ok;
}
