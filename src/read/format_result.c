/* An earlier result of retag. Its rows come as they would from its export, a row's number standing for
 * its line. */

#include "batch/shown.h"
#include "read/format.h"
#include "read/inputs.h"
#include "store/result.h"

typedef struct {
    Result *result;
    ShownColumns shown;
} ResultInput;

/* The seal, with its padding. */
static bool recognise(Str start, const ReadOptions *options) {
    (void)options;
    return str_starts_with(start, "retag ") && str_find(start, '\0') < start.size;
}

static bool open_result(Reader *reader, Error *error) {
    if (input_is_standard(reader->path))
        return FAIL(error, "a result cannot come from standard input; name its file, or pipe its export");
    ResultInput *input = reader->state = NEW(ResultInput);
    *input = (ResultInput){result_open(reader->path, error), columns_shown(TABLE_ROWS, false, true)};
    return input->result != NULL || (error->status = STATUS_PARTIAL, false);
}

static bool load_row(Reader *reader) {
    const ResultInput *input = reader->state;
    Result *result = input->result;
    int row = 0;
    Error error;
    if (reader->line > result_header_rows(&result->header))
        return false;
    if (!result_row(result, reader->line - 1, &row, &error))
        return reader_fail(reader, reader->line, "%s", error.message);
    const Record record = {.line = reader->line++,
                           .value = batch_show_row(&result->batch, &input->shown, row, &reader->document)};
    VECTOR_PUSH(reader->records, record);
    return true;
}

static void close_result(void *state) {
    result_close(((ResultInput *)state)->result);
    free(state);
}

const Format FORMAT_RESULT = {.name = "result",
                              .recognise = recognise,
                              .open = open_result,
                              .load = load_row,
                              .close = close_result,
                              .has_columns = true,
                              .is_binary = true};
