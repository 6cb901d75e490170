#include "inspect/queue.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "base/random.h"
#include "batch/calls.h"
#include "inspect/call_sample.h"
#include "inspect/queue_table.h"
#include "inspect/ranking.h"
#include "inspect/scan.h"
#include "inspect/variety.h"
#include "inspect/wording.h"
#include "label/listener.h"

enum { SAMPLE_ROWS = 100000, ROW_BYTES = 2048, SHORTLIST_FACTOR = 30, SHORTLIST_LIMIT = 10000 };

/* One wording. */
typedef struct {
    int source;      /* its first row among the calls */
    int rows;        /* in the sample */
    Str alternative; /* the runner-up, or what a rule says instead */
    float doubt;
    double need;
    bool disputed; /* a rule names another intent */
} QueueItem;

typedef struct {
    const QueueJob *job;
    Random random;
    CallSample drawn;
    Wordings wordings; /* those of the labelled rows, then one for each item */
    int known;         /* the number of the former */
    VECTOR(QueueItem) items;
    Arena arena;
} Queue;

static int add_wording(Queue *queue, const Batch *batch, int row) {
    return queue_tells_turns_apart(queue->job->options)
               ? wordings_add_turn(&queue->wordings, batch, row)
               : wordings_add(&queue->wordings, batch_text(batch, COLUMN_TEXT, row));
}

/* The first row of each new wording becomes an item, and all others context. */
static void gather_items(Queue *queue) {
    const Batch *labelled = queue->job->labelled;
    Batch *calls = &queue->drawn.calls;
    Listener *listener = listener_create(queue->job->options);
    for (int row = 0; row < labelled->rows; row++)
        if (batch_has_gold(labelled, row))
            add_wording(queue, labelled, row);
    queue->known = dict_count(&queue->wordings.known);
    VECTOR_RESERVE(queue->items, (size_t)calls->rows);
    for (int row = 0; row < calls->rows; row++) {
        const bool wanted = !batch_is_context(calls, row) &&
                            listener_enter(listener, batch_text(calls, COLUMN_SPEAKER, row)) &&
                            wordings_key(&queue->wordings, batch_text(calls, COLUMN_TEXT, row)).size > 0;
        const int item = wanted ? add_wording(queue, calls, row) - queue->known : NONE;
        batch_set_integer(calls, COLUMN_CONTEXT, row, item < (int)queue->items.count);
        if (item >= (int)queue->items.count)
            VECTOR_PUSH(queue->items, (QueueItem){.source = row});
        if (item >= 0)
            queue->items.items[item].rows++;
    }
    listener_destroy(listener);
}

/* One less the margin between the two likeliest intents. */
static void weigh_probabilities(QueueItem *item, const float *probabilities, const Dict *intents) {
    const int best = kernels()->argmax(probabilities, dict_count(intents));
    int second = NONE;
    for (int k = 0; k < dict_count(intents); k++)
        if (k != best && (second == NONE || probabilities[k] > probabilities[second]))
            second = k;
    item->doubt = 1 - probabilities[best] + (second != NONE ? probabilities[second] : 0);
    item->alternative = second != NONE ? dict_key(intents, second) : STR("");
}

/* Returns whether any rule speaks for an intent. */
static bool weigh_rules(QueueItem *item, const Batch *batch, int row, const RuleSet *rules, bool predicted) {
    const NumberList fired = batch_list(batch, COLUMN_FIRED, row);
    Str rival = {0};
    bool backed = false;
    for (int i = 0; i < fired.count; i++) {
        const Rule *rule = &rules->rules.items[fired.items[i]];
        if (rule->kind != RULE_INTENT || (rule->force != FORCE_FOR && rule->force != FORCE_HARD))
            continue;
        const Str intent = dict_key(&rules->intents, rule->intent);
        if (str_equal(intent, batch_intent(batch, SET_PREDICTED, row)))
            backed = true;
        else if (rival.size == 0)
            rival = intent;
    }
    item->disputed = rival.size > 0 && !(predicted && backed);
    if (item->disputed) {
        item->alternative = rival;
        item->doubt = (1 + item->doubt) / 2;
    }
    return backed || rival.size > 0;
}

static void weigh_item(Queue *queue, QueueItem *item, const float *probabilities) {
    const LabelOptions *options = queue->job->options;
    const bool predicted = probabilities != NULL;
    if (predicted)
        weigh_probabilities(item, probabilities, &options->model->intents);
    if (!weigh_rules(item, &queue->drawn.calls, item->source, options->rules, predicted) && !predicted)
        item->doubt = 1;
}

/* Doubt is divided by the root of all the doubt about rows with the same guess, so that a common intent, such
 * as a default, gets more rows than a rare one but does not crowd it out. */
static void spread_over_intents(Queue *queue) {
    Dict intents = {0};
    VECTOR(double) totals = {0};
    int *guesses = ARENA_ARRAY(&queue->arena, int, queue->items.count);
    VECTOR_ZERO(totals, queue->items.count);
    for (size_t i = 0; i < queue->items.count; i++) {
        guesses[i] = dict_add(&intents,
                              batch_intent(&queue->drawn.calls, SET_PREDICTED, queue->items.items[i].source));
        totals.items[guesses[i]] += (double)queue->items.items[i].doubt * queue->items.items[i].rows;
    }
    for (size_t i = 0; i < queue->items.count; i++)
        queue->items.items[i].need = (double)queue->items.items[i].doubt / sqrt(1 + totals.items[guesses[i]]);
    VECTOR_FREE(totals);
    dict_free(&intents);
}

/* The neediest make a shortlist, from which a varied few are chosen. Ties fall by lot. */
static void choose_items(Queue *queue, IntVector *chosen) {
    const size_t wanted = (size_t)queue->job->rows;
    Ranking doubtful = {0};
    for (size_t i = 0; i < queue->items.count; i++)
        VECTOR_PUSH(doubtful,
                    (Ranked){(int)i, queue->items.items[i].need + 1e-9 * random_uniform(&queue->random)});
    ranking_sort(&doubtful, MIN(wanted * SHORTLIST_FACTOR, SHORTLIST_LIMIT));
    Weighted *texts = ARENA_ARRAY(&queue->arena, Weighted, doubtful.count);
    for (size_t i = 0; i < doubtful.count; i++) {
        const QueueItem *item = &queue->items.items[doubtful.items[i].id];
        const Str wording =
            wordings_key(&queue->wordings, batch_text(&queue->drawn.calls, COLUMN_TEXT, item->source));
        texts[i] = (Weighted){arena_str(&queue->arena, wording), item->need * item->rows};
    }
    variety_choose(chosen, texts, doubtful.count, wanted);
    for (size_t i = 0; i < chosen->count && doubtful.items != NULL; i++)
        chosen->items[i] = doubtful.items[chosen->items[i]].id;
    VECTOR_FREE(doubtful);
}

static const char *reason_of(const QueueItem *item, bool predicted) {
    if (item->disputed)
        return predicted ? "a rule disagrees" : "rules conflict";
    return item->doubt < 0.5F ? "typical" : predicted ? "uncertain" : "no rule";
}

/* Slots that only rules give are left out: in training data they would make the model learn slots from
 * these few rows alone. */
static void write_table(Buffer *csv, Queue *queue, const IntVector *chosen) {
    const LabelOptions *options = queue->job->options;
    const bool has_slots = options->model != NULL ? label_options_predict_slots(options)
                                                  : dict_count(&options->rules->slots) > 0;
    const QueueTable table = {csv, &queue->drawn.calls, has_slots, &queue->arena};
    queue_table_start(&table);
    for (size_t i = 0; i < chosen->count; i++) {
        const QueueItem *item = &queue->items.items[chosen->items[i]];
        queue_table_add(&table, item->source, item->alternative,
                        reason_of(item, label_options_predict_intents(options)));
    }
}

static void label_items(Queue *queue) {
    Batch *calls = &queue->drawn.calls;
    LabelOptions options = *queue->job->options;
    options.afresh = true;
    Labeller *labeller = labeller_create(&options);
    size_t next = 0;
    for (Range rows = {0}; labeller_step(labeller, calls, &rows);)
        for (; next < queue->items.count && queue->items.items[next].source < rows.end; next++) {
            QueueItem *item = &queue->items.items[next];
            weigh_item(queue, item, labeller_probabilities(labeller, item->source));
        }
    labeller_destroy(labeller);
}

static bool fill(Queue *queue, Buffer *csv, Error *error) {
    call_sample_finish(&queue->drawn);
    const int sampled = batch_count_chosen(&queue->drawn.calls, (Range){0, queue->drawn.calls.rows});
    gather_items(queue);
    if (queue->drawn.too_long > 0)
        log_warning("%" PRId64 " row%s of more than %d bytes left out", queue->drawn.too_long,
                    plural(queue->drawn.too_long), ROW_BYTES);
    if (queue->items.count == 0)
        return FAIL(error,
                    "the input has no text that is still to be labelled; check the path, or give other logs");
    label_items(queue);
    IntVector chosen = {0};
    spread_over_intents(queue);
    choose_items(queue, &chosen);
    write_table(csv, queue, &chosen);
    log_info("chose %zu of %zu new texts, in %d of %" PRId64
             " rows. Their labels are guesses: correct them before training",
             chosen.count, queue->items.count, sampled, queue->drawn.seen);
    VECTOR_FREE(chosen);
    return true;
}

bool queue_write(Buffer *csv, const QueueJob *job, Error *error) {
    Queue queue = {.job = job, .random = {(uint64_t)job->seed}};
    queue.drawn = (CallSample){random_fork(queue.random, 0), SAMPLE_ROWS, .row_bytes = ROW_BYTES};
    const bool whole = scan_calls(job->inputs, &job->read, call_sample_offer, &queue.drawn, error);
    const bool ok = (whole || error->status == STATUS_PARTIAL) && fill(&queue, csv, error) && whole;
    call_sample_free(&queue.drawn);
    VECTOR_FREE(queue.items);
    wordings_free(&queue.wordings);
    arena_free(&queue.arena);
    return ok;
}
