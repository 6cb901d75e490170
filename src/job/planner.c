#include "job/planner.h"

#include "job/call_count.h"
#include "read/inputs.h"
#include "read/listing.h"

static bool list_files(Plan *plan, const StrVector *inputs, const StrVector *excluded, bool may_be_empty,
                       Error *error) {
    StrVector paths = {0};
    const bool ok = (may_be_empty ? inputs_expand_any : inputs_expand)(inputs, &plan->arena, &paths, error);
    if (ok) {
        listing_exclude(&paths, excluded);
        listing_warn_of_twins(&paths);
    }
    for (size_t i = 0; ok && i < paths.count; i++)
        VECTOR_PUSH(plan->files, (InputFile){.path = paths.items[i].data});
    VECTOR_FREE(paths);
    return ok;
}

static void deal_files(Plan *plan, const Par *par) {
    Buffer *bags = par_bags(par);
    Buffer mine = {0};
    int64_t count = (int64_t)plan->files.count;
    for (size_t i = 0; i < plan->files.count; i++)
        file_card_put(&bags[i % (size_t)par_size(par)], &plan->files.items[i]);
    par_exchange(par, bags, &mine);
    for (Str rest = arena_keep(&plan->arena, &mine); rest.size > 0;)
        VECTOR_PUSH(plan->own, file_card_take(&rest));
    par_sum(par, &count, 1);
    plan->file_count = (int)count;
}

/* What a unit's rows hold also depends on whether the run has turns and calls at all. */
static void sum_up_units(Plan *plan, const Par *par) {
    const uint64_t kind = (uint64_t)plan->has_turns + plan->has_calls;
    for (size_t i = 0; i < plan->units.count; i++) {
        Unit *unit = &plan->units.items[i];
        unit->hash += kind;
        InputFile *file = &plan->files.items[unit->file];
        file->hash = str_hash((Str){(const char *)&unit->hash, sizeof unit->hash}, file->hash);
        file->rows += unit->rows;
        plan->rows += unit->rows;
    }
    int64_t totals[] = {plan->rows, 0};
    for (size_t i = 0; i < plan->files.count; i++)
        totals[1] += plan->files.items[i].error.size > 0;
    par_sum(par, totals, COUNT_OF(totals));
    plan->rows = totals[0];
    plan->unread = (int)totals[1];
}

/* An empty result must not replace a good one just because nothing could be read. */
static bool check_something_was_read(const Plan *plan, bool may_be_empty, Error *error) {
    for (size_t i = 0; plan->rows == 0 && i < plan->files.count; i++)
        if (plan->files.items[i].error.size > 0)
            return FAIL(error, "%s", plan->files.items[i].error.data);
    return plan->file_count > 0 || may_be_empty ||
           FAIL(error, "--exclude leaves no file to read; check the input's path");
}

bool plan_make(Plan *plan, const StrVector *inputs, const StrVector *excluded, const ReadOptions *options,
               const char *folder, const Par *par, Error *error) {
    if (!par_agree(par,
                   par_rank(par) != 0 || list_files(plan, inputs, excluded, options->may_be_empty, error),
                   error))
        return false;
    deal_files(plan, par);
    Survey survey = {0};
    FirstPass pass = {0};
    survey_take(&survey, plan, folder, options, par);
    const bool ok = first_pass_run(&pass, plan, &survey, options, par, error) &&
                    (!plan->has_calls || call_count_run(plan, &pass, options, par, error));
    sum_up_units(plan, par);
    first_pass_free(&pass);
    survey_free(&survey);
    return ok && par_agree(par, check_something_was_read(plan, options->may_be_empty, error), error);
}
