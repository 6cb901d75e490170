#include "topics/topics.h"

enum { SMOOTH_STEPS = 5, PLAIN_STEPS = 2, FEWEST_IN_TOPIC = 5, PASSAGES_A_TOPIC = 7 };

/* Without a number of topics, the passages of a smaller group are strays. */
static int fewest_in_topic(const TopicSample *sample) {
    return MIN(FEWEST_IN_TOPIC, 2 + sample_total(sample) / 100);
}

static Matrix sum_groups(Matrix points, const TopicSample *sample, const int *groups, int count,
                         float *weights) {
    const Matrix sums = matrix_create(count, points.columns);
    for (int i = 0; i < points.rows; i++) {
        kernels()->add_scaled(matrix_row(sums, groups[i]), matrix_row(points, i), sample_weight(sample, i),
                              points.columns);
        weights[groups[i]] += sample_weight(sample, i);
    }
    return sums;
}

/* [point][group]: the product of each point with each row of `centres`. */
static Matrix multiply_all(Matrix points, Matrix centres) {
    const Matrix turned = matrix_create(centres.columns, centres.rows);
    const Matrix products = matrix_create(points.rows, centres.rows);
    kernel_transpose(turned, centres);
    kernels()->multiply(products, points, turned);
    free(turned.data);
    return products;
}

/* The mean silhouette by cosine distance. A point's mean distance to a group follows from the group's sum. */
static double silhouette(Matrix points, const TopicSample *sample, const int *groups, int count) {
    float *weights = NEW_ARRAY(float, count);
    const Matrix sums = sum_groups(points, sample, groups, count, weights);
    const Matrix products = multiply_all(points, sums);
    double sum = 0;
    double total = 0;
    for (int i = 0; i < points.rows; i++) {
        const float *row = matrix_row(products, i);
        const float own_weight = sample_weight(sample, i);
        const float others = weights[groups[i]] - own_weight;
        float nearest = 2;
        for (int g = 0; g < count; g++)
            nearest = g != groups[i] ? MIN(nearest, 1 - row[g] / weights[g]) : nearest;
        const float alone =
            specimen_count(&sample->specimens.items[i]) >= fewest_in_topic(sample) ? 0 : nearest;
        const float own = others > 0.5F ? 1 - (row[groups[i]] - own_weight) / others : alone;
        sum += (double)(own_weight * (nearest - own) / MAX(MAX(nearest, own), 1e-6F));
        total += (double)own_weight;
    }
    free(products.data);
    free(sums.data);
    free(weights);
    return sum / total;
}

/* The silhouette would give each stock phrase a topic, so a small night is held to few. */
static int choose_cut(const WardTree *tree, Matrix smooth, const TopicSample *sample) {
    int *groups = NEW_ARRAY(int, tree->leaves);
    const int present = sample->totals[PERIOD_PRESENT];
    const int most = MAX(present / PASSAGES_A_TOPIC, (int)ceil(sqrt(present)));
    int best = 1;
    double best_score = -INFINITY;
    for (int cut = 2; cut <= MIN(MIN(READABLE_TOPICS, tree->leaves), most); cut++) {
        ward_cut(tree, cut, groups);
        const double score = silhouette(smooth, sample, groups, cut);
        if (score > best_score) {
            best = cut;
            best_score = score;
        }
    }
    free(groups);
    return best;
}

/* A step of k-means. A topic with a trend stays as it was tested. */
static void refine(TopicSet *topics, Matrix points, const TopicSample *sample, bool leaves_one_out) {
    const int count = topic_count(topics);
    int *sizes = NEW_ARRAY(int, count);
    float *lengths = NEW_ARRAY(float, count);
    for (int i = 0; i < points.rows; i++)
        sizes[topics->of.items[i]]++;
    const Matrix centres = sum_groups(points, sample, topics->of.items, count, lengths);
    for (int t = 0; t < count; t++)
        lengths[t] = vector_normalise(matrix_row(centres, t), centres.columns);
    const Matrix cosines = multiply_all(points, centres);
    for (int i = 0; i < points.rows; i++) {
        int *own = &topics->of.items[i];
        float *row = matrix_row(cosines, i);
        row[*own] = leaves_one_out ? cosine_without_itself(row[*own], lengths[*own]) : row[*own];
        const int best = kernels()->argmax(row, count);
        if (sizes[*own] > 1 && topics->list.items[*own].trend == TREND_STEADY &&
            topics->list.items[best].trend == TREND_STEADY) {
            sizes[*own]--;
            sizes[ *own = best]++;
        }
    }
    free(cosines.data);
    free(centres.data);
    free(lengths);
    free(sizes);
}

static void count_passages(TopicSet *topics, const TopicSample *sample) {
    for (int t = 0; t < topic_count(topics); t++)
        memset(topics->list.items[t].counts, 0, sizeof topics->list.items[t].counts);
    for (int i = 0; i < sample_size(sample); i++)
        for (Period period = 0; topics->of.items[i] != NONE && period < PERIOD_COUNT; period++)
            topics->list.items[topics->of.items[i]].counts[period] +=
                sample->specimens.items[i].counts[period];
}

/* The changes come first, and then those of `cut` groups that they leave anything of. */
static void deal_specimens(TopicSet *topics, const WardTree *tree, const TopicChanges *changes, int cut) {
    int *groups = NEW_ARRAY(int, tree->leaves);
    int *numbers = NEW_ARRAY(int, cut); /* by group: its topic, from 1 */
    ward_cut(tree, cut, groups);
    topics->list.count = 0;
    for (size_t c = 0; c < changes->count; c++) {
        const TopicChange *change = &changes->items[c];
        VECTOR_PUSH(topics->list, (Topic){.trend = change->trend, .evidence = change->evidence});
        for (size_t m = 0; m < change->members.count; m++) {
            topics->of.items[change->members.items[m]] = (int)c;
            groups[change->members.items[m]] = NONE;
        }
    }
    for (int i = 0; i < tree->leaves; i++) {
        if (groups[i] == NONE)
            continue;
        if (numbers[groups[i]] == 0) {
            VECTOR_PUSH(topics->list, (Topic){.trend = TREND_STEADY});
            numbers[groups[i]] = topic_count(topics);
        }
        topics->of.items[i] = numbers[groups[i]] - 1;
    }
    free(numbers);
    free(groups);
}

void topics_cut(TopicSet *topics, const SampleMap *map, const TopicChanges *changes, int wanted) {
    int cut = wanted > 0 ? wanted - (int)changes->count : choose_cut(map->tree, map->smooth, map->sample);
    VECTOR_RESIZE(topics->of, map->tree->leaves);
    do
        deal_specimens(topics, map->tree, changes, cut);
    while (topic_count(topics) < wanted && ++cut <= map->tree->leaves);
    /* These mend the tree's early joins. A call says enough for its own vector to have the last word. */
    for (int step = 0; step < SMOOTH_STEPS; step++)
        refine(topics, map->smooth, map->sample, false);
    for (int step = 0; step < PLAIN_STEPS && sample_share_of_calls(map->sample) > 0.5F; step++)
        refine(topics, map->vectors, map->sample, true);
}

typedef struct {
    int id;
    double keys[3]; /* the greatest first */
} TopicRank;

static int compare_ranks(const void *a, const void *b) {
    const TopicRank *first = a;
    const TopicRank *second = b;
    for (size_t i = 0; i < COUNT_OF(first->keys); i++)
        if (first->keys[i] != second->keys[i])
            return COMPARE(second->keys[i], first->keys[i]);
    return COMPARE(first->id, second->id);
}

void topics_settle(TopicSet *topics, const TopicSample *sample, const float *fits, bool drops_small,
                   IntVector *numbers) {
    VECTOR(TopicRank) ranks = {0};
    count_passages(topics, sample);
    for (int t = 0; t < topic_count(topics); t++) {
        const Topic *topic = &topics->list.items[t];
        VECTOR_PUSH(*numbers, NONE);
        const int present = topic->counts[PERIOD_PRESENT];
        const bool is_small =
            present == 0 || present + topic->counts[PERIOD_EARLIER] < fewest_in_topic(sample);
        if (topic->trend != TREND_STEADY || !drops_small || !is_small)
            VECTOR_PUSH(ranks, (TopicRank){t, {-(double)topic->trend, topic->evidence, present}});
    }
    VECTOR_SORT(ranks, compare_ranks);
    const Topic *old = ARENA_VECTOR(&topics->arena, topics->list);
    topics->list.count = ranks.count;
    for (size_t t = 0; t < ranks.count; t++) {
        topics->list.items[t] = old[ranks.items[t].id];
        numbers->items[ranks.items[t].id] = (int)t;
    }

    ranks.count = 0;
    for (int i = 0; i < sample_size(sample); i++) {
        int *topic = &topics->of.items[i];
        if (*topic != NONE && (*topic = numbers->items[*topic]) != NONE)
            VECTOR_PUSH(
                ranks,
                (TopicRank){i, {sample->specimens.items[i].counts[PERIOD_PRESENT] > 0, (double)fits[i]}});
    }
    VECTOR_SORT(ranks, compare_ranks);
    for (size_t i = 0; i < ranks.count; i++) {
        Topic *topic = &topics->list.items[topics->of.items[ranks.items[i].id]];
        VECTOR_PUSH(topic->members, ranks.items[i].id);
        topic->mass += sample_weight(sample, ranks.items[i].id);
    }
    VECTOR_FREE(ranks);
}

void topics_free(TopicSet *topics) {
    for (int t = 0; t < topic_count(topics); t++) {
        VECTOR_FREE(topics->list.items[t].members);
        VECTOR_FREE(topics->list.items[t].phrases);
        VECTOR_FREE(topics->list.items[t].examples);
    }
    VECTOR_FREE(topics->list);
    VECTOR_FREE(topics->of);
    arena_free(&topics->arena);
}
