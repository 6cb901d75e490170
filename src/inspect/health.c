#include "inspect/health.h"

#include <inttypes.h>

#include "base/log.h"
#include "metrics/metrics.h"

static bool count_rows_given_up(const char *path, int64_t *count, Error *error) {
    Result *result = result_open(path, error);
    bool ok = result != NULL;
    const int64_t rows = ok ? result_header_rows(&result->header) : 0;
    *count = 0;
    for (int64_t index = 0; ok && index < rows; index++) {
        int row = 0;
        ok = result_row(result, index, &row, error);
        *count += ok && batch_list(&result->batch, COLUMN_GAVE_UP, row).count > 0;
    }
    result_close(result);
    return ok;
}

/* The header counts a row once for each rule that gave up on it. */
static bool check_gave_up(double most, const ResultHeader *header, const char *path, Error *error) {
    const int64_t labelled = header->status_counts[ROW_LABELLED];
    int64_t count = 0;
    for (size_t i = 0; i < header->counts[COLUMN_GAVE_UP].count; i++)
        count += header->counts[COLUMN_GAVE_UP].items[i];
    if (percent_of(MIN(count, labelled), labelled) > most && !count_rows_given_up(path, &count, error))
        return false;
    return !(percent_of(MIN(count, labelled), labelled) > most) ||
           FAIL_AS(error, STATUS_GATE,
                   "rules gave up on %" PRId64 " of %" PRId64
                   " rows, which is %.4g%% and more than --max-gave-up %g; "
                   "`retag info` names them",
                   count, labelled, percent_of(count, labelled), most);
}

bool health_check(const HealthLimits *limits, const ResultHeader *header, const char *path, Error *error) {
    const int64_t rows = result_header_rows(header);
    const int64_t labelled = header->status_counts[ROW_LABELLED];
    const int64_t rejected = header->status_counts[ROW_REJECTED];
    if (percent_of(rejected, rows) > limits->most_rejected)
        return FAIL_AS(error, STATUS_GATE,
                       "%" PRId64 " of %" PRId64
                       " rows were rejected, which is %.4g%% and more than --max-rejected %g; "
                       "`retag export --status rejected` says why",
                       rejected, rows, percent_of(rejected, rows), limits->most_rejected);
    if (labelled < limits->least_labelled)
        return FAIL_AS(error, STATUS_GATE,
                       "the input gave %" PRId64 " row%s to label, fewer than --min-rows %" PRId64
                       "; check its files, and any --where",
                       labelled, plural(labelled), limits->least_labelled);
    return check_gave_up(limits->most_gave_up, header, path, error);
}
