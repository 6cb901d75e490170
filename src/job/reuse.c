#include "job/reuse.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"
#include "base/stop.h"
#include "batch/copy.h"

typedef struct {
    int unit;
    int64_t first_row, first_line, first_call, calls; /* in the earlier result */
} Copy;

typedef VECTOR(Copy) Copies;

static Result *open_if_usable(const char *path, const ResultHeader *header) {
    if (!path_exists(path)) {
        log_info("there is no %s to reuse", path);
        return NULL;
    }
    Error error;
    Result *result = result_open(path, &error);
    if (result == NULL) {
        log_warning("an earlier result is not reused: %s", error.message);
        return NULL;
    }
    const char *difference = result_header_difference(&result->header, header);
    if (difference == NULL)
        return result;
    log_info("%s changed since %s, so none of its rows is reused", difference, path);
    result_close(result);
    return NULL;
}

/* Only rank 0 reads the whole file for its checksum. `*result` stays NULL if it is of no use. */
static bool open_everywhere(Result **result, const char *path, const ResultHeader *header, const Par *par,
                            Error *error) {
    *result = par_rank(par) == 0 ? open_if_usable(path, header) : NULL;
    int64_t news[] = {*result != NULL, *result != NULL ? (int64_t)store_checksum((*result)->store) : 0};
    par_sum(par, news, COUNT_OF(news));
    if (news[0] && par_rank(par) != 0)
        *result = result_reopen_rows(path, (uint64_t)news[1], error);
    return par_agree(par, !news[0] || *result != NULL, error);
}

/* Moves units from `pending` to `copies`, and returns their rows. */
static int64_t find_copies(Copies *copies, IntVector *pending, const Plan *plan, const ResultHeader *old) {
    Dict hashes = {0};
    Copy *known = NEW_ARRAY(Copy, old->unit_hashes.count); /* by hash */
    int64_t rows = 0;
    int64_t calls = 0;
    for (size_t i = 0; i < old->unit_hashes.count; rows += old->unit_rows.items[i++]) {
        const int64_t key[] = {old->unit_hashes.items[i], old->unit_rows.items[i]};
        known[dict_add(&hashes, STR_OF(key))] =
            (Copy){NONE, rows, old->unit_lines.items[i], calls, old->unit_calls.items[i]};
        calls += old->unit_calls.items[i];
    }
    size_t kept = 0;
    rows = 0;
    for (size_t i = 0; i < pending->count; i++) {
        const Unit *unit = &plan->units.items[pending->items[i]];
        const int64_t key[] = {(int64_t)unit->hash, unit->rows};
        const int id = dict_find(&hashes, STR_OF(key));
        if (id == NONE) {
            pending->items[kept++] = pending->items[i];
            continue;
        }
        VECTOR_PUSH(*copies, known[id]);
        VECTOR_LAST(*copies).unit = pending->items[i];
        rows += unit->rows;
    }
    pending->count = kept;
    dict_free(&hashes);
    free(known);
    return rows;
}

/* The result's labels and rules are those of this run, so its numbers hold. */
static bool read_unit(Batch *batch, Result *result, const Copy *copy, const Unit *unit, Error *error) {
    batch_clear(batch);
    if (!result_copy_rows(result, copy->first_row, unit->rows, batch, error))
        return false;
    for (int row = 0; row < unit->rows; row++)
        batch_set_integer(batch, COLUMN_LINE, row,
                          batch_integer(batch, COLUMN_LINE, row) - copy->first_line + unit->start.line);
    for (int64_t index = copy->first_call, last = NONE; index < copy->first_call + copy->calls; index++) {
        int call = 0;
        if (!result_call(result, index, &call, error))
            return false;
        const int64_t row = batch_integer(&result->calls, COLUMN_CALL_ROW, call) - copy->first_row;
        if (row <= last || row >= unit->rows) {
            store_reject(result->store, "units/calls");
            return store_check(result->store, error);
        }
        batch_copy_set(batch, (int)(last = row), &result->calls, call, SET_CALL);
    }
    return true;
}

static int compare_copies(const void *a, const void *b) {
    const Copy *first = a;
    const Copy *second = b;
    return first->first_row != second->first_row ? COMPARE(first->first_row, second->first_row)
                                                 : COMPARE(first->unit, second->unit);
}

/* Each rank takes one stretch of the earlier file, so that few chunks are inflated twice. */
static bool copy_share(Copies *copies, Result *result, const Plan *plan, Journal *journal, const Par *par,
                       Error *error) {
    Buffer *bags = par_bags(par);
    Buffer mine = {0};
    VECTOR_SORT(*copies, compare_copies);
    for (size_t i = 0; i < copies->count; i++) {
        Buffer *bag = &bags[plan_rank_of(i, copies->count, par)];
        buffer_append(bag, STR_OF(copies->items[i]));
        unit_card_put(bag, plan, copies->items[i].unit);
    }
    par_exchange(par, bags, &mine);
    Batch batch = {0};
    Copy copy;
    UnitCard card;
    bool ok = true;
    for (Str rest = buffer_str(&mine); ok && STR_NEXT(&rest, copy) && unit_card_take(&rest, &card);)
        ok = stop_check(error) && read_unit(&batch, result, &copy, &card.unit, error) &&
             journal_append(journal, &card, &batch, error);
    batch_free(&batch);
    VECTOR_FREE(mine);
    return par_agree(par, ok, error);
}

bool reuse_previous(const char *path, const ResultHeader *header, const Plan *plan, IntVector *pending,
                    Journal *journal, const Par *par, Error *error) {
    Result *result = NULL;
    Copies copies = {0};
    bool ok = open_everywhere(&result, path, header, par, error);
    if (ok && result != NULL) {
        const int64_t rows = find_copies(&copies, pending, plan, &result->header);
        log_info("reusing %" PRId64 " row%s of %s", rows, plural(rows), path);
        ok = copy_share(&copies, result, plan, journal, par, error);
    }
    VECTOR_FREE(copies);
    result_close(result);
    return ok;
}
