#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/output.h"
#include "page/page.h"

static const Option FILES = {
    "input", 0, "FILE.h5", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED,
    "a result, or an old and a new one; its topics, from discover; a model; a sweep"};
static const Option AGAINST = {"against", 0, "OLD.h5", OPTION_PATH | OPTION_LIST,
                               "earlier nights' results, the oldest first, for trends"};
static const Option BY = {"by", 0, "COLUMN", OPTION_REPEATS,
                          "split by this carried column; may be repeated (default: those that make groups)"};
static const Option MODEL = {"model", 0, "MODEL.h5", OPTION_PATH,
                             "the result's model, for attention (default: the one that it names)"};
static const Option GOLD = {"gold", 0, "DATA", OPTION_PATH | OPTION_LIST,
                            "labelled data, for scores and a confusion matrix"};
static const Option OUTPUT = {"output", 'o', "PAGE.html", OPTION_PATH | OPTION_REQUIRED, "the page to write"};

/* Owns what `page` points to. All zeros is empty. */
typedef struct {
    Page page;
    const char *old_path, *topics_path;
    Arena arena;
    Model *model, *labelled_by;
    Sweep sweep;
    Batch gold;
    Buffer title;
} Sources;

static bool fail_too_many(const char *path, Error *error) {
    return FAIL_USAGE(
        error,
        "a page holds two results, one model and one sweep at most, and one result of discover; "
        "leave out %s, or give earlier nights with --against",
        path);
}

/* Takes `result`, which is NULL after a failure. */
static bool add_result(Sources *sources, Result *result, const char *path, Error *error) {
    Page *page = &sources->page;
    if (result == NULL)
        return false;
    const bool of_topics = result->header.topics.size > 0;
    if ((of_topics ? page->topics : page->results[OLD]) != NULL) {
        result_close(result);
        return fail_too_many(path, error);
    }
    if (of_topics) {
        page->topics = result;
        sources->topics_path = path;
        return true;
    }
    page->results[OLD] = page->results[NEW];
    page->results[NEW] = result;
    sources->old_path = page->result_path;
    page->result_path = path;
    return true;
}

static bool open_file(Sources *sources, const char *path, Error *error) {
    Page *page = &sources->page;
    Store *store = store_open(path, NULL, error);
    if (store == NULL)
        return false;
    bool ok = false;
    if (store_is(store, &RESULT_FORMAT)) {
        ok = add_result(sources, result_reopen(path, store_checksum(store), error), path, error);
    } else if (store_is(store, &MODEL_FORMAT) && page->model == NULL) {
        ok = (page->model = sources->model = model_load(path, error)) != NULL;
    } else if (store_is(store, &SWEEP_FORMAT) && page->sweep == NULL) {
        page->sweep = &sources->sweep;
        ok = sweep_load(&sources->sweep, path, error);
    } else {
        ok = fail_too_many(path, error);
    }
    store_close(store);
    buffer_printf(&sources->title, "%s%s", sources->title.count > 0 ? ", " : "", path_name(path));
    return ok;
}

/* Topics that were found in the text as it was before masking would quote it. */
static bool find_unmasked_row(Result *result, Result *topics, bool *found, Error *error) {
    int rows[2] = {0};
    for (int64_t i = 0; !*found && i < result_header_rows(&result->header); i++) {
        if (!result_row(result, i, &rows[0], error) || !result_row(topics, i, &rows[1], error))
            return false;
        const Str text = batch_text(&result->batch, COLUMN_TEXT, rows[0]);
        *found = str_count(text, MASK_CHARACTER) >
                     str_count(batch_text(&topics->batch, COLUMN_TEXT, rows[1]), MASK_CHARACTER) &&
                 !batch_is_rejected(&result->batch, rows[0]);
    }
    return true;
}

/* Without another result, the topics' own is the night. */
static bool join_topics(Sources *sources, Error *error) {
    Page *page = &sources->page;
    if (page->topics == NULL)
        return true;
    const ResultHeader *header = &page->topics->header;
    if (utf8_valid_prefix(header->topics) == header->topics.size)
        page->findings = json_parse(header->topics, &sources->arena, &(JsonFault){0});
    if (page->results[NEW] == NULL) {
        page->result_path = sources->topics_path;
        return (page->results[NEW] =
                    result_reopen(page->result_path, store_checksum(page->topics->store), error)) != NULL;
    }
    const ResultHeader *night = &page->results[NEW]->header;
    const bool other_rows = result_header_rows(header) != result_header_rows(night);
    bool unmasked = false;
    if (!other_rows && result_header_is_redacted(night) &&
        !find_unmasked_row(page->results[NEW], page->topics, &unmasked, error))
        return false;
    return (!other_rows && !unmasked) ||
           FAIL(error, "%s has %s %s; find the topics in the result itself: retag discover %s -o %s",
                sources->topics_path, other_rows ? "other rows than" : "text that is masked in",
                page->result_path, page->result_path, sources->topics_path);
}

/* The old result of a pair is the night before, unless --against gives it a place. */
static bool list_earlier(Sources *sources, const StrVector *against, Error *error) {
    Page *page = &sources->page;
    bool placed = sources->old_path == NULL;
    if (page->results[NEW] == NULL && against->count + page->split_columns->count > 0)
        return FAIL_USAGE(error, "--against and --by go with a result; give one as FILE.h5");
    for (size_t i = 0; i < against->count; i++) {
        placed = placed || path_is_same_file(against->items[i].data, sources->old_path);
        if (!path_is_same_file(against->items[i].data, page->result_path))
            VECTOR_PUSH(page->earlier, against->items[i]);
    }
    if (!placed)
        VECTOR_PUSH(page->earlier, str_from(sources->old_path));
    return true;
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
                     page->result_path));
    }
    if (made_result(page->model, header))
        page->labelled_by = page->model;
    else if (header->model.size > 0)
        page->labelled_by = sources->labelled_by = load_named_model(page->result_path, header);
    return true;
}

static bool load_gold(Sources *sources, const Arguments *arguments, Error *error) {
    Page *page = &sources->page;
    const Model *model = page->results[NEW] != NULL ? page->labelled_by : page->model;
    ReadOptions read;
    if (!arguments_have(arguments, &GOLD))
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
    result_close(sources->page.topics);
    VECTOR_FREE(sources->page.earlier);
    arena_free(&sources->arena);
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
    Sources sources = {.page.time_column = arguments_text(arguments, &OPTION_TIME_COLUMN),
                       .page.split_columns = arguments_list(arguments, &BY)};
    Buffer html = {0};
    bool ok = options_protect_inputs(arguments, &OUTPUT, error) && file_prepare_output(output, error);
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = open_file(&sources, paths->items[i].data, error);
    sources.page.title = buffer_str(&sources.title);
    ok = ok && join_topics(&sources, error) &&
         list_earlier(&sources, arguments_list(arguments, &AGAINST), error) &&
         find_labelling_model(&sources, arguments_text(arguments, &MODEL), error) &&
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
                  OPTIONS(&AGAINST, &BY, &MODEL, &GOLD, READ_OPTIONS, DATA_OPTIONS, &OPTION_QUIET, &OUTPUT)},
    .summary = "Show a night's calls and what changed, a model or a sweep as one HTML page",
    .example = "retag report today.h5 topics.h5 --against monday.h5 tuesday.h5 -o today.html",
    .run = run,
};
