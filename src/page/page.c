#include "page/page.h"

#include "base/version.h"
#include "inspect/describe.h"
#include "inspect/diff.h"
#include "page/data.h"
#include "page/rows.h"
#include "study/tables.h"

static void write_result(Buffer *out, const ResultHeader *header) {
    Buffer text = {0};
    data_open(out, "result", '{');
    describe_result(&text, header);
    data_lines(out, "about", buffer_str(&text));
    text.count = 0;
    describe_problems(&text, header);
    data_lines(out, "problems", buffer_str(&text));
    data_text(out, "model", header->model);
    data_close(out, '}');
    VECTOR_FREE(text);
}

static void write_old_intents(Buffer *out, const ResultHeader *old) {
    data_open(out, "old_intents", '[');
    for (size_t i = 0, start = out->count; i < old->intent_counts.count && data_has_room(out, start); i++) {
        data_open(out, NULL, '{');
        data_text(out, "name", old->intents.keys.items[i]);
        data_count(out, "count", old->intent_counts.items[i]);
        data_close(out, '}');
    }
    data_close(out, ']');
}

static bool write_diff(Buffer *out, Result *const results[SIDES], Error *error) {
    Diff diff = {0};
    Buffer json = {0};
    const bool ok = diff_make(&diff, results, error);
    if (ok) {
        diff_write_json(&json, &diff);
        data_json(out, "diff", buffer_str(&json));
        write_old_intents(out, &results[OLD]->header);
    }
    VECTOR_FREE(json);
    diff_free(&diff);
    return ok;
}

/* A long history is thinned evenly. */
static void write_epochs(Buffer *out, const Model *model) {
    enum { EPOCHS_SHOWN = 500 };
    const size_t count = model->history.count;
    data_open(out, "epochs", '[');
    for (size_t i = 0; i < count; i += DIVIDE_UP(count, EPOCHS_SHOWN)) {
        const Epoch *epoch = &model->history.items[i];
        data_open(out, NULL, '{');
        data_count(out, "epoch", (int64_t)i + 1);
        data_number(out, "loss", epoch->loss);
        data_number(out, "gradient_norm", epoch->gradient_norm);
        data_number(out, "dev_accuracy", epoch->dev_accuracy);
        data_number(out, "dev_f1", epoch->dev_f1);
        data_close(out, '}');
    }
    data_close(out, ']');
}

static void write_model(Buffer *out, const Model *model) {
    Buffer text = {0};
    describe_model(&text, model);
    data_open(out, "model", '{');
    data_lines(out, "about", buffer_str(&text));
    data_count(out, "examples", model->examples);
    data_count(out, "weights", (int64_t)model->parameters.count);
    data_count(out, "intents", dict_count(&model->intents));
    data_count(out, "slots", dict_count(&model->slots));
    data_count(out, "best_epoch", model->best_epoch);
    write_epochs(out, model);
    data_close(out, '}');
    VECTOR_FREE(text);
}

static void write_sweep(Buffer *out, const Sweep *sweep) {
    enum { PLOT_BYTES = 3 * DATA_LIST_BYTES };
    Buffer text = {0};
    data_open(out, "sweep", '{');
    sweep_describe(&text, sweep);
    data_lines(out, "about", buffer_str(&text));
    text.count = 0;
    sweep_write_svg(&text, sweep);
    if (text.count < PLOT_BYTES)
        data_document(out, "plot", buffer_str(&text));
    sweep_write_page_tables(out, sweep);
    data_close(out, '}');
    VECTOR_FREE(text);
}

static bool write_data(Buffer *out, const Page *page, Error *error) {
    data_open(out, NULL, '{');
    data_text(out, "title", page->title);
    data_text(out, "version", STR(RETAG_VERSION));
    if (page->sweep != NULL)
        write_sweep(out, page->sweep);
    if (page->model != NULL)
        write_model(out, page->model);
    if (page->results[NEW] != NULL)
        write_result(out, &page->results[NEW]->header);
    bool ok = page->results[OLD] == NULL || write_diff(out, page->results, error);
    if (page->results[NEW] != NULL)
        ok = ok && page_survey_result(out, page, error);
    else if (page->model != NULL && page->gold != NULL)
        ok = ok && page_survey_gold(out, page, error);
    data_close(out, '}');
    return ok;
}

bool page_write(Buffer *out, const Page *page, Error *error) {
    Buffer data = {0};
    const bool ok = write_data(&data, page, error);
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
