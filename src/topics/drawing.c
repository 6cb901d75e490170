#include "topics/drawing.h"

#include "base/log.h"
#include "base/random.h"
#include "batch/calls.h"
#include "batch/copy.h"
#include "job/planner.h"
#include "job/visit.h"
#include "label/labeller.h"
#include "topics/sources.h"
#include "topics/stored.h"

typedef struct {
    Labeller *masker; /* or NULL */
    Random lots;      /* of this source */
    int source;
    const RowRanges *rows; /* by source: those that may be drawn */
    Reservoir reservoir;
    Batch drawn;
    Buffer passage;
} SampleDraw;

/* A call's place depends on the input alone, and so the sample does. */
static uint64_t lot_of(const SampleDraw *draw, const Batch *batch, Range call) {
    return random_fork(draw->lots, (uint64_t)batch_integer(batch, COLUMN_PLACE, call.start)).state;
}

/* In a result, a row's line is its number from 1. */
static bool may_draw(const SampleDraw *draw, const Batch *batch, Range call) {
    const int64_t line = batch_integer(batch, COLUMN_LINE, batch_first_chosen(batch, call));
    return row_ranges_have(&draw->rows[draw->source + 1], MAX(line - 1, 0));
}

static void add_drawn(SampleDraw *draw) {
    BATCH_EACH_CALL(call, &draw->drawn) {
        passage_of_call(&draw->passage, &draw->drawn, call);
        if (draw->passage.count > 0)
            reservoir_add(&draw->reservoir, lot_of(draw, &draw->drawn, call), draw->source,
                          buffer_str(&draw->passage));
    }
}

static bool draw_from_batch(void *context, Batch *batch, Error *error) {
    (void)error;
    SampleDraw *draw = context;
    batch_clear(&draw->drawn);
    BATCH_EACH_CALL(call, batch)
        if (reservoir_wants(&draw->reservoir, lot_of(draw, batch, call)) && may_draw(draw, batch, call))
            batch_append(&draw->drawn, batch, call);
    if (draw->masker != NULL)
        labeller_run(draw->masker, &draw->drawn);
    add_drawn(draw);
    return true;
}

static void start_source(SampleDraw *draw, int source, int64_t seed) {
    draw->lots = random_fork((Random){(uint64_t)seed}, (uint64_t)source);
    draw->source = source - 1;
    batch_clear(&draw->drawn);
}

/* A result needs no reader, unless options choose its rows or columns, or mask them. */
static bool is_taken_as_stored(const SampleDraw *draw, const AnnotateJob *job, int source) {
    Buffer options = {0};
    read_options_describe(&job->read, &options);
    const bool plain = options.count == 0;
    VECTOR_FREE(options);
    return plain && job->label.redaction == NULL && sources_is_night(&draw->rows[source]);
}

/* Ranks take such sources in turn, and must agree afterwards. */
static bool draw_stored(SampleDraw *draw, const char *path, int source, int64_t seed, const Par *par,
                        Error *error) {
    start_source(draw, source, seed);
    const bool ok = source % par_size(par) != par_rank(par) ||
                    stored_draw_calls(&draw->drawn, path, &draw->rows[source], draw->lots, error);
    add_drawn(draw);
    batch_free(&draw->drawn);
    draw->drawn = (Batch){0};
    return ok;
}

/* Source 0 is the present. */
static bool draw_from_plan(SampleDraw *draw, const AnnotateJob *job, const Plan *plan, int source,
                           int64_t seed, const Par *par, Error *error) {
    draw->masker = job->label.redaction != NULL ? labeller_create(&job->label) : NULL;
    start_source(draw, source, seed);
    const bool ok = plan_visit_calls(plan, &job->read, "sampling", draw_from_batch, draw, par, error);
    labeller_destroy(draw->masker);
    batch_free(&draw->drawn);
    draw->drawn = (Batch){0};
    return ok;
}

static bool draw_earlier(SampleDraw *draw, const AnnotateJob *job, const StrVector *against, int64_t seed,
                         int *unread, const Par *par, Error *error) {
    bool ok = true;
    for (int source = 1; ok && (size_t)source <= against->count; source++)
        ok = !is_taken_as_stored(draw, job, source) ||
             draw_stored(draw, against->items[source - 1].data, source, seed, par, error);
    ok = par_agree(par, ok, error);
    for (size_t i = 0; ok && i < against->count; i++) {
        if (draw->rows[i + 1].count == 0 || is_taken_as_stored(draw, job, (int)i + 1))
            continue;
        Plan plan = {0};
        ok = (plan_make(&plan, &(StrVector){against->items + i, 1, 1}, job->excluded, &job->read, NULL, par,
                        error) &&
              draw_from_plan(draw, job, &plan, (int)i + 1, seed, par, error)) ||
             FAIL_WITHIN(error, "--against: ");
        if (ok)
            plan_warn_of_unread(&plan);
        *unread += plan.unread;
        plan_free(&plan);
    }
    return ok;
}

bool sample_draw(TopicSample *sample, const AnnotateJob *job, const Plan *plan, const StrVector *against,
                 int64_t seed, int *unread, const Par *par, Error *error) {
    RowRanges *rows = NEW_ARRAY(RowRanges, 1 + against->count);
    SampleDraw draws[PERIOD_COUNT] = {{.rows = rows}, {.rows = rows}};
    const bool ok =
        sources_choose_rows(rows, plan, against, par, error) &&
        draw_earlier(&draws[PERIOD_EARLIER], job, against, seed, unread, par, error) &&
        (is_taken_as_stored(&draws[PERIOD_PRESENT], job, 0)
             ? par_agree(par,
                         par_rank(par) != 0 || draw_stored(&draws[PERIOD_PRESENT], plan->files.items[0].path,
                                                           0, seed, par, error),
                         error)
             : draw_from_plan(&draws[PERIOD_PRESENT], job, plan, 0, seed, par, error));
    for (Period period = 0; period < PERIOD_COUNT; period++) {
        /* Without a present, nothing has a topic. */
        if (ok && (period == PERIOD_PRESENT || sample_size(sample) > 0))
            sample_merge(sample, &draws[period].reservoir, period, par);
        reservoir_free(&draws[period].reservoir);
        VECTOR_FREE(draws[period].passage);
    }
    bool has_earlier = false; /* a source that is left out has been spoken of already */
    for (size_t source = 0; source <= against->count; source++) {
        has_earlier |= source > 0 && rows[source].count > 0;
        VECTOR_FREE(rows[source]);
    }
    if (ok && has_earlier && sample->totals[PERIOD_PRESENT] > 0 && sample->totals[PERIOD_EARLIER] == 0)
        log_warning("no row of --against has a word, so there are no trends");
    free(rows);
    return ok;
}
