#include "page/page.h"

#include "base/version.h"
#include "inspect/describe.h"
#include "inspect/diff.h"
#include "page/brief.h"
#include "page/rows.h"
#include "study/tables.h"

static void write_result(JsonWriter *json, const ResultHeader *header) {
    Buffer text = {0};
    json_open(json, "result", JSON_OBJECT);
    describe_result(&text, header);
    json_put_lines(json, "about", buffer_str(&text));
    text.count = 0;
    describe_problems(&text, header);
    json_put_lines(json, "problems", buffer_str(&text));
    json_put_text(json, "model", header->model);
    json_close(json);
    VECTOR_FREE(text);
}

static void write_old_intents(JsonWriter *json, const ResultHeader *old) {
    json_open(json, "old_intents", JSON_ARRAY);
    for (size_t i = 0; i < old->counts[COLUMN_INTENT].count && json_has_room(json); i++) {
        json_open(json, NULL, JSON_OBJECT);
        json_put_text(json, "name", result_names(old, NAMES_INTENTS)->items[i]);
        json_put_integer(json, "count", old->counts[COLUMN_INTENT].items[i]);
        json_close(json);
    }
    json_close(json);
}

static bool write_diff(JsonWriter *json, Result *const results[SIDES], Error *error) {
    Diff diff = {0};
    const bool ok = diff_make(&diff, results, error);
    if (ok) {
        json_open(json, "diff", JSON_OBJECT);
        diff_write_json(json, &diff);
        json_close(json);
        write_old_intents(json, &results[OLD]->header);
    }
    diff_free(&diff);
    return ok;
}

/* A long history is thinned evenly. */
static void write_epochs(JsonWriter *json, const Model *model) {
    enum { EPOCHS_SHOWN = 500 };
    const size_t count = model->history.count;
    json_open(json, "epochs", JSON_ARRAY);
    for (size_t i = 0; i < count; i += DIVIDE_UP(count, EPOCHS_SHOWN)) {
        const Epoch *epoch = &model->history.items[i];
        json_open(json, NULL, JSON_OBJECT);
        json_put_integer(json, "epoch", (int64_t)i + 1);
        json_put_real(json, "loss", epoch->loss);
        json_put_real(json, "gradient_norm", epoch->gradient_norm);
        json_put_real(json, "dev_accuracy", epoch->dev_accuracy);
        json_put_real(json, "dev_f1", epoch->dev_f1);
        json_close(json);
    }
    json_close(json);
}

static void write_model(JsonWriter *json, const Model *model) {
    Buffer text = {0};
    describe_model(&text, model);
    json_open(json, "model", JSON_OBJECT);
    json_put_lines(json, "about", buffer_str(&text));
    json_put_integer(json, "examples", model->examples);
    json_put_integer(json, "weights", (int64_t)model->parameters.count);
    json_put_integer(json, "intents", dict_count(&model->intents));
    json_put_integer(json, "slots", dict_count(&model->slots));
    json_put_integer(json, "best_epoch", model->best_epoch);
    write_epochs(json, model);
    json_close(json);
    VECTOR_FREE(text);
}

static void write_sweep(JsonWriter *json, const Sweep *sweep) {
    enum { PLOT_BYTES = 3 * DATA_LIST_BYTES };
    Buffer text = {0};
    json_open(json, "sweep", JSON_OBJECT);
    sweep_describe(&text, sweep);
    json_put_lines(json, "about", buffer_str(&text));
    text.count = 0;
    sweep_write_svg(&text, sweep);
    if (text.count < PLOT_BYTES)
        json_put_whole_text(json, "plot", buffer_str(&text));
    sweep_write_json_tables(json, sweep);
    json_close(json);
    VECTOR_FREE(text);
}

static bool write_data(JsonWriter *json, const Page *page, Error *error) {
    json_open(json, NULL, JSON_OBJECT);
    json_put_text(json, "title", page->title);
    json_put_text(json, "version", STR(RETAG_VERSION));
    if (page->sweep != NULL)
        write_sweep(json, page->sweep);
    if (page->model != NULL)
        write_model(json, page->model);
    if (page->results[NEW] != NULL)
        write_result(json, &page->results[NEW]->header);
    bool ok = page->results[OLD] == NULL || write_diff(json, page->results, error);
    ok = ok && (!page_has_brief(page) || brief_write(json, page, error)); /* before gold adds to the labels */
    if (page->results[NEW] != NULL)
        ok = ok && page_survey_result(json, page, error);
    else if (page->model != NULL && page->gold != NULL)
        ok = ok && page_survey_gold(json, page, error);
    json_close(json);
    return ok;
}

bool page_write(Buffer *out, const Page *page, Error *error) {
    Buffer data = {0};
    JsonWriter json = {&data, .for_html = true, .text_limit = DATA_TEXT_LIMIT, .list_bytes = DATA_LIST_BYTES};
    const bool ok = write_data(&json, page, error);
    buffer_printf(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<title>retag report</title>\n<style>\n%s</style>\n<body>\n"
        "<noscript>This page draws itself with JavaScript. It uses no network.</noscript>\n"
        "<script type=\"application/json\" id=\"data\">%s</script>\n<script>\n%s</script>\n</html>\n",
        PAGE_STYLE, buffer_terminated(&data), PAGE_SCRIPT);
    VECTOR_FREE(data);
    return ok;
}
