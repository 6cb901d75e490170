#include "job/scatter.h"

#include "base/log.h"
#include "base/stop.h"
#include "batch/calls.h"
#include "batch/carried.h"
#include "par/post.h"
#include "read/regroup.h"

/* Labelled rows of one unit: this, and then the packed rows. */
typedef struct {
    int unit, rows;
} ParcelHead;

/* A unit's parcels wait in the spill as a chain. Each is followed by the link to the one before. */
typedef struct {
    int64_t offset, size;
} ParcelLink;

typedef struct {
    ParcelLink last;
    int rows;
} Inbox;

typedef struct {
    ScatterWork work;
    int ranks;
    bool *is_pending; /* by unit */
    IntVector share;  /* the units that this rank reads */
    size_t done;      /* of those */
    Regrouper regrouper;
    Spill parcels;
    Inbox *inboxes; /* by unit / ranks */
    Buffer bytes;
    Progress progress;
    int64_t labelled;
} Scatter;

static int unit_of(const Batch *batch, int row) {
    return (int)(batch_integer(batch, COLUMN_PLACE, row) >> UNIT_PLACE_BITS);
}

/* Any open unit of a file may hold turns that its pending ones need. Each rank takes one stretch of them. */
static void choose_share(Scatter *scatter, int rank) {
    const Plan *plan = scatter->work.plan;
    const bool all_files = scatter->work.reader->options->calls_span_files;
    bool *is_needed = NEW_ARRAY(bool, plan->files.count);
    IntVector units = {0};
    int64_t rows = 0;
    for (size_t i = 0; i < scatter->work.pending->count; i++) {
        const int unit = scatter->work.pending->items[i];
        scatter->is_pending[unit] = is_needed[plan->units.items[unit].file] = true;
        rows += plan->units.items[unit].rows;
    }
    for (int unit = 0; (size_t)unit < plan->units.count; unit++)
        if (plan->units.items[unit].is_open && (all_files || is_needed[plan->units.items[unit].file]))
            VECTOR_PUSH(units, unit);
    const size_t first = units.count * (size_t)rank / (size_t)scatter->ranks;
    VECTOR_APPEND(scatter->share, units.items + first,
                  units.count * (size_t)(rank + 1) / (size_t)scatter->ranks - first);
    scatter->progress = progress_start("annotating scattered calls", "rows", rows);
    VECTOR_FREE(units);
    free(is_needed);
}

bool scatter_post_turn(void *post, uint64_t call, Str wrapped, Error *error) {
    (void)error;
    post_send(post, call, wrapped);
    return true;
}

static bool send_turns(void *context, Post *post, bool *more, Error *error) {
    Scatter *scatter = context;
    Batch *batch = scatter->work.batch;
    *more = scatter->done < scatter->share.count;
    if (!*more)
        return true;
    const int unit = scatter->share.items[scatter->done++];
    return stop_check(error) &&
           unit_read(scatter->work.reader, &scatter->work.plan->units.items[unit], unit, batch, error) &&
           regrouper_wrap(batch, scatter->is_pending[unit], scatter_post_turn, post, error);
}

static bool receive_turn(void *context, Str letter, Error *error) {
    return regrouper_add(&((Scatter *)context)->regrouper, letter, error);
}

static bool send_labelled(void *context, Post *post, bool *more, Error *error) {
    Scatter *scatter = context;
    Batch *batch = scatter->work.batch;
    if (!stop_check(error) || !regrouper_take(&scatter->regrouper, batch, error))
        return false;
    *more = batch->rows > 0;
    labeller_run(scatter->work.labeller, batch);
    if (scatter->work.hook != NULL)
        scatter->work.hook->relabel(scatter->work.hook->context, batch);
    batch_print_fields(batch);
    batch_keep_chosen_in_input_order(batch);
    for (int start = 0, end = 0; start < batch->rows; start = end) {
        ParcelHead head = {unit_of(batch, start), 0};
        for (; end < batch->rows && unit_of(batch, end) == head.unit; end++)
            head.rows++;
        if (!scatter->is_pending[head.unit])
            continue;
        scatter->bytes.count = 0;
        buffer_append(&scatter->bytes, STR_OF(head));
        for (int row = start; row < end; row++)
            batch_pack_row(batch, row, &scatter->bytes);
        post_send(post, (uint64_t)head.unit, buffer_str(&scatter->bytes));
        scatter->labelled += head.rows;
    }
    progress_update(&scatter->progress, MIN(scatter->labelled * scatter->ranks, scatter->progress.total));
    return true;
}

static bool finish_unit(Scatter *scatter, int unit, ParcelLink link, Error *error) {
    Batch *batch = scatter->work.batch;
    batch_clear(batch);
    while (link.size > 0) {
        VECTOR_RESIZE(scatter->bytes, (size_t)link.size + sizeof link);
        if (!spill_read(&scatter->parcels, scatter->bytes.items, scatter->bytes.count, link.offset, error))
            return false;
        for (Str rows = {scatter->bytes.items, (size_t)link.size}; rows.size > 0;)
            batch_unpack_row(batch, &rows);
        memcpy(&link, scatter->bytes.items + link.size, sizeof link);
    }
    return journal_append(scatter->work.journal, unit, batch, error);
}

static bool receive_labelled(void *context, Str letter, Error *error) {
    Scatter *scatter = context;
    ParcelHead head;
    memcpy(&head, letter.data, sizeof head);
    const Str rows = str_after(letter, sizeof head);
    Inbox *inbox = &scatter->inboxes[head.unit / scatter->ranks];
    const ParcelLink before = inbox->last;
    inbox->last = (ParcelLink){scatter->parcels.size, (int64_t)rows.size};
    inbox->rows += head.rows;
    return spill_append(&scatter->parcels, rows, error) &&
           spill_append(&scatter->parcels, STR_OF(before), error) &&
           (inbox->rows < scatter->work.plan->units.items[head.unit].rows ||
            finish_unit(scatter, head.unit, inbox->last, error));
}

bool scatter_run(const ScatterWork *work, const Par *par, Error *error) {
    const size_t units = work->plan->units.count;
    Scatter scatter = {*work, par_size(par), NEW_ARRAY(bool, units),
                       .inboxes = NEW_ARRAY(Inbox, units / (size_t)par_size(par) + 1)};
    choose_share(&scatter, par_rank(par));
    const bool ok = post_run(&(Correspondent){send_turns, receive_turn, &scatter}, par, error) &&
                    post_run(&(Correspondent){send_labelled, receive_labelled, &scatter}, par, error);
    regrouper_free(&scatter.regrouper);
    spill_free(&scatter.parcels);
    VECTOR_FREE(scatter.share);
    VECTOR_FREE(scatter.bytes);
    free(scatter.is_pending);
    free(scatter.inboxes);
    return ok;
}
