#include "topics/discover.h"

#include <inttypes.h>

#include "base/log.h"
#include "batch/calls.h"
#include "job/annotate.h"
#include "job/planner.h"
#include "job/visit.h"
#include "label/labeller.h"
#include "topics/drawing.h"
#include "topics/naming.h"

typedef struct {
    Discovery *discovery;
    const DiscoverJob *job;
    const Par *par;
    Labeller *labeller; /* without an output */
    Arena arena;        /* for one batch */
} DiscoverRun;

static uint64_t hash_setup(const DiscoverJob *job) {
    const uint64_t parts[] = {job->teacher != NULL ? encoder_checksum(job->teacher) : 0,
                              (uint64_t)job->wanted};
    return str_hash(STR_OF(parts), 0);
}

/* Of all that decides a row's topic. The texts in it are masked. */
static uint64_t hash_topics(const DiscoverRun *run) {
    const Discovery *discovery = run->discovery;
    uint64_t hash = hash_setup(run->job);
    for (int i = 0; i < sample_size(&discovery->sample); i++) {
        const Specimen *specimen = &discovery->sample.specimens.items[i];
        hash = str_hash(specimen->text, str_hash(STR_OF(specimen->counts), hash));
        hash = str_hash(STR_OF(discovery->assigner.topics.of.items[i]), hash);
    }
    return hash;
}

static bool check_ranks_agree(uint64_t hash, const Par *par, Error *error) {
    const bool same = par_is_as_first(par, STR_OF(hash));
    return par_agree(par,
                     same || FAIL(error,
                                  "rank %d differs from rank 0 in its teacher or its build of retag; keep "
                                  "them on a shared file "
                                  "system, and run the command again",
                                  par_rank(par)),
                     error);
}

static bool learn(DiscoverRun *run, const Plan *plan, Error *error) {
    const DiscoverJob *job = run->job;
    Discovery *discovery = run->discovery;
    TopicSample *sample = &discovery->sample;
    if (!check_ranks_agree(hash_setup(job), run->par, error) ||
        !sample_draw(sample, &job->annotate, plan, job->against, job->seed, &discovery->unread, run->par,
                     error))
        return false;
    sample_shuffle(sample);
    const int present = sample->totals[PERIOD_PRESENT];
    const int earlier = sample->totals[PERIOD_EARLIER];
    log_info("learning topics from %d %s%s%s", present, plan->has_calls ? "call" : "row", plural(present),
             earlier > 0 ? arena_printf(&run->arena, ", and %d earlier", earlier).data : "");
    if (present == 0)
        log_warning("no row has a word, so there are no topics; check --where and --text-column");
    if (present > 0 && job->wanted > sample_size(sample))
        log_warning("the rows have only %d different wording%s, so there are no more topics than that",
                    sample_size(sample), plural(sample_size(sample)));
    if (!assigner_learn(&discovery->assigner, sample, job->teacher, job->wanted, run->par, error))
        return false;
    phrase_index_build(&discovery->phrases, &discovery->assigner.topics, sample);
    topics_name(&discovery->assigner.topics, sample, &discovery->phrases);
    discovery->unread += plan->unread;
    return check_ranks_agree(hash_topics(run), run->par, error);
}

static void set_topic(Batch *batch, Range call, TopicChoice choice) {
    const double confidence = choice.topic != NONE ? (double)choice.fit : 0;
    for (int row = call.start; row < call.end; row++) {
        const bool has_text =
            !batch_is_context(batch, row) && batch_integer(batch, COLUMN_STATUS, row) == ROW_LABELLED;
        batch_set_integer(batch, COLUMN_INTENT, row, has_text ? choice.topic : NONE);
        batch_set_real(batch, COLUMN_CONFIDENCE, row, has_text ? confidence : 0);
    }
    const int first = batch_first_chosen(batch, call);
    if (batch_is_summarised(batch, first)) {
        batch_set_integer(batch, COLUMN_REASON, first, choice.topic);
        batch_set_real(batch, COLUMN_REASON_CONFIDENCE, first, confidence);
        batch_set_list(batch, COLUMN_CALL_INTENTS, first, &choice.topic, choice.topic != NONE);
    }
}

/* The batch is labelled and masked. The topics' numbers replace its intents and reasons. */
static void give_topics(void *context, Batch *batch) {
    DiscoverRun *run = context;
    StrVector passages = {0};
    Buffer passage = {0};
    arena_reset(&run->arena);
    BATCH_EACH_CALL(call, batch) {
        passage_of_call(&passage, batch, call);
        VECTOR_PUSH(passages, arena_str(&run->arena, buffer_str(&passage)));
    }
    TopicChoice *choices = ARENA_ARRAY(&run->arena, TopicChoice, passages.count);
    assigner_run(&run->discovery->assigner, &passages, choices);
    batch_clear_column(batch, COLUMN_CALL_INTENTS);
    batch_clear_column(batch, COLUMN_BEST_INTENT);
    BATCH_EACH_CALL(call, batch)
        set_topic(batch, call, *choices++);
    VECTOR_FREE(passage);
    VECTOR_FREE(passages);
}

static void name_topics_alone(Legend *legend, const TopicSet *topics) {
    const NameTable tables[] = {NAMES_INTENTS, NAMES_REASONS};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        dict_clear(&legend->tables[tables[i]]);
        for (int t = 0; t < topic_count(topics); t++)
            dict_add(&legend->tables[tables[i]], topics->list.items[t].name);
    }
}

/* The labeller's own names follow the topics' until the rows are written. */
static bool start_result(void *context, const Plan *plan, ResultHeader *header, Error *error) {
    DiscoverRun *run = context;
    if (!learn(run, plan, error))
        return false;
    name_topics_alone(&header->legend, &run->discovery->assigner.topics);
    label_options_fill_legend(&run->job->annotate.label, &header->legend);
    header->options = arena_printf(&header->arena, "%.*stopics = %016" PRIx64 "\n", STR_ARGS(header->options),
                                   hash_topics(run));
    return true;
}

static void state_findings(const DiscoverRun *run, int64_t rows, int64_t calls) {
    Discovery *discovery = run->discovery;
    discovery->findings = (TopicFindings){&discovery->assigner.topics,
                                          &discovery->sample,
                                          run->job->against,
                                          rows,
                                          calls,
                                          discovery->header.counts[COLUMN_INTENT].items,
                                          discovery->header.counts[COLUMN_REASON].items};
}

static void finish_result(void *context, ResultHeader *header) {
    const DiscoverRun *run = context;
    const TopicSet *topics = &run->discovery->assigner.topics;
    name_topics_alone(&header->legend, topics);
    header->counts[COLUMN_INTENT].count = header->counts[COLUMN_REASON].count = topics->list.count;
    state_findings(run, result_header_rows(header), result_header_calls(header));
    Sheet sheet = {.json = true};
    findings_write(&sheet, &run->discovery->findings);
    header->topics = arena_str(&header->arena, str_trim(sheet_finish(&sheet)));
    sheet_free(&sheet);
}

static bool count_topics(void *context, Batch *batch, Error *error) {
    (void)error;
    DiscoverRun *run = context;
    CountVector *counts = run->discovery->header.counts;
    labeller_run(run->labeller, batch);
    give_topics(run, batch);
    for (int row = 0; row < batch->rows; row++) {
        if (batch_number(batch, COLUMN_INTENT, row) != NONE)
            counts[COLUMN_INTENT].items[batch_number(batch, COLUMN_INTENT, row)]++;
        if (batch_number(batch, COLUMN_REASON, row) != NONE)
            counts[COLUMN_REASON].items[batch_number(batch, COLUMN_REASON, row)]++;
        run->discovery->findings.calls += batch_is_summarised(batch, row);
        if (!batch_is_context(batch, row))
            run->discovery->header.status_counts[batch_integer(batch, COLUMN_STATUS, row)]++;
    }
    return true;
}

static bool count_without_result(DiscoverRun *run, const Plan *plan, Error *error) {
    Discovery *discovery = run->discovery;
    CountVector *counts = discovery->header.counts;
    const size_t topics = discovery->assigner.topics.list.count;
    LabelOptions label = run->job->annotate.label;
    label.lone_rows_are_calls = plan->has_calls;
    run->labeller = labeller_create(&label);
    VECTOR_ZERO(counts[COLUMN_INTENT], topics);
    VECTOR_ZERO(counts[COLUMN_REASON], topics);
    const bool ok =
        plan_visit_calls(plan, &run->job->annotate.read, "counting", count_topics, run, run->par, error);
    labeller_destroy(run->labeller);
    par_sum(run->par, counts[COLUMN_INTENT].items, topics);
    par_sum(run->par, counts[COLUMN_REASON].items, topics);
    par_sum(run->par, discovery->header.status_counts, ROW_STATUS_COUNT);
    par_sum(run->par, &discovery->findings.calls, 1);
    state_findings(run, plan->rows, discovery->findings.calls);
    return ok;
}

static bool run_without_result(DiscoverRun *run, Error *error) {
    const AnnotateJob *job = &run->job->annotate;
    Plan plan = {0};
    const bool ok = plan_make(&plan, job->inputs, job->excluded, &job->read, NULL, run->par, error) &&
                    learn(run, &plan, error) && count_without_result(run, &plan, error);
    if (ok)
        plan_warn_of_unread(&plan);
    const int64_t rejected = run->discovery->header.status_counts[ROW_REJECTED];
    if (ok && rejected > 0)
        log_warning("%" PRId64 " row%s could not be read; with -o, the result says why", rejected,
                    plural(rejected));
    plan_free(&plan);
    return ok;
}

bool discover_run(Discovery *discovery, const DiscoverJob *job, const Par *par, Error *error) {
    DiscoverRun run = {discovery, job, par, .labeller = NULL};
    const JobHook hook = {&run, start_result, give_topics, finish_result};
    AnnotateJob annotate = job->annotate;
    annotate.hook = &hook;
    const bool ok = annotate.output != NULL ? annotate_run(&annotate, par, &discovery->header, error)
                                            : run_without_result(&run, error);
    arena_free(&run.arena);
    return ok;
}

void discovery_free(Discovery *discovery) {
    result_header_free(&discovery->header);
    phrase_index_free(&discovery->phrases);
    assigner_free(&discovery->assigner);
    sample_free(&discovery->sample);
}
