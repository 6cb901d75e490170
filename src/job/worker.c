#include "job/worker.h"

#include "base/log.h"
#include "base/stop.h"
#include "batch/calls.h"
#include "job/scatter.h"
#include "label/labeller.h"
#include "label/roll_call.h"

/* A task is one unit, or a run of small ones, which would not repay a message each. */
enum { TASK_ROWS = 2048, TASK_BYTES = 512 << 10, TASK_UNITS = 256 };

typedef struct {
    Range units; /* among those to be labelled */
    int64_t turns, bytes;
} UnitTask;

typedef VECTOR(UnitTask) UnitTasks;

typedef struct {
    const Plan *plan;
    IntVector closed; /* on rank 0: the units that are labelled on their own */
    UnitTasks tasks;  /* of those */
    Journal *journal;
    ParQueue *queue;
    Progress progress;
    Labeller *labeller;
    const JobHook *hook;
    UnitReader reader;
    Batch batch;
} Worker;

static UnitTasks group_units(const Plan *plan, const IntVector *pending) {
    UnitTasks tasks = {0};
    for (int i = 0; (size_t)i < pending->count; i++) {
        if (i == 0 || VECTOR_LAST(tasks).turns >= TASK_ROWS || VECTOR_LAST(tasks).bytes >= TASK_BYTES ||
            i - VECTOR_LAST(tasks).units.start >= TASK_UNITS)
            VECTOR_PUSH(tasks, (UnitTask){.units.start = i});
        UnitTask *task = &VECTOR_LAST(tasks);
        task->units.end = i + 1;
        task->turns += plan->units.items[pending->items[i]].turns;
        task->bytes += plan->units.items[pending->items[i]].bytes;
    }
    return tasks;
}

static int compare_longest_first(const void *a, const void *b) {
    const UnitTask *first = a;
    const UnitTask *second = b;
    return first->turns != second->turns ? COMPARE(second->turns, first->turns)
                                         : COMPARE(first->units.start, second->units.start);
}

/* The ranks finish together if the short tasks come last. That takes files in which a rank can go back. */
static void order_last_tasks(UnitTasks *tasks, const Plan *plan, const IntVector *pending, int ranks) {
    enum { LAST_ROUNDS = 8 };
    size_t first = tasks->count;
    while (ranks > 1 && first > 0 && tasks->count - first < (size_t)ranks * LAST_ROUNDS &&
           plan->files.items[plan->units.items[pending->items[tasks->items[first - 1].units.start]].file]
               .can_jump)
        first--;
    if (first < tasks->count)
        qsort(tasks->items + first, tasks->count - first, sizeof *tasks->items, compare_longest_first);
}

static int64_t count_rows(const Plan *plan, const IntVector *pending) {
    int64_t rows = 0;
    for (size_t i = 0; i < pending->count; i++)
        rows += plan->units.items[pending->items[i]].rows;
    return rows;
}

static bool label_unit(Worker *worker, const UnitCard *card, Error *error) {
    Batch *batch = &worker->batch;
    batch_clear(batch);
    if (card->unit.rows > 0 && !unit_read(&worker->reader, card, batch, error))
        return false;
    batch_group_calls(batch);
    batch_drop_unchosen_calls(batch);
    for (Range rows = {0}; labeller_step(worker->labeller, batch, &rows);)
        progress_update(&worker->progress, par_queue_serve(worker->queue, batch_count_chosen(batch, rows)));
    if (worker->hook != NULL)
        worker->hook->relabel(worker->hook->context, batch);
    return journal_append(worker->journal, card, batch, error);
}

static void write_task(void *context, int64_t task, Buffer *bytes) {
    const Worker *worker = context;
    const Range units = worker->tasks.items[task].units;
    for (int i = units.start; i < units.end; i++)
        unit_card_put(bytes, worker->plan, worker->closed.items[i]);
}

static bool label_closed_units(Worker *worker, const Par *par, Error *error) {
    worker->tasks = group_units(worker->plan, &worker->closed);
    order_last_tasks(&worker->tasks, worker->plan, &worker->closed, par_size(par));
    worker->queue = par_queue_create(par, (int64_t)worker->tasks.count, write_task, worker);
    if (par_rank(par) == 0 && par_size(par) > 1) /* it answers between steps, before anyone ends a task */
        labeller_limit_steps(worker->labeller, TASK_ROWS / 2);
    worker->progress = progress_start("annotating", "rows", count_rows(worker->plan, &worker->closed));
    bool ok = true;
    for (Str cards; par_queue_next(worker->queue, &cards);) {
        for (UnitCard card; ok && unit_card_take(&cards, &card);)
            ok = stop_check(error) && label_unit(worker, &card, error);
        if (!ok)
            par_queue_cancel(worker->queue);
    }
    labeller_limit_steps(worker->labeller, INT32_MAX);
    par_queue_destroy(worker->queue);
    VECTOR_FREE(worker->tasks);
    par_rest(par);
    return par_agree(par, ok, error);
}

/* Collective. Only the first rank is heard, so it repeats what the others noticed. */
static void share_notices(const LabelOptions *label, const Par *par) {
    Buffer mine = {0};
    for (int i = 0; label->notices != NULL && i < dict_count(label->notices); i++)
        buffer_printf(&mine, "%s\n", dict_key(label->notices, i).data);
    par_collect(par, &mine);
    for (Str rest = buffer_str(&mine), line; str_next_piece(&rest, '\n', &line) && line.size > 0;)
        label_options_notice(label, line);
    VECTOR_FREE(mine);
}

bool worker_run(const AnnotateJob *job, const Plan *plan, const IntVector *pending, ResultHeader *header,
                Journal *journal, const Par *par, Error *error) {
    LabelOptions label = job->label;
    label.lone_rows_are_calls = plan->has_calls;
    Worker worker = {
        .plan = plan,
        .journal = journal,
        .labeller = labeller_create(&label),
        .hook = job->hook,
        .reader = {&job->read, .dissolved = &plan->dissolved},
        .batch.legend = &header->legend,
    };
    IntVector open = {0};
    for (size_t i = 0; i < pending->count; i++) {
        const Unit *unit = &plan->units.items[pending->items[i]];
        if (unit->is_open && unit->rows > 0)
            VECTOR_PUSH(open, pending->items[i]);
        else
            VECTOR_PUSH(worker.closed, pending->items[i]);
    }
    const ScatterWork work = {plan,      &open,         &worker.reader, worker.labeller,
                              job->hook, &worker.batch, journal};
    const bool ok = label_closed_units(&worker, par, error) && scatter_run(&work, par, error);
    share_notices(&label, par);
    RollCall *roll = labeller_roll_call(worker.labeller);
    par_sum(par, roll->met.items, roll->met.count);
    if (ok)
        roll_call_warn(roll, label.redaction != NULL);
    labeller_destroy(worker.labeller);
    unit_reader_close(&worker.reader);
    batch_free(&worker.batch);
    VECTOR_FREE(worker.closed);
    VECTOR_FREE(open);
    return ok;
}
