#include "job/worker.h"

#include "base/log.h"
#include "base/stop.h"
#include "label/masker.h"
#include "rules/values.h"

/* A task is one unit, or a run of small ones, which would not repay a message each. */
enum { TASK_ROWS = 2048, TASK_BYTES = 512 << 10, TASK_UNITS = 256 };

typedef struct {
    const AnnotateJob *job;
    const Plan *plan;
    const ResultHeader *header;
    Journal *journal;
    ParQueue *queue;
    Progress progress;
    Labeller *labeller;
    Masker *masker; /* or NULL */
    Reader *reader; /* stays open, since a gzip file can only be read forwards */
    int reader_file;
    Block block;
    VECTOR(bool) rejected; /* by row in the labeller */
    IntVector labels, starts, ends;
    Buffer values;
    ValueFinder finder;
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

/* Of the first row that has no labels yet. */
static Str find_values(Worker *worker, const Labels *labels) {
    SpanCursor cursor = {.text = block_text(&worker->block, block_rows(&worker->block))};
    size_t end = worker->values.count = 0;
    for (int i = 0; i < labels->span_count; i++) {
        const Span *span = &labels->spans[i];
        const Str value = value_finder_run(&worker->finder, worker->job->label.rules->values, span->label,
                                           span_cursor_take(&cursor, span->start, span->end));
        buffer_append(&worker->values, value);
        end = value.size > 0 ? worker->values.count : end;
        buffer_push(&worker->values, '\n');
    }
    return str_slice(buffer_str(&worker->values), 0, end);
}

static void add_prediction(Worker *worker, const Prediction *prediction, bool rejected) {
    const Labels *labels = &prediction->labels;
    worker->labels.count = worker->starts.count = worker->ends.count = 0;
    for (int i = 0; i < labels->span_count; i++) {
        VECTOR_PUSH(worker->labels, dict_find(&worker->header->slots, labels->spans[i].label));
        VECTOR_PUSH(worker->starts, labels->spans[i].start);
        VECTOR_PUSH(worker->ends, labels->spans[i].end);
    }
    const ResultRow row = {
        .status = (uint8_t)(rejected            ? ROW_REJECTED
                            : prediction->empty ? ROW_EMPTY
                                                : ROW_LABELLED),
        .intent = dict_find(&worker->header->intents, labels->intent),
        .confidence = prediction->confidence,
        .slot_count = labels->span_count,
        .slot_labels = worker->labels.items,
        .slot_starts = worker->starts.items,
        .slot_ends = worker->ends.items,
        .slot_values = find_values(worker, labels),
        .fired_count = prediction->fired_count,
        .fired = prediction->fired,
        .gave_up_count = prediction->gave_up_count,
        .gave_up = prediction->gave_up,
        .constraint_count = prediction->constraint_count,
        .constraints = prediction->constraints,
    };
    block_add_labels(&worker->block, &row);
}

static void label_waiting_rows(Worker *worker) {
    int count = 0;
    const Prediction *predictions = labeller_run(worker->labeller, &count);
    for (int i = 0; i < count; i++)
        add_prediction(worker, &predictions[i], worker->rejected.items[i]);
    worker->rejected.count = 0;
    progress_update(&worker->progress, par_queue_serve(worker->queue, count));
}

static void add_row(Worker *worker, const Row *row, int64_t first_line) {
    const bool rejected = row->reason.size > 0;
    const ResultRow input = {.flags = row->repaired ? FLAG_REPAIRED : 0,
                             .line = row->line - first_line,
                             .text = row->text,
                             .id = row->id,
                             .reason = row->reason,
                             .extra = row->columns};
    block_add_input(&worker->block, &input);
    labeller_add(worker->labeller, rejected ? STR("") : row->text);
    VECTOR_PUSH(worker->rejected, rejected);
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
    if (!go_to_unit(worker, unit, error))
        return false;
    block_clear(&worker->block);
    Row row;
    for (int i = 0; i < unit->rows && reader_next(worker->reader, &row); i++) {
        add_row(worker, &row, unit->start.line);
        if (labeller_is_full(worker->labeller))
            label_waiting_rows(worker);
    }
    label_waiting_rows(worker);
    if (block_rows(&worker->block) != unit->rows || reader_take_hash(worker->reader) != unit->content)
        return FAIL(error, "%s was rewritten or became unreadable during the run; run the command again",
                    worker->plan->files.items[unit->file].path);
    const Block *block = worker->masker != NULL ? masker_run(worker->masker, &worker->block) : &worker->block;
    return journal_append(worker->journal, index, block, error);
}

bool worker_run(const AnnotateJob *job, const Plan *plan, const IntVector *pending,
                const ResultHeader *header, Journal *journal, const Par *par, Error *error) {
    IntVector firsts = group_units(plan, pending);
    Worker worker = {
        .job = job,
        .plan = plan,
        .header = header,
        .journal = journal,
        .queue = par_queue_create(par, (int64_t)firsts.count - 1),
        .progress = progress_start("annotating", "rows", count_rows(plan, pending)),
        .labeller = labeller_create(&job->label),
        .masker = job->redaction != NULL ? masker_create(job->redaction, &header->slots) : NULL,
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
    masker_destroy(worker.masker);
    reader_close(worker.reader);
    block_free(&worker.block);
    VECTOR_FREE(worker.rejected);
    VECTOR_FREE(worker.labels);
    VECTOR_FREE(worker.starts);
    VECTOR_FREE(worker.ends);
    VECTOR_FREE(worker.values);
    value_finder_free(&worker.finder);
    VECTOR_FREE(firsts);
    return par_agree(par, ok, error);
}
