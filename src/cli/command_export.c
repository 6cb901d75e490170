#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/options.h"
#include "report/export.h"

static const Option RESULT = {"input", 0, "OUT.h5", OPTION_PATH | OPTION_REQUIRED, "a result of annotate"};
static const Option FORMAT = {"format", 0, "jsonl|csv|conll", 0, "(default jsonl)"};
static const Option OUTPUT = {"output", 'o', "FILE", OPTION_PATH, "write here, not to standard output"};

static bool export_to_file(Result *result, const ExportFormat *format, const char *path, Error *error) {
    Draft draft;
    return file_prepare_output(path, error) && draft_open(&draft, path, error) &&
           draft_finish(&draft, export_result(result, format, draft.descriptor, path, error), error);
}

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    const char *name = arguments_text(arguments, &FORMAT);
    const char *output = arguments_text(arguments, &OUTPUT);
    const ExportFormat *format = export_format(name != NULL ? name : "jsonl", error);
    if (format == NULL || !options_protect_inputs(arguments, &OUTPUT, error))
        return false;
    Result *result = result_open(arguments_text(arguments, &RESULT), error);
    const bool ok = result != NULL && (output != NULL ? export_to_file(result, format, output, error)
                                                      : export_result(result, format, STDOUT_FILENO,
                                                                      "to standard output", error));
    result_close(result);
    return ok;
}

const Command COMMAND_EXPORT = {
    .signature = {"export", &RESULT, OPTIONS(&FORMAT, &OUTPUT)},
    .summary = "Print a result's rows as JSON Lines, CSV or CoNLL",
    .example = "retag export labels.h5 --format csv > labels.csv",
    .run = run,
};
