#include "cli/command.h"
#include "cli/options.h"
#include "cli/output.h"
#include "inspect/peek.h"
#include "read/inputs.h"
#include "read/listing.h"

static const Option INPUT = {"input", 0, "INPUT", OPTION_PATH | OPTION_LIST | OPTION_REQUIRED,
                             "files, folders or patterns, labelled or not"};

static bool run(const Arguments *arguments, const Par *par, Error *error) {
    (void)par;
    ReadOptions read;
    Sheet sheet;
    StrVector paths = {0};
    bool ok = options_sheet(arguments, &sheet, error) && options_read(arguments, &read, error) &&
              inputs_expand(arguments_list(arguments, &INPUT), &sheet.arena, &paths, error);
    if (ok) {
        listing_warn_of_twins(&paths);
        ok = peek_write(&sheet, &paths, &read, error);
        ok = print_output(sheet_finish(&sheet), error) && ok;
    }
    sheet_free(&sheet);
    VECTOR_FREE(paths);
    return ok;
}

const Command COMMAND_PEEK = {
    .signature = {"peek", &INPUT, OPTIONS(READ_OPTIONS, DATA_OPTIONS, &OPTION_JSON)},
    .summary = "Say how input files are understood, and show their first rows",
    .example = "retag peek calls/",
    .run = run,
};
