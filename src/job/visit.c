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
    Str cards; /* of the units that this rank has still to read */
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
    UnitCard card;
    *more = unit_card_take(&pass->cards, &card);
    return !*more || unit_walk_read(&pass->walk, &card, scatter_post_turn, post, error);
}

static bool take_turn(void *context, Str letter, Error *error) {
    return regrouper_add(&((PlanVisit *)context)->walk.regrouper, letter, error);
}

bool plan_visit_calls(const Plan *plan, const ReadOptions *options, const char *action, CallVisitor *visit,
                      void *context, const Par *par, Error *error) {
    Buffer *bags = par_bags(par);
    Buffer cards = {0};
    for (size_t unit = 0; unit < plan->units.count; unit++)
        unit_card_put(&bags[plan_rank_of(unit, plan->units.count, par)], plan, (int)unit);
    par_exchange(par, bags, &cards);
    PlanVisit pass = {plan,
                      visit,
                      context,
                      par_size(par),
                      buffer_str(&cards),
                      .progress = progress_start(action, "rows", plan->rows)};
    pass.walk = (UnitWalk){{options, .dissolved = &plan->dissolved}, hand_over, .context = &pass};
    batch_legend(&pass.walk.batch);
    const bool ok = post_run(&(Correspondent){read_next_unit, take_turn, &pass}, par, error) &&
                    par_agree(par, unit_walk_finish(&pass.walk, error), error);
    unit_walk_free(&pass.walk);
    VECTOR_FREE(cards);
    return ok;
}
