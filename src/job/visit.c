#include "job/visit.h"

#include "base/log.h"
#include "batch/calls.h"
#include "job/scatter.h"
#include "par/post.h"
#include "read/unit_walk.h"

typedef struct {
    const Plan *plan;
    CallVisitor *visit;
    void *context;
    int ranks;
    Range units; /* that this rank has still to read */
    UnitWalk walk;
    Progress progress;
    int64_t rows;
} PlanVisit;

static bool hand_over(void *context, Batch *batch, Error *error) {
    PlanVisit *pass = context;
    pass->rows += batch_count_chosen(batch, (Range){0, batch->rows});
    progress_update(&pass->progress, MIN(pass->rows * pass->ranks, pass->plan->rows));
    return pass->visit(pass->context, batch, error);
}

static bool read_next_unit(void *context, Post *post, bool *more, Error *error) {
    PlanVisit *pass = context;
    *more = pass->units.start < pass->units.end;
    if (!*more)
        return true;
    const int number = pass->units.start++;
    return unit_walk_read(&pass->walk, &pass->plan->units.items[number], number, scatter_post_turn, post,
                          error);
}

static bool take_turn(void *context, Str letter, Error *error) {
    return regrouper_add(&((PlanVisit *)context)->walk.regrouper, letter, error);
}

bool plan_visit_calls(const Plan *plan, const ReadOptions *options, const char *action, CallVisitor *visit,
                      void *context, const Par *par, Error *error) {
    const int64_t units = (int64_t)plan->units.count;
    const int ranks = par_size(par);
    const Range share = {(int)(units * par_rank(par) / ranks), (int)(units * (par_rank(par) + 1) / ranks)};
    PlanVisit pass = {plan,  visit, context,
                      ranks, share, .progress = progress_start(action, "rows", plan->rows)};
    pass.walk =
        (UnitWalk){{plan->files.items, options, .dissolved = &plan->dissolved}, hand_over, .context = &pass};
    unit_walk_name_files(&pass.walk, plan->files.count);
    const bool ok = post_run(&(Correspondent){read_next_unit, take_turn, &pass}, par, error) &&
                    par_agree(par, unit_walk_finish(&pass.walk, error), error);
    unit_walk_free(&pass.walk);
    return ok;
}
