#include "train/split.h"

/* How often each label has been counted. */
typedef struct {
    Dict labels;
    IntVector counts;
} Counter;

static int *count_of(Counter *counter, Str label) {
    const int id = dict_add(&counter->labels, label);
    if ((size_t)id == counter->counts.count)
        VECTOR_PUSH(counter->counts, 0);
    return &counter->counts.items[id];
}

static int *shuffled(size_t count, Random random) {
    int *order = NEW_ARRAY(int, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (int)i;
    random_shuffle(&random, order, (int)count);
    return order;
}

/* Takes the example if one of its labels is still short of `wanted`, and counts them all. */
static bool take_if_needed(Counter *counter, const Labels *labels, bool by_intent, int wanted) {
    if (by_intent)
        return labels->intent.size > 0 && (*count_of(counter, labels->intent))++ < wanted;
    bool needed = false;
    for (int i = 0; i < labels->span_count; i++)
        needed |= *count_of(counter, labels->spans[i].label) < wanted;
    for (int i = 0; needed && i < labels->span_count; i++)
        ++*count_of(counter, labels->spans[i].label);
    return needed;
}

/* Marks, in a random order, enough examples for `wanted` of each intent; or where intents are not
 * trained, for that many mentions of each slot label. */
static bool *choose_per_label(const Examples *examples, const Settings *settings, const int *order,
                              int wanted) {
    bool by_intent = false;
    for (size_t i = 0; i < examples->count && settings->heads != HEADS_SLOT; i++)
        by_intent |= examples->items[i].labels.intent.size > 0;
    bool *chosen = NEW_ARRAY(bool, examples->count);
    Counter counter = {0};
    for (size_t i = 0; i < examples->count; i++)
        chosen[order[i]] = take_if_needed(&counter, &examples->items[order[i]].labels, by_intent, wanted);
    dict_free(&counter.labels);
    VECTOR_FREE(counter.counts);
    return chosen;
}

/* Keeps the marked examples, and moves the others to `rest` unless that is NULL. */
static void keep_marked(Examples *examples, const bool *marked, Examples *rest) {
    size_t kept = 0;
    for (size_t i = 0; i < examples->count; i++) {
        if (marked[i])
            examples->items[kept++] = examples->items[i];
        else if (rest != NULL)
            VECTOR_PUSH(*rest, examples->items[i]);
    }
    examples->count = kept;
}

static void keep_shots(const TrainJob *job, Examples *train) {
    int *order = shuffled(train->count, train_random(job, STREAM_SHOTS));
    bool *chosen = choose_per_label(train, &job->settings, order, job->shots);
    keep_marked(train, chosen, NULL);
    free(chosen);
    free(order);
}

/* A few examples of every intent and slot label stay, so that no label is lost to dev. */
static void hold_out(const TrainJob *job, Examples *train, Examples *dev) {
    enum { PROTECTED = 3, DEV_LIMIT = 5000 };
    Settings by_slot = job->settings;
    by_slot.heads = HEADS_SLOT;
    int *order = shuffled(train->count, train_random(job, STREAM_HOLDOUT));
    bool *stays = choose_per_label(train, &job->settings, order, PROTECTED);
    bool *stays_for_slots = choose_per_label(train, &by_slot, order, PROTECTED);
    int wanted = MIN((int)((double)train->count * job->settings.holdout), DEV_LIMIT);
    for (size_t i = train->count; i-- > 0;) {
        const int example = order[i];
        stays[example] = stays[example] || stays_for_slots[example] || wanted-- <= 0;
    }
    keep_marked(train, stays, dev);
    free(stays_for_slots);
    free(stays);
    free(order);
}

void split_examples(const TrainJob *job, Examples *train, Examples *dev) {
    VECTOR_APPEND(*train, job->train->items, job->train->count);
    VECTOR_APPEND(*dev, job->dev->items, job->dev->count);
    if (job->settings.joined == JOINED_FIRST) {
        examples_keep_first_intent(train);
        examples_keep_first_intent(dev);
    }
    if (job->shots > 0)
        keep_shots(job, train);
    else if (dev->count == 0 && train->count >= LARGE_TRAINING_SET)
        hold_out(job, train, dev);
}
