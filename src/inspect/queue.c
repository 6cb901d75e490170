#include "inspect/queue.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/random.h"
#include "inspect/ranking.h"
#include "inspect/scan.h"
#include "inspect/variety.h"
#include "inspect/wording.h"
#include "write/export.h"

enum { SAMPLE_ROWS = 100000, ROW_BYTES = 2048, SHORTLIST_FACTOR = 30, SHORTLIST_LIMIT = 10000 };

/* Owns its strings. */
typedef struct {
    Buffer text, id;
} Sampled;

/* One wording. */
typedef struct {
    Str id;
    int rows; /* in the sample */
    Labels labels;
    Str alternative; /* the runner-up, or what a rule says instead */
    float confidence, doubt;
    bool disputed; /* a rule names another intent */
} QueueItem;

typedef struct {
    const QueueJob *job;
    Random random;
    VECTOR(Sampled) sample;
    int64_t seen, too_long;
    Wordings wordings; /* those of the labelled rows, then one for each item */
    int known;         /* the number of the former */
    Examples examples; /* by item, for their texts */
    VECTOR(QueueItem) items;
    Arena arena;
} Queue;

/* Reservoir sampling. */
static void sample_row(void *context, const char *path, const Row *row) {
    Queue *queue = context;
    queue->too_long += row->text.size > ROW_BYTES;
    if (row->text.size > ROW_BYTES)
        return;
    const uint64_t place = ++queue->seen <= SAMPLE_ROWS ? queue->sample.count
                                                        : random_next(&queue->random) % (uint64_t)queue->seen;
    if (place >= SAMPLE_ROWS)
        return;
    if (place >= queue->sample.count)
        VECTOR_PUSH(queue->sample, (Sampled){0});
    Sampled *kept = &queue->sample.items[place];
    kept->text.count = kept->id.count = 0;
    buffer_append(&kept->text, row->text);
    utf8_repair(&kept->id, row->id.size > 0 ? row->id : str_from(path));
    if (row->id.size == 0)
        buffer_printf(&kept->id, ":%" PRId64, row->line);
}

/* The empty wording counts as labelled, so blank rows fall out with those. */
static void gather_items(Queue *queue) {
    const Examples *labelled = queue->job->labelled;
    wordings_add(&queue->wordings, STR(""));
    for (size_t i = 0; i < labelled->count; i++)
        wordings_add(&queue->wordings, labelled->items[i].text);
    queue->known = dict_count(&queue->wordings.known);
    VECTOR_RESERVE(queue->items, queue->sample.count);
    for (size_t i = 0; i < queue->sample.count; i++) {
        const Sampled *row = &queue->sample.items[i];
        const int item = wordings_add(&queue->wordings, buffer_str(&row->text)) - queue->known;
        if (item >= (int)queue->items.count) {
            VECTOR_PUSH(queue->items, (QueueItem){.id = buffer_str(&row->id)});
            VECTOR_PUSH(queue->examples, (Example){.text = buffer_str(&row->text)});
        }
        if (item >= 0)
            queue->items.items[item].rows++;
    }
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
static bool weigh_rules(QueueItem *item, const Prediction *prediction, const RuleSet *rules, bool predicted) {
    Str rival = {0};
    bool backed = false;
    for (int i = 0; i < prediction->fired_count; i++) {
        const Rule *rule = &rules->rules.items[prediction->fired[i]];
        if (rule->kind != RULE_INTENT || (rule->force != FORCE_FOR && rule->force != FORCE_HARD))
            continue;
        const Str intent = dict_key(&rules->intents, rule->intent);
        if (str_equal(intent, item->labels.intent))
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

static void weigh_item(void *context, size_t index, const Prediction *prediction) {
    Queue *queue = context;
    const LabelOptions *options = queue->job->options;
    const bool predicted = prediction->probabilities != NULL;
    QueueItem *item = &queue->items.items[index];
    item->labels = labels_copy(&prediction->labels, &queue->arena);
    item->confidence = prediction->confidence;
    if (predicted)
        weigh_probabilities(item, prediction->probabilities, &options->model->intents);
    if (!weigh_rules(item, prediction, options->rules, predicted) && !predicted)
        item->doubt = 1;
}

/* The most doubtful make a shortlist, from which a varied few are chosen. Ties fall by lot. */
static void choose_items(Queue *queue, IntVector *chosen) {
    const size_t wanted = (size_t)queue->job->rows;
    Ranking doubtful = {0};
    for (size_t i = 0; i < queue->items.count; i++)
        VECTOR_PUSH(doubtful,
                    (Ranked){(int)i, queue->items.items[i].doubt + 1e-6 * random_uniform(&queue->random)});
    ranking_sort(&doubtful, MIN(wanted * SHORTLIST_FACTOR, SHORTLIST_LIMIT));
    Weighted *texts = ARENA_ARRAY(&queue->arena, Weighted, doubtful.count);
    for (size_t i = 0; i < doubtful.count; i++) {
        const int id = doubtful.items[i].id;
        texts[i] = (Weighted){dict_key(&queue->wordings.known, queue->known + id),
                              (double)queue->items.items[id].doubt * queue->items.items[id].rows};
    }
    variety_choose(chosen, texts, doubtful.count, wanted);
    for (size_t i = 0; i < chosen->count && doubtful.items != NULL; i++)
        chosen->items[i] = doubtful.items[chosen->items[i]].id;
    VECTOR_FREE(doubtful);
}

static bool has_any(Str text, const char *characters) {
    for (size_t i = 0; i < text.size; i++)
        if (strchr(characters, text.data[i]) != NULL)
            return true;
    return false;
}

/* Markup is easier to correct, but offsets are needed where it would not read back the same. */
static void write_slots(Buffer *cell, Str text, const Labels *labels) {
    bool marked_up = !has_any(text, "[]{");
    for (int i = 0; i < labels->span_count; i++)
        marked_up &= !has_any(labels->spans[i].label, "\"'()[]{}: \t");
    int done = 0;
    for (int i = 0; i < labels->span_count; done = labels->spans[i++].end) {
        const Span *span = &labels->spans[i];
        if (marked_up) {
            buffer_printf(cell, "%.*s[%.*s](%.*s)", STR_ARGS(utf8_slice(text, done, span->start)),
                          STR_ARGS(utf8_slice(text, span->start, span->end)), STR_ARGS(span->label));
        } else {
            buffer_printf(cell, "%s[%d,%d,", i > 0 ? "," : "[", span->start, span->end);
            buffer_append_json(cell, span->label);
            buffer_push(cell, ']');
        }
    }
    if (labels->span_count > 0)
        buffer_append(cell, marked_up ? str_after(text, utf8_skip(text, 0, done)) : STR("]"));
}

static const char *reason_of(const QueueItem *item, bool predicted) {
    if (item->disputed)
        return predicted ? "a rule disagrees" : "rules conflict";
    return item->doubt < 0.5F ? "typical" : predicted ? "uncertain" : "no rule";
}

/* Slots that only rules give are left out: in training data they would make the model learn slots from
 * these few rows alone. */
static void write_table(Buffer *csv, const Queue *queue, const IntVector *chosen) {
    const LabelOptions *options = queue->job->options;
    const bool with_slots = options->model != NULL ? label_options_predict_slots(options)
                                                   : dict_count(&options->rules->slots) > 0;
    Buffer cell = {0};
    buffer_printf(csv, "\xEF\xBB\xBFid,text,intent,%sconfidence,alternative,why\r\n",
                  with_slots ? "slots," : "");
    for (size_t i = 0; i < chosen->count; i++) {
        const QueueItem *item = &queue->items.items[chosen->items[i]];
        const Str text = queue->examples.items[chosen->items[i]].text;
        export_add_csv_cell(csv, item->id, ',');
        export_add_csv_cell(csv, text, ',');
        export_add_csv_cell(csv, item->labels.intent, ',');
        cell.count = 0;
        write_slots(&cell, text, &item->labels);
        if (with_slots)
            export_add_csv_cell(csv, buffer_str(&cell), ',');
        buffer_printf(csv, "%.3f,", (double)item->confidence);
        export_add_csv_cell(csv, item->alternative, ',');
        export_add_csv_cell(csv, str_from(reason_of(item, label_options_predict_intents(options))), '\n');
    }
    VECTOR_FREE(cell);
}

static bool fill(Queue *queue, Buffer *csv, Error *error) {
    gather_items(queue);
    if (queue->too_long > 0)
        log_warning("%" PRId64 " row%s of more than %d bytes left out", queue->too_long,
                    plural(queue->too_long), ROW_BYTES);
    if (queue->items.count == 0)
        return FAIL(error,
                    "the input has no text that is still to be labelled; check the path, or give other logs");
    LabelOptions options = *queue->job->options;
    options.afresh = true;
    Labeller *labeller = labeller_create(&options);
    predict_examples(labeller, queue->examples.items, NULL, queue->examples.count, weigh_item, queue);
    labeller_destroy(labeller);
    IntVector chosen = {0};
    choose_items(queue, &chosen);
    write_table(csv, queue, &chosen);
    log_info("chose %zu of %zu new texts, in %zu of %" PRId64
             " rows. Their labels are guesses: correct them before training",
             chosen.count, queue->items.count, queue->sample.count, queue->seen);
    VECTOR_FREE(chosen);
    return true;
}

bool queue_write(Buffer *csv, const QueueJob *job, Error *error) {
    Queue queue = {.job = job, .random = {(uint64_t)job->seed}};
    const bool whole = scan_rows(job->inputs, &job->read, sample_row, &queue, error);
    const bool ok = (whole || error->status == STATUS_PARTIAL) && fill(&queue, csv, error) && whole;
    for (size_t i = 0; i < queue.sample.count; i++) {
        VECTOR_FREE(queue.sample.items[i].text);
        VECTOR_FREE(queue.sample.items[i].id);
    }
    VECTOR_FREE(queue.sample);
    VECTOR_FREE(queue.examples);
    VECTOR_FREE(queue.items);
    wordings_free(&queue.wordings);
    arena_free(&queue.arena);
    return ok;
}
