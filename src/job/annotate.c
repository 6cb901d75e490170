#include "job/annotate.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/version.h"
#include "job/assemble.h"
#include "job/planner.h"
#include "job/redaction.h"
#include "job/reuse.h"
#include "job/worker.h"
#include "job/workspace.h"
#include "rules/values.h"

static Str describe_options(const AnnotateJob *job, Arena *arena) {
    const ValueContext *calendar = &job->label.calendar;
    Buffer text = {0};
    if (job->label.model != NULL)
        buffer_printf(&text, "precision = %s\nthreshold = %.15g\n",
                      job->label.precision == PRECISION_INT8 ? "int8" : "fp32", job->label.threshold);
    if (calendar->has_now && values_need_calendar(job->label.rules->values)) {
        buffer_append(&text, STR("now = "));
        when_write(calendar->now, calendar->lacks_clock ? VALUE_DATE : VALUE_DATETIME, &text);
        buffer_push(&text, '\n');
    }
    read_options_describe(&job->read, &text);
    if (job->label.redaction != NULL)
        redaction_describe(job->label.redaction, &text);
    return arena_keep(arena, &text);
}

static Str checksum_text(Arena *arena, uint64_t checksum) {
    return arena_printf(arena, "%016" PRIx64, checksum);
}

static void describe_run(ResultHeader *header, const AnnotateJob *job, const Plan *plan) {
    const RuleSet *rules = job->label.rules;
    Arena *arena = &header->arena;
    header->version = STR(RETAG_VERSION);
    header->model = str_from(job->model_path);
    header->model_checksum =
        job->label.model != NULL ? checksum_text(arena, job->label.model->checksum) : STR("");
    header->options = describe_options(job, arena);
    header->has_turns = plan->has_turns;
    label_options_fill_legend(&job->label, &header->legend);
    for (size_t i = 0; i < rules->rules.count; i++)
        VECTOR_PUSH(header->rule_sources, rules->rules.items[i].source);
    VECTOR_APPEND(header->rule_file_names, rules->files.names.items, rules->files.names.count);
    VECTOR_APPEND(header->rule_file_contents, rules->files.contents.items, rules->files.contents.count);
    for (size_t i = 0; i < plan->files.count; i++) {
        const InputFile *file = &plan->files.items[i];
        dict_append(&header->legend.tables[NAMES_FILES], str_from(file->path));
        VECTOR_PUSH(header->input_checksums, checksum_text(arena, file->hash));
        VECTOR_PUSH(header->input_errors, arena_str(arena, file->error));
        VECTOR_PUSH(header->input_sizes, file->size);
        VECTOR_PUSH(header->input_rows, file->rows);
    }
    for (size_t i = 0; i < plan->units.count; i++) {
        const Unit *unit = &plan->units.items[i];
        VECTOR_PUSH(header->unit_hashes, (int64_t)unit->hash);
        VECTOR_PUSH(header->unit_rows, unit->rows);
        VECTOR_PUSH(header->unit_lines, unit->start.line);
    }
}

/* Ranks that read different copies would label their shares differently, and silently. */
static bool check_same_setup(const AnnotateJob *job, const Par *par, Error *error) {
    const LabelOptions *options = &job->label;
    const RuleSet *masks = job->label.redaction != NULL ? job->label.redaction->rules : NULL;
    const uint64_t mine[] = {options->model != NULL ? options->model->checksum : 0,
                             ruleset_hash(options->rules), masks != NULL ? ruleset_hash(masks) : 0,
                             masks != NULL ? job->label.redaction->rules_stamp : 0};
    const bool same = par_is_as_first(par, STR_OF(mine));
    return par_agree(par,
                     same || FAIL(error,
                                  "rank %d read a different model or rule file from rank 0; keep them on a "
                                  "shared file system, and run the command again",
                                  par_rank(par)),
                     error);
}

static bool is_any_pending(const IntVector *pending, const Par *par) {
    int64_t count = (int64_t)pending->count;
    par_sum(par, &count, 1);
    return count > 0;
}

static bool run_plan(const AnnotateJob *job, const Plan *plan, const Workspace *workspace,
                     ResultHeader *header, Error *error) {
    const Par *par = workspace->par;
    describe_run(header, job, plan);
    if (job->hook != NULL && !job->hook->start(job->hook->context, plan, header, error))
        return false;
    log_info("annotating %" PRId64 " row%s of %d file%s on %d rank%s", plan->rows, plural(plan->rows),
             plan->file_count, plural(plan->file_count), par_size(par), plural(par_size(par)));
    IntVector pending = {0};
    Journal *journal =
        journal_open(workspace->folder, result_header_fingerprint(header), plan, &pending, par, error);
    bool ok = journal != NULL;
    for (size_t i = 0; ok && i < job->previous->count && is_any_pending(&pending, par); i++)
        ok = reuse_previous(job->previous->items[i].data, header, plan, &pending, journal, par, error);
    ok = ok && worker_run(job, plan, &pending, header, journal, par, error) &&
         assemble_result(job, header, plan, journal, workspace->folder, par, error);
    if (ok)
        plan_warn_of_growth(plan, par);
    journal_close(journal);
    VECTOR_FREE(pending);
    return ok;
}

bool annotate_run(const AnnotateJob *job, const Par *par, ResultHeader *header, Error *error) {
    Workspace workspace = {0};
    Plan plan = {0};
    const bool ok = check_same_setup(job, par, error) &&
                    workspace_open(&workspace, job->output, job->stall_limit, par, error) &&
                    plan_make(&plan, job->inputs, job->excluded, &job->read, workspace.folder, par, error) &&
                    run_plan(job, &plan, &workspace, header, error);
    workspace_close(&workspace, ok);
    plan_free(&plan);
    return ok;
}
