#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/options.h"
#include "page/page.h"

static const Option FILES = {"input", 0, "FILE.h5", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED,
                             "a result, or an old and a new one; a model; a sweep"};
static const Option MODEL = {"model", 0, "MODEL.h5", OPTION_PATH,
                             "the result's model, for attention (default: the one that it names)"};
static const Option GOLD = {"gold", 0, "DATA", OPTION_PATH | OPTION_LIST,
                            "labelled data, for scores and a confusion matrix"};
static const Option OUTPUT = {"output", 'o', "PAGE.html", OPTION_PATH | OPTION_REQUIRED, "the page to write"};

/* Owns what `page` points to. All zeros is empty. */
typedef struct {
    Page page;
    const char *result_path; /* of the new one */
    Model *model, *labelled_by;
    Sweep sweep;
    Batch gold;
    Buffer title;
} Sources;

static bool open_file(Sources *sources, const char *path, Error *error) {
    Page *page = &sources->page;
    Store *store = store_open(path, NULL, error);
    if (store == NULL)
        return false;
    bool ok = false;
    if (store_is(store, &RESULT_FORMAT) && page->results[OLD] == NULL) {
        page->results[OLD] = page->results[NEW];
        sources->result_path = path;
        ok = (page->results[NEW] = result_reopen(path, store_checksum(store), error)) != NULL;
    } else if (store_is(store, &MODEL_FORMAT) && page->model == NULL) {
        ok = (page->model = sources->model = model_load(path, error)) != NULL;
    } else if (store_is(store, &SWEEP_FORMAT) && page->sweep == NULL) {
        page->sweep = &sources->sweep;
        ok = sweep_load(&sources->sweep, path, error);
    } else {
        error_set(error, STATUS_USAGE,
                  "a page holds two results, one model and one sweep at most; leave out %s", path);
    }
    store_close(store);
    buffer_printf(&sources->title, "%s%s", sources->title.count > 0 ? ", " : "", path_name(path));
    return ok;
}

static bool made_result(const Model *model, const ResultHeader *header) {
    char *checksum = str_format("%016" PRIx64, model != NULL ? model->checksum : 0);
    const bool same = model != NULL && str_is(header->model_checksum, checksum);
    free(checksum);
    return same;
}

/* A result names its model as the command line did, so it is also looked for beside the result. */
static Model *load_named_model(const char *result_path, const ResultHeader *header) {
    char *beside = path_beside(result_path, str_from(path_name(header->model.data)));
    const char *const paths[] = {header->model.data, beside};
    Model *model = NULL;
    for (size_t i = 0; i < COUNT_OF(paths) && model == NULL; i++) {
        Error unused;
        model = model_load(paths[i], &unused);
        if (!made_result(model, header)) {
            model_destroy(model);
            model = NULL;
        }
    }
    free(beside);
    if (model == NULL)
        log_warning("the examples show no attention, since the model %s has moved or changed; name it with "
                    "--model",
                    header->model.data);
    return model;
}

static bool find_labelling_model(Sources *sources, const char *given, Error *error) {
    Page *page = &sources->page;
    if (page->results[NEW] == NULL)
        return given == NULL ||
               FAIL_USAGE(error, "--model goes with a result; for a page about a model, give it as FILE.h5");
    const ResultHeader *header = &page->results[NEW]->header;
    if (given != NULL) {
        page->labelled_by = sources->labelled_by = model_load(given, error);
        return page->labelled_by != NULL &&
               (made_result(page->labelled_by, header) ||
                FAIL(error, "%s is not the model that labelled %s; `retag info` shows both checksums", given,
                     sources->result_path));
    }
    if (made_result(page->model, header))
        page->labelled_by = page->model;
    else if (header->model.size > 0)
        page->labelled_by = sources->labelled_by = load_named_model(sources->result_path, header);
    return true;
}

static bool load_gold(Sources *sources, const Arguments *arguments, Error *error) {
    Page *page = &sources->page;
    const Model *model = page->results[NEW] != NULL ? page->labelled_by : page->model;
    ReadOptions read;
    if (arguments_text(arguments, &GOLD) == NULL)
        return true;
    if (page->results[NEW] == NULL && page->model == NULL)
        return FAIL_USAGE(error, "--gold goes with a result or a model; a sweep holds its own scores");
    if (!options_read(arguments, &read, error) ||
        !dataset_load(&sources->gold, arguments_list(arguments, &GOLD), &read, error))
        return false;
    if (model != NULL && model->settings.joined == JOINED_FIRST)
        batch_keep_first_intent(&sources->gold);
    page->gold = &sources->gold;
    return true;
}

static void free_sources(Sources *sources) {
    result_close(sources->page.results[OLD]);
    result_close(sources->page.results[NEW]);
    model_destroy(sources->model);
    model_destroy(sources->labelled_by);
    sweep_free(&sources->sweep);
    batch_free(&sources->gold);
    VECTOR_FREE(sources->title);
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    const StrVector *paths = arguments_list(arguments, &FILES);
    const char *output = arguments_text(arguments, &OUTPUT);
    Sources sources = {.page.time_column = arguments_text(arguments, &OPTION_TIME_COLUMN)};
    Buffer html = {0};
    bool ok = options_protect_inputs(arguments, &OUTPUT, error) && file_prepare_output(output, error);
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = open_file(&sources, paths->items[i].data, error);
    sources.page.title = buffer_str(&sources.title);
    ok = ok && find_labelling_model(&sources, arguments_text(arguments, &MODEL), error) &&
         load_gold(&sources, arguments, error) && page_write(&html, &sources.page, error) &&
         file_replace(output, buffer_str(&html), error);
    if (ok)
        log_info("wrote %s: %zu kB", output, DIVIDE_UP(html.count, 1000));
    VECTOR_FREE(html);
    free_sources(&sources);
    return ok;
}

const Command COMMAND_REPORT = {
    .signature = {"report", &FILES,
                  OPTIONS(&MODEL, &GOLD, READ_OPTIONS, DATA_OPTIONS, &OPTION_QUIET, &OUTPUT)},
    .summary = "Show results, a model or a sweep as one HTML page",
    .example = "retag report yesterday.h5 today.h5 -o today.html",
    .run = run,
};
