#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/output.h"
#include "read/dataset.h"
#include "write/choice.h"
#include "write/export.h"

static const Option RESULT = {"input", 0, "OUT.h5", OPTION_PATH | OPTION_REQUIRED, "a result of annotate"};
static const Option FORMAT = {"format", 0, "jsonl|csv|tsv|conll|parquet", 0,
                              "(default: by the output's suffix, or jsonl)"};
static const Option INTENT = {"intent", 0, "NAME", OPTION_REPEATS,
                              "only rows with this intent; may be repeated"};
static const Option SLOT = {"slot", 0, "LABEL", OPTION_REPEATS,
                            "only rows with such a slot; may be repeated"};
static const Option STATUS = {"status", 0, "labelled|empty|rejected", OPTION_REPEATS,
                              "only such rows; may be repeated"};
static const Option CALLS = {"calls", 0, NULL, 0, "give a row for each call"};
static const Option FLAT = {"flat", 0, NULL, 0,
                            "a column for each carried column and slot label; csv unless told"};
static const Option FLAG = {"flag", 0, "NAME", OPTION_REPEATS,
                            "only calls with this flag, a row each; may be repeated"};
static const Option REASON = {"reason", 0, "NAME", OPTION_REPEATS,
                              "only calls with this reason, a row each; may be repeated"};
static const Option LEAST = {"min-confidence", 0, "P", 0, "only labelled rows with at least this confidence"};
static const Option MOST = {"max-confidence", 0, "P", 0, "only labelled rows with at most this confidence"};
static const Option NO_BOM = {"no-bom", 0, NULL, 0,
                              "start CSV or TSV without the byte-order mark that Excel needs"};
static const Option GOLD = {"gold", 0, "DATA", OPTION_PATH | OPTION_LIST,
                            "write CoNLL for conlleval, with this data's tags before the result's"};
static const Option OUTPUT = {"output", 'o', "FILE", OPTION_PATH,
                              "write here, not to standard output; .gz or .zst compresses"};

static bool choose_format(ExportChoice *choice, const Arguments *arguments, Error *error) {
    const char *name = arguments_text(arguments, &FORMAT);
    const bool has_gold = arguments_have(arguments, &GOLD);
    return export_choose(choice, name == NULL && has_gold ? WRITE_CONLL.name : name,
                         arguments_text(arguments, &OUTPUT),
                         arguments_have(arguments, &FLAT) ? &WRITE_CSV : &WRITE_JSONL, error);
}

static bool parse_options(ExportOptions *options, const WriteFormat *format, const Arguments *arguments,
                          Error *error) {
    ExportFilter *filter = &options->filter;
    const bool calls = arguments_have(arguments, &CALLS) || arguments_have(arguments, &FLAG) ||
                       arguments_have(arguments, &REASON);
    *options = (ExportOptions){
        .format = format,
        .table = calls ? TABLE_CALLS : TABLE_ROWS,
        .filter = {.names = {[COLUMN_FLAGS] = arguments_list(arguments, &FLAG),
                             [COLUMN_REASON] = arguments_list(arguments, &REASON),
                             [COLUMN_SLOT_LABEL] = arguments_list(arguments, &SLOT),
                             [COLUMN_STATUS] = arguments_list(arguments, &STATUS)},
                   .confidence = calls ? COLUMN_REASON_CONFIDENCE : COLUMN_CONFIDENCE,
                   .least_confidence = -1,
                   .most_confidence = 2},
        .write = {.flat = arguments_have(arguments, &FLAT),
                  .without_mark = arguments_have(arguments, &NO_BOM)},
    };
    filter->names[calls ? COLUMN_CALL_INTENTS : COLUMN_INTENT] = arguments_list(arguments, &INTENT);
    if (calls && (options->format == &WRITE_CONLL || arguments_have(arguments, &SLOT) ||
                  arguments_have(arguments, &STATUS)))
        return FAIL_USAGE(error, "CoNLL, --slot and --status are for rows; leave them out, or --calls");
    if (arguments_have(arguments, &GOLD) && options->format != &WRITE_CONLL)
        return FAIL_USAGE(error, "--gold goes only with --format conll");
    if (options->write.flat && format == &WRITE_CONLL)
        return FAIL_USAGE(error, "CoNLL has no columns for --flat; leave that out, or use --format csv");
    return arguments_number(arguments, &LEAST, 0, 1, &filter->least_confidence, error) &&
           arguments_number(arguments, &MOST, 0, 1, &filter->most_confidence, error);
}

static bool write_rows(Result *result, const ExportOptions *options, const char *path,
                       Compression compression, Error *error) {
    Draft draft;
    if (path == NULL)
        return export_result(result, options, &(Sink){STDOUT_FILENO, .path = "to standard output"}, error);
    if (!file_prepare_output(path, error) || !draft_open(&draft, path, error))
        return false;
    Sink sink = {draft.descriptor, path, .is_new_file = true, .compression = compression};
    const bool ok = draft_finish(&draft, export_result(result, options, &sink, error), error);
    sink_free(&sink);
    return ok;
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    const StrVector *gold_names = arguments_list(arguments, &GOLD);
    ExportChoice choice = {0};
    ExportOptions options;
    Batch gold = {0};
    Result *result = NULL;
    bool ok = options_protect_inputs(arguments, &OUTPUT, error) && choose_format(&choice, arguments, error) &&
              parse_options(&options, choice.format, arguments, error) &&
              (gold_names->count == 0 || dataset_load(&gold, gold_names, &(ReadOptions){0}, error));
    options.write.gold = gold_names->count > 0 ? &gold : NULL;
    ok = ok && (result = result_open(arguments_text(arguments, &RESULT), error)) != NULL &&
         write_rows(result, &options, arguments_text(arguments, &OUTPUT), choice.compression, error);
    result_close(result);
    batch_free(&gold);
    return ok;
}

const Command COMMAND_EXPORT = {
    .signature = {"export", &RESULT,
                  OPTIONS(&FORMAT, &CALLS, &FLAT, &FLAG, &REASON, &INTENT, &SLOT, &STATUS, &LEAST, &MOST,
                          &NO_BOM, &GOLD, &OUTPUT)},
    .summary = "Print a result's rows or calls as JSON Lines, CSV, TSV, CoNLL or Parquet",
    .example = "retag export labels.h5 --format csv > labels.csv",
    .run = run,
};
