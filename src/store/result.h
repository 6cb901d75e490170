/* Result files: what made them, and reading their rows back. */
#ifndef RETAG_STORE_RESULT_H
#define RETAG_STORE_RESULT_H

#include "batch/labels.h"
#include "store/store.h"

extern const StoreFormat RESULT_FORMAT;

#define RESULT_REDACTED "redact = yes\n" /* among the options of a result that has masks */

typedef VECTOR(int64_t) CountVector;

/* Everything but the rows. All zeros is empty. Its vectors are its own; their strings are borrowed,
 * or lie in `arena`. */
typedef struct {
    Str version;               /* of the retag that wrote it */
    Str model, model_checksum; /* empty for rules alone */
    Str options;               /* those that affect labels, as `key = value` lines */
    Str topics;                /* the JSON document of `retag discover`; empty in any other result */
    Legend legend;
    StrVector rule_sources;
    StrVector rule_file_names, rule_file_contents;
    StrVector input_checksums, input_errors;
    CountVector input_sizes, input_rows;
    CountVector unit_hashes, unit_rows, unit_lines; /* the stretches of input that a later run can reuse */
    CountVector unit_calls;                         /* how many calls start in each */
    bool has_turns;                                 /* some row has a call, a speaker or a time */
    int64_t status_counts[ROW_STATUS_COUNT];
    int64_t repaired;
    CountVector counts[COLUMN_COUNT]; /* of each name, for the columns that have such a table */
    Arena arena;
} ResultHeader;

void result_header_write(const ResultHeader *header, Store *store);
void result_header_free(ResultHeader *header);
int64_t result_header_rows(const ResultHeader *header);
int64_t result_header_calls(const ResultHeader *header); /* 0 if the run knew of no calls, flags or fillers */
bool result_header_is_redacted(const ResultHeader *header);

static inline const StrVector *result_names(const ResultHeader *header, NameTable table) {
    return legend_names(&header->legend, table);
}

/* Of all that decides a row besides its input: the release, the model, the rules and the options. */
uint64_t result_header_fingerprint(const ResultHeader *header);

/* The first of those that differs, as "the model"; or NULL. */
const char *result_header_difference(const ResultHeader *a, const ResultHeader *b);

typedef struct {
    Store *store;
    ResultHeader header;
    Batch batch;         /* a stretch of the rows, which may cut a call */
    int64_t batch_start; /* the number of its first row */
    Batch calls;         /* a stretch of the table of calls */
    int64_t calls_start, call_count;
    int64_t file_count;
} Result;

Result *result_open(const char *path, Error *error);                      /* NULL on failure */
Result *result_reopen(const char *path, uint64_t checksum, Error *error); /* as store_reopen */

/* The same, but its header lacks the tables of inputs and units, which grow with the run. */
Result *result_reopen_rows(const char *path, uint64_t checksum, Error *error);
void result_close(Result *result);

bool result_has_column(const Result *result,
                       Column column); /* an older format lacks some, and so do lone rows */

static inline bool result_has_calls(const Result *result) {
    return result->call_count > 0;
}

/* Otherwise a call's rows are those of one file. */
static inline bool result_calls_span_files(const Result *result) {
    return str_search(result->header.options, "calls-span-files = yes\n") < result->header.options.size;
}

/* Brings a row into result->batch, where it is `*row`. Quick when rows are asked for in order. Its numbers
 * are within the legend's tables. */
bool result_row(Result *result, int64_t index, int *row, Error *error);

/* The same for a call, in result->calls. They are in the order of their COLUMN_CALL_ROW. */
bool result_call(Result *result, int64_t index, int *row, Error *error);

/* Appends `count` rows to `batch`. */
bool result_copy_rows(Result *result, int64_t first, int64_t count, Batch *batch, Error *error);

/* Reads every row, and checks the layout and the counts. */
bool result_verify(Result *result, Error *error);

#endif
