#include "base/file.h"
#include "cli/command.h"
#include "cli/labelling.h"
#include "cli/options.h"
#include "cli/output.h"
#include "inspect/queue.h"

static const Option INPUT = {"input", 0, "INPUT", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED,
                             "files, folders or patterns to choose rows from"};
static const Option ROWS = {"rows", 'n', "N", 0, "how many to choose (default 100)"};
static const Option LABELLED = {"train", 0, "DATA", OPTION_PATH | OPTION_LIST,
                                "rows that have labels already; their texts are not chosen"};
static const Option OUTPUT = {"output", 'o', "FILE.csv", OPTION_PATH, "write here, not to standard output"};

/* A queue may have hours of somebody's corrections in it. */
static bool check_output(const char *path, Error *error) {
    return path == NULL ||
           (path_exists(path)
                ? FAIL(error, "%s exists, and may hold your labels; choose another name, or remove it", path)
                : file_prepare_output(path, error));
}

/* The options for reading describe the logs, so they serve for labelled data only if it needs them. */
static bool load_labelled(Batch *labelled, const StrVector *names, ReadOptions read, Error *error) {
    const ReadOptions plain = {.whole_calls = true,
                               .call_column = read.call_column,
                               .time_column = read.time_column,
                               .calls_span_files = read.calls_span_files,
                               .day_first = read.day_first};
    if (names->count == 0 || dataset_load(labelled, names, &plain, error))
        return true;
    batch_clear(labelled);
    read.where = NULL;
    read.whole_calls = true;
    Error second;
    return (read.text_column != NULL || read.header != NULL || read.format != NULL ||
            read.encoding != NULL) &&
           dataset_load(labelled, names, &read, &second);
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    const char *output = arguments_text(arguments, &OUTPUT);
    Labelling labelling = {0};
    Batch labelled = {0};
    Buffer csv = {0};
    QueueJob job = {.inputs = arguments_list(arguments, &INPUT),
                    .labelled = &labelled,
                    .options = &labelling.options,
                    .rows = 100};
    bool ok = arguments_integer(arguments, &ROWS, 1, QUEUE_LIMIT, &job.rows, error) &&
              options_seed(arguments, &job.seed, error) && options_read(arguments, &job.read, error) &&
              check_output(output, error) && labelling_load(&labelling, arguments, error);
    options_know_parties(&job.read, labelling.rules);
    ok = ok && load_labelled(&labelled, arguments_list(arguments, &LABELLED), job.read, error) &&
         queue_write(&csv, &job, error);
    if (csv.count > 0)
        ok = write_output(output, buffer_str(&csv), error) && ok;
    VECTOR_FREE(csv);
    batch_free(&labelled);
    labelling_free(&labelling);
    return ok;
}

const Command COMMAND_QUEUE = {
    .signature = {"queue", &INPUT,
                  OPTIONS(&OPTION_MODEL, &OPTION_RULES, &OPTION_PRECISION, &ROWS, &LABELLED, &OPTION_SEED,
                          READ_OPTIONS, &OPTION_QUIET, &OUTPUT)},
    .summary = "Choose the rows most worth labelling, as a CSV to correct and train on",
    .example = "retag queue --model model.h5 logs/ -n 300 --train train.csv -o to-label.csv",
    .run = run,
};
