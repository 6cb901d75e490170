#include "base/log.h"
#include "cli/command.h"
#include "cli/output.h"
#include "model/model.h"
#include "store/result.h"
#include "study/tables.h"

static const Option FILES = {"input", 0, "FILE.h5", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED,
                             "files that retag wrote"};

static bool verify_model(const char *path, Error *error) {
    Model *model = model_load(path, error);
    RuleSet *rules = model != NULL ? ruleset_restore(&model->rules, error) : NULL;
    const bool ok = rules != NULL;
    ruleset_destroy(rules);
    model_destroy(model);
    return ok;
}

static bool verify_result(const char *path, uint64_t checksum, Error *error) {
    Result *result = result_reopen(path, checksum, error);
    const bool ok = result != NULL && result_verify(result, error);
    result_close(result);
    return ok;
}

static bool verify_sweep(const char *path, Error *error) {
    Sweep sweep = {0};
    const bool ok = sweep_load(&sweep, path, error);
    sweep_free(&sweep);
    return ok;
}

static bool verify_file(const char *path, Error *error) {
    Store *store = store_open(path, NULL, error);
    if (store == NULL)
        return false;
    const bool whole =
        store_is(store, &MODEL_FORMAT)    ? verify_model(path, error)
        : store_is(store, &RESULT_FORMAT) ? verify_result(path, store_checksum(store), error)
        : store_is(store, &SWEEP_FORMAT)
            ? verify_sweep(path, error)
            : FAIL(error, "%s is a kind of file that this retag cannot verify; upgrade retag", path);
    store_close(store);
    char *line = str_format("%s: ok\n", path);
    const bool ok = whole && print_output(str_from(line), error);
    free(line);
    return ok;
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    const StrVector *paths = arguments_list(arguments, &FILES);
    if (paths->count == 1)
        return verify_file(paths->items[0].data, error);
    int failures = 0;
    for (size_t i = 0; i < paths->count; i++) {
        if (verify_file(paths->items[i].data, error))
            continue;
        if (error->status == STATUS_STOPPED)
            return false;
        log_warning("%s", error->message);
        failures++;
    }
    return failures == 0 ||
           FAIL(error, "%d of %zu files failed; the warnings say why", failures, paths->count);
}

const Command COMMAND_VERIFY = {
    .signature = {"verify", &FILES, (const Option *const[]){NULL}},
    .summary = "Check files' checksums, layout and every row",
    .example = "retag verify model.h5 results/latest.h5",
    .run = run,
};
