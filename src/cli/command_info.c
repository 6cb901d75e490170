#include "cli/command.h"
#include "cli/output.h"
#include "inspect/describe.h"
#include "study/tables.h"

static const Option FILE_OPERAND = {"input", 0, "FILE.h5", OPTION_PATH | OPTION_REQUIRED,
                                    "a file that retag wrote"};

static bool add_model(Buffer *text, const char *path, Error *error) {
    Model *model = model_load(path, error);
    if (model == NULL)
        return false;
    describe_model(text, model);
    model_destroy(model);
    return true;
}

static bool add_result(Buffer *text, const char *path, Error *error) {
    Result *result = result_open(path, error);
    if (result == NULL)
        return false;
    describe_result(text, &result->header);
    result_close(result);
    return true;
}

static bool add_sweep(Buffer *text, const char *path, Error *error) {
    Sweep sweep = {0};
    const bool ok = sweep_load(&sweep, path, error);
    if (ok)
        sweep_describe(text, &sweep);
    sweep_free(&sweep);
    return ok;
}

static const struct {
    const StoreFormat *format;
    bool (*add)(Buffer *text, const char *path, Error *error);
} KINDS[] = {{&MODEL_FORMAT, add_model}, {&RESULT_FORMAT, add_result}, {&SWEEP_FORMAT, add_sweep}};

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    const char *path = arguments_text(arguments, &FILE_OPERAND);
    Store *store = store_open(path, NULL, error);
    if (store == NULL)
        return false;
    size_t kind = 0;
    while (kind < COUNT_OF(KINDS) && !store_is(store, KINDS[kind].format))
        kind++;
    const int version = store_version(store);
    store_close(store);
    if (kind == COUNT_OF(KINDS))
        return FAIL(error, "%s is a kind of file that this retag does not know; upgrade retag", path);
    Buffer text = {0};
    buffer_printf(&text, "format        retag-%s, version %d\n", KINDS[kind].format->name, version);
    const bool ok = KINDS[kind].add(&text, path, error) && print_output(buffer_str(&text), error);
    VECTOR_FREE(text);
    return ok;
}

const Command COMMAND_INFO = {
    .signature = {"info", &FILE_OPERAND, (const Option *const[]){NULL}},
    .summary = "Describe a model, result or sweep file",
    .example = "retag info labels.h5",
    .run = run,
};
