#include "topics/sources.h"

#include "base/log.h"
#include "store/nights.h"

/* NULL for logs, and for a damaged result, which reading will report. */
static Result *open_if_result(const char *path) {
    return str_ends_with(str_from(path), ".h5") ? result_open(path, &(Error){0}) : NULL;
}

static void take_night(RowRanges *rows, const Nights *nights, const char *path) {
    rows->count = 0;
    for (const Night *night = nights->list; night < nights->list + nights->count; night++) {
        if (night->path == path && night->may_quote)
            VECTOR_APPEND(*rows, night->fresh.items, night->fresh.count);
        else if (night->path == path)
            log_warning("%s is left out, since it masks less than the input does", path);
    }
}

static bool narrow_to_nights(RowRanges *rows, const char *path, const StrVector *against, Error *error) {
    Result *tonight = open_if_result(path);
    if (tonight == NULL)
        return true;
    StrVector results = {0};
    IntVector sources = {0};
    for (size_t i = 0; i < against->count; i++) {
        Result *result = open_if_result(against->items[i].data);
        if (result != NULL) {
            VECTOR_PUSH(results, against->items[i]);
            VECTOR_PUSH(sources, (int)i + 1);
        }
        result_close(result);
    }
    Nights nights = {0};
    const bool ok = nights_find(&nights, tonight, path, &results, error);
    take_night(&rows[0], &nights, path);
    for (size_t i = 0; i < results.count; i++)
        take_night(&rows[sources.items[i]], &nights, results.items[i].data);
    if (nights.repeats + nights.unlike > 0)
        log_info("left out of --against: %d whose input a later result has again, and %d where only one side "
                 "has calls",
                 nights.repeats, nights.unlike);
    nights_free(&nights);
    VECTOR_FREE(results);
    VECTOR_FREE(sources);
    result_close(tonight);
    return ok;
}

bool sources_choose_rows(RowRanges *rows, const Plan *plan, const StrVector *against, const Par *par,
                         Error *error) {
    for (size_t source = 0; source <= against->count; source++)
        VECTOR_PUSH(rows[source], (RowRange){0, INT64_MAX});
    const bool ok = par_rank(par) != 0 || plan->files.count != 1 || against->count == 0 ||
                    narrow_to_nights(rows, plan->files.items[0].path, against, error);
    Buffer bytes = {0};
    for (size_t source = 0; source <= against->count; source++) {
        bytes.count = 0;
        buffer_append_bytes(&bytes, rows[source].items, rows[source].count * sizeof(RowRange));
        par_broadcast(par, &bytes);
        VECTOR_RESIZE(rows[source], bytes.count / sizeof(RowRange));
        memory_copy(rows[source].items, bytes.items, bytes.count);
    }
    VECTOR_FREE(bytes);
    return par_agree(par, ok, error);
}
