#include "job/worker.h"

#include "base/log.h"
#include "base/stop.h"
#include "label/labeller.h"

/* A task is one unit, or a run of small ones, which would not repay a message each. */
enum { TASK_ROWS = 2048, TASK_BYTES = 512 << 10, TASK_UNITS = 256 };

typedef struct {
    const AnnotateJob *job;
    const Plan *plan;
    Journal *journal;
    ParQueue *queue;
    Progress progress;
    Labeller *labeller;
    Reader *reader; /* stays open, since a gzip file can only be read forwards */
    int reader_file;
    Batch batch;
} Worker;

/* Returns each task's first place in `pending`, and one more. */
static IntVector group_units(const Plan *plan, const IntVector *pending) {
    IntVector firsts = {0};
    int64_t rows = TASK_ROWS;
    int64_t bytes = 0;
    for (int i = 0; (size_t)i < pending->count; i++) {
        if (rows >= TASK_ROWS || bytes >= TASK_BYTES || i - VECTOR_LAST(firsts) >= TASK_UNITS) {
            VECTOR_PUSH(firsts, i);
            rows = bytes = 0;
        }
        rows += plan->units.items[pending->items[i]].rows;
        bytes += plan->units.items[pending->items[i]].bytes;
    }
    VECTOR_PUSH(firsts, (int)pending->count);
    return firsts;
}

static int64_t count_rows(const Plan *plan, const IntVector *pending) {
    int64_t rows = 0;
    for (size_t i = 0; i < pending->count; i++)
        rows += plan->units.items[pending->items[i]].rows;
    return rows;
}

static bool go_to_unit(Worker *worker, const Unit *unit, Error *error) {
    if (worker->reader == NULL || worker->reader_file != unit->file) {
        const PlanFile *file = &worker->plan->files.items[unit->file];
        reader_close(worker->reader);
        worker->reader = reader_open(file->path, file->size, &worker->job->read, error);
        worker->reader_file = unit->file;
    }
    if (worker->reader == NULL) {
        error->status = STATUS_FAILED;
        return FAIL_WITHIN(error, "an input vanished or changed during the run, so run the command again: ");
    }
    reader_seek(worker->reader, unit->start);
    return true;
}

static bool label_unit(Worker *worker, int index, Error *error) {
    const Unit *unit = &worker->plan->units.items[index];
    Batch *batch = &worker->batch;
    if (!go_to_unit(worker, unit, error))
        return false;
    batch_clear(batch);
    for (int row = 0; row < unit->rows && reader_next(worker->reader, batch); row++)
        batch_set_integer(batch, COLUMN_LINE, row, batch_integer(batch, COLUMN_LINE, row) - unit->start.line);
    if (batch->rows != unit->rows || reader_take_hash(worker->reader) != unit->content)
        return FAIL(error, "%s was rewritten or became unreadable during the run; run the command again",
                    worker->plan->files.items[unit->file].path);
    for (Range rows = {0}; labeller_step(worker->labeller, batch, &rows);)
        progress_update(&worker->progress, par_queue_serve(worker->queue, rows.end - rows.start));
    return journal_append(worker->journal, index, batch, error);
}

bool worker_run(const AnnotateJob *job, const Plan *plan, const IntVector *pending, ResultHeader *header,
                Journal *journal, const Par *par, Error *error) {
    IntVector firsts = group_units(plan, pending);
    Worker worker = {
        .job = job,
        .plan = plan,
        .journal = journal,
        .queue = par_queue_create(par, (int64_t)firsts.count - 1),
        .progress = progress_start("annotating", "rows", count_rows(plan, pending)),
        .labeller = labeller_create(&job->label),
        .batch.legend = &header->legend,
    };
    bool ok = true;
    for (int64_t task = 0; par_queue_next(worker.queue, &task);) {
        for (int i = firsts.items[task]; ok && i < firsts.items[task + 1]; i++)
            ok = stop_check(error) && label_unit(&worker, pending->items[i], error);
        if (!ok)
            par_queue_cancel(worker.queue);
    }
    par_queue_destroy(worker.queue);
    labeller_destroy(worker.labeller);
    reader_close(worker.reader);
    batch_free(&worker.batch);
    VECTOR_FREE(firsts);
    return par_agree(par, ok, error);
}
