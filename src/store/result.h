/* Result files: what made them, and reading their rows back. */
#ifndef RETAG_STORE_RESULT_H
#define RETAG_STORE_RESULT_H

#include "store/block.h"

extern const StoreFormat RESULT_FORMAT;

#define RESULT_REDACTED "redact = yes\n" /* among the options of a result that has masks */
enum { RESULT_MASK = '*' };

typedef VECTOR(int64_t) CountVector;

/* Everything but the rows. All zeros is empty. Its vectors are its own; their strings are borrowed,
 * or lie in `arena`. */
typedef struct {
    Str version;               /* of the retag that wrote it */
    Str model, model_checksum; /* empty for rules alone */
    Str options;               /* those that affect labels, as `key = value` lines */
    Dict intents, slots;
    StrVector rule_names, rule_sources;
    StrVector rule_file_names, rule_file_contents;
    StrVector input_paths, input_checksums, input_errors;
    CountVector input_sizes, input_rows;
    CountVector unit_hashes, unit_rows, unit_lines; /* the stretches of input that a later run can reuse */
    int64_t status_counts[ROW_STATUS_COUNT];
    int64_t repaired;
    CountVector intent_counts, slot_counts, fired_counts, gave_up_counts; /* by label or by rule */
    Arena arena;
} ResultHeader;

void result_header_write(const ResultHeader *header, Store *store);
void result_header_free(ResultHeader *header);
int64_t result_header_rows(const ResultHeader *header);
bool result_header_is_redacted(const ResultHeader *header);

/* Of all that decides a row besides its input: the release, the model, the rules and the options. */
uint64_t result_header_fingerprint(const ResultHeader *header);

/* The first of those that differs, as "the model"; or NULL. */
const char *result_header_difference(const ResultHeader *a, const ResultHeader *b);

typedef struct {
    Store *store;
    ResultHeader header;
    Block block;
    int64_t block_start; /* the row number of the block's first row */
} Result;

Result *result_open(const char *path, Error *error);                      /* NULL on failure */
Result *result_reopen(const char *path, uint64_t checksum, Error *error); /* as store_reopen */
void result_close(Result *result);

/* Quick when rows are asked for in order. The row lasts until the next call, and its numbers are
 * within the header's tables. */
bool result_row(Result *result, int64_t index, ResultRow *row, Error *error);

/* Reads every row, and checks the layout and the counts. */
bool result_verify(Result *result, Error *error);

#endif
