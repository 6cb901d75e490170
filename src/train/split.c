#include "train/split.h"

#include "base/counter.h"
#include "batch/calls.h"
#include "batch/copy.h"
#include "train/cases.h"

static int *shuffled(int count, Random random) {
    int *order = NEW_ARRAY(int, count);
    for (int i = 0; i < count; i++)
        order[i] = i;
    random_shuffle(&random, order, count);
    return order;
}

/* How many of each label are wanted. The labels are intents or, where those are not trained, the
 * mentions of slots. */
typedef struct {
    bool by_intent;
    int each, each_common;
    Dict common;
} Quota;

static Quota quota_of(const Batch *examples, bool intents_trained, int each) {
    Quota quota = {.each = each};
    for (int i = 0; i < examples->rows && intents_trained; i++)
        quota.by_intent |= batch_intent(examples, SET_GOLD, i).size > 0;
    return quota;
}

static int label_count(const Quota *quota, const Batch *batch, int row) {
    return quota->by_intent ? batch_intent(batch, SET_GOLD, row).size > 0
                            : batch_span_count(batch, SET_GOLD, row);
}

static Str label_at(const Quota *quota, const Batch *batch, int row, int index) {
    return quota->by_intent ? batch_intent(batch, SET_GOLD, row)
                            : batch_span(batch, SET_GOLD, row, index).label;
}

static void count_labels(Counter *counter, const Quota *quota, const Batch *batch, int row) {
    for (int i = 0; i < label_count(quota, batch, row); i++)
        counter_add(counter, label_at(quota, batch, row, i), 1);
}

/* Among equally common labels, the one that the data has first. */
static void find_commonest(Quota *quota, const Batch *examples, int wanted) {
    Counter counter = {0};
    for (int i = 0; i < examples->rows; i++)
        count_labels(&counter, quota, examples, i);
    int *ranked = counts_rank(counter.counts.items, counter.counts.count);
    for (int i = 0; i < MIN(wanted, dict_count(&counter.keys)); i++)
        dict_add(&quota->common, dict_key(&counter.keys, ranked[i]));
    free(ranked);
    counter_free(&counter);
}

/* Takes the example if one of its labels is still short of its quota, and counts them all. */
static bool take_if_needed(Counter *counter, const Quota *quota, const Batch *batch, int row) {
    bool needed = false;
    for (int i = 0; i < label_count(quota, batch, row); i++) {
        const Str label = label_at(quota, batch, row, i);
        const bool common = dict_find(&quota->common, label) != NONE;
        needed |= counter_count(counter, label) < (common ? quota->each_common : quota->each);
    }
    if (needed)
        count_labels(counter, quota, batch, row);
    return needed;
}

/* Marks, in the given order, enough examples to meet the quota. */
static bool *choose_per_label(const Batch *examples, const Quota *quota, const int *order) {
    bool *chosen = NEW_ARRAY(bool, examples->rows);
    Counter counter = {0};
    for (int i = 0; i < examples->rows; i++)
        chosen[order[i]] = take_if_needed(&counter, quota, examples, order[i]);
    counter_free(&counter);
    return chosen;
}

/* The other turns of their calls stay as context. */
static void keep_chosen(Batch *train, const bool *chosen) {
    Batch kept = {0};
    batch_select_turns(&kept, train, chosen);
    batch_free(train);
    *train = kept;
}

static int count_labelled(const Batch *batch, Range rows) {
    int count = 0;
    for (int row = rows.start; row < rows.end; row++)
        count += batch_has_gold(batch, row);
    return count;
}

static void keep_shots(const TrainJob *job, Batch *train) {
    int *order = shuffled(train->rows, train_random(job, RANDOM_SHOTS));
    Quota quota = quota_of(train, job->settings.heads != HEADS_SLOT, job->shots);
    quota.each_common = job->settings.common_shots;
    find_commonest(&quota, train, job->settings.common_intents);
    bool *chosen = choose_per_label(train, &quota, order);
    keep_chosen(train, chosen);
    dict_free(&quota.common);
    free(chosen);
    free(order);
}

static void keep_random_rows(const TrainJob *job, Batch *train) {
    int *order = shuffled(train->rows, random_fork(train_random(job, RANDOM_SHOTS), 1));
    bool *chosen = NEW_ARRAY(bool, train->rows);
    for (int i = 0, wanted = job->settings.random_rows; i < train->rows && wanted > 0; i++) {
        chosen[order[i]] = batch_has_gold(train, order[i]);
        wanted -= chosen[order[i]];
    }
    keep_chosen(train, chosen);
    free(chosen);
    free(order);
}

/* Whole calls go. A few examples of every intent and slot label stay, so that no label is lost to dev. */
static void hold_out(const TrainJob *job, Batch *train, Batch *dev) {
    enum { PROTECTED = 3, DEV_LIMIT = 5000 };
    const Quota by_head = quota_of(train, job->settings.heads != HEADS_SLOT, PROTECTED);
    const Quota by_slot = quota_of(train, false, PROTECTED);
    int *order = shuffled(train->rows, train_random(job, RANDOM_HOLDOUT));
    bool *stays = choose_per_label(train, &by_head, order);
    bool *stays_for_slots = choose_per_label(train, &by_slot, order);
    const int labelled = count_labelled(train, (Range){0, train->rows});
    int wanted = MIN((int)((double)labelled * job->settings.holdout), DEV_LIMIT);
    for (int i = train->rows; i-- > 0;) {
        const int first = order[i];
        if (batch_number(train, COLUMN_TURN, first) > 0)
            continue;
        const Range call = batch_call(train, first);
        bool stay = wanted <= 0 || count_labelled(train, call) == 0;
        for (int row = call.start; row < call.end; row++)
            stay |= stays[row] || stays_for_slots[row];
        for (int row = call.start; row < call.end; row++)
            stays[row] = stay;
        wanted -= stay ? 0 : count_labelled(train, call);
    }
    batch_keep(train, stays, dev);
    free(stays_for_slots);
    free(stays);
    free(order);
}

void split_examples(const TrainJob *job, Batch *train, Batch *dev) {
    batch_append_all(train, job->train);
    batch_append_all(dev, job->dev);
    if (job->settings.joined == JOINED_FIRST) {
        batch_keep_first_intent(train);
        batch_keep_first_intent(dev);
    }
    if (job->settings.random_rows > 0)
        keep_random_rows(job, train);
    if (job->shots > 0)
        keep_shots(job, train);
    else if (dev->rows == 0 && count_labelled(train, (Range){0, train->rows}) >= LARGE_TRAINING_SET)
        hold_out(job, train, dev);
}

static bool teaches(const TrainJob *job, const Batch *batch, int row) {
    return (job->settings.heads != HEADS_SLOT && batch_intent(batch, SET_GOLD, row).size > 0) ||
           (job->settings.heads != HEADS_INTENT && batch_span_count(batch, SET_GOLD, row) > 0);
}

/* The first of the call's rows that teaches, or NONE. */
static int first_teaching(const TrainJob *job, const Batch *batch, Range call) {
    for (int row = call.start; row < call.end; row++)
        if (teaches(job, batch, row))
            return row;
    return NONE;
}

int split_count_folds(const TrainJob *job, const Batch *train, const Batch *dev) {
    enum { ENOUGH_DEV = 200, MOST_ROWS = 20000 };
    int calls = 0;
    int rows = 0;
    int dev_rows = 0;
    BATCH_EACH_CALL(call, train) {
        calls += first_teaching(job, train, call) != NONE;
    }
    for (int row = 0; row < train->rows; row++)
        rows += teaches(job, train, row);
    for (int row = 0; row < dev->rows; row++)
        dev_rows += teaches(job, dev, row);
    const bool wanted =
        blend_has_parts(&job->settings) && dev_rows < MIN(ENOUGH_DEV, rows) && rows <= MOST_ROWS;
    return wanted && calls >= job->settings.blend_folds ? job->settings.blend_folds : 1;
}

typedef struct {
    Range call;
    int intent; /* of its first row that teaches; NONE without one */
    int lot;
} DealtCall;

static int compare_dealt(const void *a, const void *b) {
    const DealtCall *first = a;
    const DealtCall *second = b;
    return first->intent != second->intent ? COMPARE(first->intent, second->intent)
                                           : COMPARE(first->lot, second->lot);
}

int *split_into_folds(const TrainJob *job, const Batch *train, int folds) {
    VECTOR(DealtCall) calls = {0};
    Dict intents = {0};
    int *lots = shuffled(train->rows, train_random(job, RANDOM_FOLDS));
    int *fold_of_row = NEW_ARRAY(int, train->rows);
    BATCH_EACH_CALL(call, train) {
        const int row = first_teaching(job, train, call);
        const int intent = row != NONE ? dict_add(&intents, batch_intent(train, SET_GOLD, row)) : NONE;
        VECTOR_PUSH(calls, (DealtCall){call, intent, lots[call.start]});
    }
    VECTOR_SORT(calls, compare_dealt);
    for (size_t i = 0; i < calls.count; i++)
        for (int row = calls.items[i].call.start; row < calls.items[i].call.end; row++)
            fold_of_row[row] = (int)i % folds;
    free(lots);
    dict_free(&intents);
    VECTOR_FREE(calls);
    return fold_of_row;
}

/* Most intents have about as many examples as the commonest. So must `intent`, unless it is empty. */
static bool looks_like_quota(const Batch *train, Str intent) {
    Counter counter = {0};
    for (int row = 0; row < train->rows; row++)
        count_labels(&counter, &(Quota){.by_intent = true}, train, row);
    int64_t most = 0;
    size_t full = 0;
    for (size_t id = 0; id < counter.counts.count; id++)
        most = MAX(most, counter.counts.items[id]);
    for (size_t id = 0; id < counter.counts.count; id++)
        full += 4 * counter.counts.items[id] >= 3 * most;
    const bool even = most > 0 && 2 * full >= counter.counts.count &&
                      (intent.size == 0 || 4 * counter_count(&counter, intent) >= 3 * most);
    counter_free(&counter);
    return even;
}

bool split_looks_like_quota(const Batch *train) {
    return looks_like_quota(train, STR(""));
}

bool split_default_is_underrated(const TrainJob *job, const Batch *train) {
    const RuleSet *rules = job->rules;
    return rules->default_intent != NONE &&
           looks_like_quota(train, dict_key(&rules->intents, rules->default_intent));
}

bool split_calls_may_mislead(const Batch *train) {
    bool in_calls = false;
    BATCH_EACH_CALL(call, train) {
        in_calls |= call.end - call.start > 1 && count_labelled(train, call) > 0;
        for (int row = call.start; row < call.end; row++)
            if (!str_equal(batch_text(train, COLUMN_SPEAKER, row),
                           batch_text(train, COLUMN_SPEAKER, call.start)))
                return false;
    }
    return in_calls && count_labelled(train, (Range){0, train->rows}) < LARGE_TRAINING_SET &&
           split_looks_like_quota(train);
}
