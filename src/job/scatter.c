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

/* A unit's parcels wait in memory, or past this much in the spill. */
enum { HELD_LIMIT = 8 << 20 };

/* Those in the spill form a chain. Each is followed by the link to the one before. */
typedef struct {
    int64_t offset, size;
} ParcelLink;

/* A pending unit whose number, modulo the ranks, is this rank's. */
typedef struct {
    UnitCard card;
    Buffer held;
    ParcelLink last;
    int rows;
} Inbox;

typedef struct {
    ScatterWork work;
    int ranks;
    Str share; /* the units that this rank has still to read: whether each is pending, and its card */
    Regrouper regrouper;
    Spill parcels;
    size_t held;           /* bytes, in all the inboxes */
    VECTOR(Inbox) inboxes; /* ascending */
    Buffer bytes;
    Progress progress;
    int64_t labelled;
} Scatter;

static int unit_of(const Batch *batch, int row) {
    return (int)(batch_integer(batch, COLUMN_PLACE, row) >> UNIT_PLACE_BITS);
}

/* Any open unit of a file may hold turns that its pending ones need. Each rank takes one stretch of them. */
static void deal_shares(const ScatterWork *work, Buffer *share, const Par *par) {
    const Plan *plan = work->plan;
    const IntVector *pending = work->pending;
    bool *is_needed = NEW_ARRAY(bool, plan->files.count);
    Buffer *bags = par_bags(par);
    IntVector units = {0};
    for (size_t i = 0; i < pending->count; i++)
        is_needed[plan->units.items[pending->items[i]].file] = true;
    for (int unit = 0; (size_t)unit < plan->units.count; unit++)
        if (plan->units.items[unit].is_open &&
            (work->reader->options->calls_span_files || is_needed[plan->units.items[unit].file]))
            VECTOR_PUSH(units, unit);
    for (size_t i = 0, passed = 0; i < units.count; i++) {
        Buffer *bag = &bags[plan_rank_of(i, units.count, par)];
        const bool is_pending = passed < pending->count && pending->items[passed] == units.items[i];
        passed += is_pending;
        buffer_append(bag, STR_OF(is_pending));
        unit_card_put(bag, plan, units.items[i]);
    }
    par_exchange(par, bags, share);
    VECTOR_FREE(units);
    free(is_needed);
}

static void deal_inboxes(Scatter *scatter, Buffer *cards, const Par *par) {
    const IntVector *pending = scatter->work.pending;
    Buffer *bags = par_bags(par);
    for (size_t i = 0; i < pending->count; i++)
        unit_card_put(&bags[pending->items[i] % scatter->ranks], scatter->work.plan, pending->items[i]);
    par_exchange(par, bags, cards);
    Inbox inbox = {0};
    for (Str rest = buffer_str(cards); unit_card_take(&rest, &inbox.card);)
        VECTOR_PUSH(scatter->inboxes, inbox);
}

bool scatter_post_turn(void *post, uint64_t call, Str wrapped, Error *error) {
    (void)error;
    post_send(post, call, wrapped);
    return true;
}

static bool send_turns(void *context, Post *post, bool *more, Error *error) {
    Scatter *scatter = context;
    Batch *batch = scatter->work.batch;
    bool is_pending = false;
    UnitCard card;
    *more = STR_NEXT(&scatter->share, is_pending) && unit_card_take(&scatter->share, &card);
    return !*more || (stop_check(error) && unit_read(scatter->work.reader, &card, batch, error) &&
                      regrouper_wrap(batch, is_pending, scatter_post_turn, post, error));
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

static bool finish_unit(Scatter *scatter, Inbox *inbox, Error *error) {
    Batch *batch = scatter->work.batch;
    batch_clear(batch);
    for (Str rows = buffer_str(&inbox->held); rows.size > 0;)
        batch_unpack_row(batch, &rows);
    scatter->held -= inbox->held.count;
    VECTOR_FREE(inbox->held);
    for (ParcelLink link = inbox->last; link.size > 0;) {
        VECTOR_RESIZE(scatter->bytes, (size_t)link.size + sizeof link);
        if (!spill_read(&scatter->parcels, scatter->bytes.items, scatter->bytes.count, link.offset, error))
            return false;
        for (Str rows = {scatter->bytes.items, (size_t)link.size}; rows.size > 0;)
            batch_unpack_row(batch, &rows);
        memcpy(&link, scatter->bytes.items + link.size, sizeof link);
    }
    return journal_append(scatter->work.journal, &inbox->card, batch, error);
}

static bool keep_parcel(Scatter *scatter, Inbox *inbox, Str rows, Error *error) {
    if (scatter->held + rows.size <= HELD_LIMIT) {
        buffer_append(&inbox->held, rows);
        scatter->held += rows.size;
        return true;
    }
    const ParcelLink before = inbox->last;
    inbox->last = (ParcelLink){scatter->parcels.size, (int64_t)rows.size};
    return spill_append(&scatter->parcels, rows, error) &&
           spill_append(&scatter->parcels, STR_OF(before), error);
}

static bool receive_labelled(void *context, Str letter, Error *error) {
    Scatter *scatter = context;
    ParcelHead head;
    memcpy(&head, letter.data, sizeof head);
    const Str rows = str_after(letter, sizeof head);
    size_t place = 0;
    BISECT(place, scatter->inboxes.count, scatter->inboxes.items[place].card.number < head.unit);
    if (place == scatter->inboxes.count || scatter->inboxes.items[place].card.number != head.unit)
        return true; /* the unit is not pending */
    Inbox *inbox = &scatter->inboxes.items[place];
    inbox->rows += head.rows;
    return keep_parcel(scatter, inbox, rows, error) &&
           (inbox->rows < inbox->card.unit.rows || finish_unit(scatter, inbox, error));
}

bool scatter_run(const ScatterWork *work, const Par *par, Error *error) {
    int64_t rows = 0;
    for (size_t i = 0; i < work->pending->count; i++)
        rows += work->plan->units.items[work->pending->items[i]].rows;
    par_sum(par, &rows, 1);
    if (rows == 0)
        return true;
    Buffer share = {0};
    Buffer inbox_cards = {0};
    deal_shares(work, &share, par);
    Scatter scatter = {*work, par_size(par), buffer_str(&share),
                       .progress = progress_start("annotating scattered calls", "rows", rows)};
    deal_inboxes(&scatter, &inbox_cards, par);
    const bool ok = post_run(&(Correspondent){send_turns, receive_turn, &scatter}, par, error) &&
                    post_run(&(Correspondent){send_labelled, receive_labelled, &scatter}, par, error);
    regrouper_free(&scatter.regrouper);
    spill_free(&scatter.parcels);
    VECTOR_FREE(share);
    VECTOR_FREE(inbox_cards);
    VECTOR_FREE(scatter.bytes);
    for (size_t i = 0; i < scatter.inboxes.count; i++)
        VECTOR_FREE(scatter.inboxes.items[i].held);
    VECTOR_FREE(scatter.inboxes);
    return ok;
}
