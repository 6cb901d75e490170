#include "job/planner.h"

#include "base/stop.h"
#include "job/first_pass.h"
#include "par/post.h"
#include "read/census.h"
#include "read/inputs.h"
#include "read/listing.h"

/* Rank 0 lists the files, so that all ranks have one list however the folders change. */
static bool list_files(Plan *plan, const StrVector *inputs, const StrVector *excluded, bool may_be_empty,
                       const Par *par, Error *error) {
    StrVector paths = {0};
    Arena arena = {0};
    const bool ok = par_agree(par,
                              par_rank(par) != 0 || (may_be_empty ? inputs_expand_any : inputs_expand)(
                                                        inputs, &arena, &paths, error),
                              error);
    listing_exclude(&paths, excluded);
    listing_warn_of_twins(&paths);
    par_broadcast_strings(par, &paths, &plan->arena);
    for (size_t i = 0; ok && i < paths.count; i++)
        VECTOR_PUSH(plan->files, (InputFile){.path = paths.items[i].data});
    VECTOR_FREE(paths);
    arena_free(&arena);
    return ok;
}

/* Each call's pieces go to one rank. */
typedef struct {
    FirstPass *mine;
    Sorter received;
} PieceExchange;

static bool send_pieces(void *context, Post *post, bool *more, Error *error) {
    enum { PIECES_A_ROUND = 1 << 15 };
    const PieceExchange *exchange = context;
    SortRecord piece;
    for (int i = 0; i < PIECES_A_ROUND && (*more = sorter_next(&exchange->mine->pieces, &piece)); i++) {
        const int first = exchange->mine->first_units.items[piece.load[PIECE_STRETCH]];
        piece.place += first;
        if (first != NONE)
            post_send(post, piece.key >> 1, STR_OF(piece));
    }
    return stop_check(error) && sorter_check(&exchange->mine->pieces, error);
}

static bool receive_piece(void *context, Str letter, Error *error) {
    Sorter *received = &((PieceExchange *)context)->received;
    SortRecord piece;
    memcpy(&piece, letter.data, sizeof piece);
    sorter_add(received, piece);
    return sorter_check(received, error);
}

static void add_up_census(CallCensus *census, const Par *par) {
    Buffer all = {0};
    par_sum(par, census->outside.items, census->outside.count);
    par_sum(par, census->open.items, census->open.count);
    par_gather(par,
               (Str){(const char *)census->long_calls.items, census->long_calls.count * sizeof(LongCall)},
               &all);
    census->long_calls.count = 0;
    VECTOR_APPEND(census->long_calls, all.items, all.count / sizeof(LongCall));
    VECTOR_FREE(all);
}

static bool take_census(Plan *plan, FirstPass *pass, const ReadOptions *options, const Par *par,
                        Error *error) {
    if (!plan->has_calls)
        return true;
    PieceExchange exchange = {.mine = pass};
    CallCensus census = {0};
    const bool ok = post_run(&(Correspondent){send_pieces, receive_piece, &exchange}, par, error) &&
                    par_agree(par, census_take(&census, &exchange.received, plan->units.count, error), error);
    if (ok)
        add_up_census(&census, par);
    const bool fits =
        ok && census_apply(&census, &plan->units, plan->files.items, options, &plan->dissolved, error);
    census_free(&census);
    sorter_free(&exchange.received);
    return fits;
}

/* What a unit's rows hold also depends on whether the run has turns and calls at all. */
static void sum_up_units(Plan *plan) {
    const uint64_t kind = (uint64_t)plan->has_turns + plan->has_calls;
    for (size_t i = 0; i < plan->units.count; i++) {
        Unit *unit = &plan->units.items[i];
        unit->hash += kind;
        InputFile *file = &plan->files.items[unit->file];
        file->hash = str_hash((Str){(const char *)&unit->hash, sizeof unit->hash}, file->hash);
        file->rows += unit->rows;
        plan->rows += unit->rows;
    }
}

/* An empty result must not replace a good one just because nothing could be read. */
static bool check_something_was_read(const Plan *plan, bool may_be_empty, Error *error) {
    for (size_t i = 0; plan->rows == 0 && i < plan->files.count; i++)
        if (plan->files.items[i].error.size > 0)
            return FAIL(error, "%s", plan->files.items[i].error.data);
    return plan->files.count > 0 || may_be_empty ||
           FAIL(error, "--exclude leaves no file to read; check the input's path");
}

bool plan_make(Plan *plan, const StrVector *inputs, const StrVector *excluded, const ReadOptions *options,
               const char *folder, const Par *par, Error *error) {
    if (!list_files(plan, inputs, excluded, options->may_be_empty, par, error))
        return false;
    Survey survey = {0};
    FirstPass pass = {0};
    survey_take(&survey, plan, folder, options, par);
    const bool ok = first_pass_run(&pass, plan, &survey, options, par, error) &&
                    take_census(plan, &pass, options, par, error);
    sum_up_units(plan);
    first_pass_free(&pass);
    survey_free(&survey);
    return ok && check_something_was_read(plan, options->may_be_empty, error);
}
