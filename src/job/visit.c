#include "job/visit.h"

#include "base/log.h"
#include "base/stop.h"
#include "batch/calls.h"
#include "batch/carried.h"
#include "par/post.h"
#include "read/regroup.h"

typedef struct {
    const Plan *plan;
    CallVisitor *visit;
    void *context;
    int ranks;
    Range units; /* that this rank has still to read */
    UnitReader reader;
    Regrouper regrouper;
    Batch batch;
    Progress progress;
    int64_t rows;
} PlanVisit;

static bool hand_over(PlanVisit *pass, Error *error) {
    pass->rows += batch_count_chosen(&pass->batch, (Range){0, pass->batch.rows});
    progress_update(&pass->progress, MIN(pass->rows * pass->ranks, pass->plan->rows));
    return pass->batch.rows == 0 || pass->visit(pass->context, &pass->batch, error);
}

static void post_turns(Batch *batch, Post *post) {
    Buffer letter = {0};
    batch_print_fields(batch);
    for (int row = 0; row < batch->rows; row++, letter.count = 0) {
        const uint64_t call = regrouper_wrap(batch, row, !batch_is_context(batch, row), &letter);
        post_send(post, call, buffer_str(&letter));
    }
    VECTOR_FREE(letter);
}

static bool read_next_unit(void *context, Post *post, bool *more, Error *error) {
    PlanVisit *pass = context;
    *more = pass->units.start < pass->units.end;
    if (!*more)
        return true;
    const int number = pass->units.start++;
    const Unit *unit = &pass->plan->units.items[number];
    if (!stop_check(error) || !unit_read(&pass->reader, unit, number, &pass->batch, error))
        return false;
    if (unit->is_open) {
        post_turns(&pass->batch, post);
        return true;
    }
    batch_group_calls(&pass->batch);
    batch_drop_unchosen_calls(&pass->batch);
    return hand_over(pass, error);
}

static bool take_turn(void *context, Str letter, Error *error) {
    return regrouper_add(&((PlanVisit *)context)->regrouper, letter, error);
}

static bool visit_regrouped(PlanVisit *pass, Error *error) {
    do
        if (!stop_check(error) || !regrouper_take(&pass->regrouper, &pass->batch, error) ||
            !hand_over(pass, error))
            return false;
    while (pass->batch.rows > 0);
    return true;
}

bool plan_visit_calls(const Plan *plan, const ReadOptions *options, const char *action, CallVisitor *visit,
                      void *context, const Par *par, Error *error) {
    const int64_t units = (int64_t)plan->units.count;
    PlanVisit pass = {plan,
                      visit,
                      context,
                      par_size(par),
                      .units = {(int)(units * par_rank(par) / par_size(par)),
                                (int)(units * (par_rank(par) + 1) / par_size(par))},
                      .reader = {plan->files.items, options, .dissolved = &plan->dissolved},
                      .progress = progress_start(action, "rows", plan->rows)};
    for (size_t i = 0; i < plan->files.count; i++)
        dict_append(&batch_legend(&pass.batch)->tables[NAMES_FILES], str_from(plan->files.items[i].path));
    const bool ok = post_run(&(Correspondent){read_next_unit, take_turn, &pass}, par, error) &&
                    par_agree(par, visit_regrouped(&pass, error), error);
    unit_reader_close(&pass.reader);
    regrouper_free(&pass.regrouper);
    batch_free(&pass.batch);
    return ok;
}
