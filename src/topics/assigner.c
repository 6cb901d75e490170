#include "topics/assigner.h"

#include "base/pulse.h"
#include "topics/graph.h"
#include "topics/strays.h"

enum {
    MOST_GROUPS = 256,
    SPECIMENS_A_GROUP = 16,
    FEWEST_IN_GROUP = 3, /* unless it is its topic's largest */
    PASSAGES_A_STEP = 128,
    RECENT_LIMIT = 1 << 15,
    RECENT_BYTES = 200,
};

typedef struct {
    int topic, size;
    int column; /* among the centres, or NONE */
} SpecimenGroup;

/* A topic need not be round, so it is split along a fine cut of the tree. Gives each specimen's group, or
 * NONE where that was too small to keep. */
static void find_groups(TopicAssigner *assigner, const WardTree *tree, int *of) {
    SpecimenGroup *groups = NEW_ARRAY(SpecimenGroup, tree->leaves);
    Dict pairs = {0};
    int *fine = NEW_ARRAY(int, tree->leaves);
    int *largest = NEW_ARRAY(int, topic_count(&assigner->topics));
    ward_cut(tree, MIN(MOST_GROUPS, DIVIDE_UP(tree->leaves, SPECIMENS_A_GROUP)), fine);
    for (int i = 0; i < tree->leaves; i++) {
        const int pair[] = {assigner->topics.of.items[i], fine[i]};
        of[i] = dict_add(&pairs, STR_OF(pair));
        if (groups[of[i]].size == 0)
            groups[of[i]] = (SpecimenGroup){pair[0], 0, NONE};
        const int size = groups[of[i]].size += specimen_count(&assigner->sample->specimens.items[i]);
        largest[pair[0]] = MAX(largest[pair[0]], size);
    }
    for (int i = 0; i < tree->leaves; i++) {
        SpecimenGroup *group = &groups[of[i]];
        if (group->column == NONE && group->size >= MIN(FEWEST_IN_GROUP, largest[group->topic])) {
            group->column = (int)assigner->group_topics.count;
            VECTOR_PUSH(assigner->group_topics, group->topic);
        }
        of[i] = group->column;
    }
    free(largest);
    free(fine);
    dict_free(&pairs);
    free(groups);
}

static Matrix cosines_with_groups(const TopicAssigner *assigner, Matrix vectors) {
    const Matrix cosines = matrix_create(vectors.rows, assigner->centres.columns);
    kernels()->multiply(cosines, vectors, assigner->centres);
    return cosines;
}

/* Returns the lengths of the groups' sums, which the caller frees. */
static float *find_centres(TopicAssigner *assigner, Matrix vectors, const int *groups) {
    const Matrix sums = matrix_create((int)assigner->group_topics.count, vectors.columns);
    float *lengths = NEW_ARRAY(float, sums.rows);
    for (int i = 0; i < vectors.rows; i++)
        if (groups[i] != NONE)
            kernels()->add_scaled(matrix_row(sums, groups[i]), matrix_row(vectors, i),
                                  sample_weight(assigner->sample, i), sums.columns);
    for (int g = 0; g < sums.rows; g++)
        lengths[g] = vector_normalise(matrix_row(sums, g), sums.columns);
    assigner->centres = matrix_create(sums.columns, sums.rows);
    kernel_transpose(assigner->centres, sums);
    free(sums.data);
    return lengths;
}

/* Sets how well each specimen fits its own topic. */
static void measure_fits(TopicAssigner *assigner, const PassageVectors *specimens, const int *groups,
                         const float *lengths) {
    const int count = specimens->vectors.rows;
    assigner->fits = NEW_ARRAY(float, count);
    for (int first = 0; first < count; first += PASSAGES_A_STEP) {
        const Matrix cosines = cosines_with_groups(
            assigner, matrix_rows(specimens->vectors, first, MIN(PASSAGES_A_STEP, count - first)));
        for (int i = first; i < first + cosines.rows; i++)
            for (int g = 0; g < cosines.columns; g++) {
                const float cosine = matrix_row(cosines, i - first)[g];
                const float fit = specimens->known[i] *
                                  MIN(g == groups[i] ? cosine_without_itself(cosine, lengths[g]) : cosine, 1);
                if (assigner->group_topics.items[g] == assigner->topics.of.items[i])
                    assigner->fits[i] = MAX(assigner->fits[i], fit);
            }
        free(cosines.data);
    }
}

/* A topic with a trend stays as it was tested. */
static void leave_strays(TopicAssigner *assigner, const SampleMap *map, const float *known,
                         const int *groups) {
    TopicSet *topics = &assigner->topics;
    bool *is_stray = NEW_ARRAY(bool, map->vectors.rows);
    const float least = strays_find(is_stray, map->neighbours, known, map->sample);
    for (int i = 0; i < map->vectors.rows; i++) {
        is_stray[i] &= topics->list.items[topics->of.items[i]].trend == TREND_STEADY;
        topics->of.items[i] = is_stray[i] ? NONE : topics->of.items[i];
    }
    for (size_t g = 0; g < assigner->group_topics.count; g++)
        assigner->least_fits[g] = least;
    strays_raise_bars(assigner->least_fits, is_stray, groups, assigner->fits, map->vectors.rows);
    free(is_stray);
}

static void settle(TopicAssigner *assigner, const SampleMap *map, const PassageVectors *specimens,
                   bool leaves_strays) {
    TopicSet *topics = &assigner->topics;
    int *groups = NEW_ARRAY(int, map->tree->leaves);
    find_groups(assigner, map->tree, groups);
    float *lengths = find_centres(assigner, specimens->vectors, groups);
    measure_fits(assigner, specimens, groups, lengths);
    assigner->least_fits = NEW_ARRAY(float, assigner->group_topics.count);
    if (leaves_strays)
        leave_strays(assigner, map, specimens->known, groups);

    IntVector numbers = {0};
    topics_settle(topics, assigner->sample, assigner->fits, leaves_strays, &numbers);
    for (size_t g = 0; g < assigner->group_topics.count; g++)
        assigner->group_topics.items[g] = numbers.items[assigner->group_topics.items[g]];
    VECTOR_FREE(numbers);
    free(lengths);
    free(groups);
}

static bool grow_topics(TopicAssigner *assigner, const PassageVectors *specimens, int wanted, const Par *par,
                        Error *error) {
    const TopicSample *sample = assigner->sample;
    const Matrix vectors = specimens->vectors;
    WardTree tree = {0};
    const int degree = sample->totals[PERIOD_EARLIER] > 0 ? TRAIL_NEIGHBOURS : GRAPH_NEIGHBOURS;
    NeighbourLists neighbours = {0};
    const SampleMap map = {sample, vectors, matrix_create(vectors.rows, vectors.columns), &neighbours, &tree};
    float *weights = NEW_ARRAY(float, vectors.rows);
    for (int i = 0; i < vectors.rows; i++)
        weights[i] = sample_weight(sample, i);
    TopicChanges changes = {0};
    bool ok = neighbours_find(&neighbours, vectors, degree, par, error);
    if (ok)
        graph_smooth(map.smooth, vectors, &neighbours, sample);
    ok = ok && ward_build(&tree, map.smooth, weights, par, error) &&
         trend_find(&changes, &map, wanted > 0 ? wanted - 1 : READABLE_CHANGES, par, error);
    if (ok) {
        topics_cut(&assigner->topics, &map, &changes, wanted);
        settle(assigner, &map, specimens, wanted == 0);
    }
    ward_free(&tree);
    changes_free(&changes);
    free(neighbours.nearest);
    free(weights);
    free(map.smooth.data);
    return ok;
}

bool assigner_learn(TopicAssigner *assigner, const TopicSample *sample, Encoder *teacher, int wanted,
                    const Par *par, Error *error) {
    assigner->sample = sample;
    if (sample_size(sample) == 0)
        return true;
    PassageVectors specimens = {0};
    const bool ok = space_learn(&assigner->space, &specimens, sample, teacher, par, error) &&
                    grow_topics(assigner, &specimens, wanted, par, error);
    passage_vectors_free(&specimens);
    return ok;
}

void assigner_free(TopicAssigner *assigner) {
    topics_free(&assigner->topics);
    space_free(&assigner->space);
    free(assigner->centres.data);
    VECTOR_FREE(assigner->group_topics);
    dict_free(&assigner->recent);
    VECTOR_FREE(assigner->recent_choices);
    free(assigner->least_fits);
    free(assigner->fits);
    passage_words_free(&assigner->split);
}

static bool recall(TopicAssigner *assigner, Str passage, TopicChoice *choice) {
    const int recent = dict_find(&assigner->recent, passage);
    if (recent != NONE) {
        *choice = assigner->recent_choices.items[recent];
        return true;
    }
    passage_split(&assigner->split, passage);
    *choice = (TopicChoice){NONE, 0};
    if (assigner->split.words.count == 0 || topic_count(&assigner->topics) == 0)
        return true;
    const int specimen = dict_find(&assigner->sample->wordings, buffer_str(&assigner->split.text));
    if (specimen != NONE)
        *choice = (TopicChoice){assigner->topics.of.items[specimen], assigner->fits[specimen]};
    return specimen != NONE;
}

/* Only a teacher is slow enough to repay this. */
static void remember(TopicAssigner *assigner, Str passage, TopicChoice choice) {
    if (assigner->space.teacher == NULL || passage.size > RECENT_BYTES)
        return;
    if (dict_count(&assigner->recent) == RECENT_LIMIT) {
        dict_clear(&assigner->recent);
        assigner->recent_choices.count = 0;
    }
    if ((size_t)dict_add(&assigner->recent, passage) == assigner->recent_choices.count)
        VECTOR_PUSH(assigner->recent_choices, choice);
}

static void choose_nearest(TopicAssigner *assigner, const StrVector *passages, const int *places,
                           TopicChoice *choices) {
    PassageVectors embedded = space_embed(&assigner->space, passages);
    const Matrix cosines = cosines_with_groups(assigner, embedded.vectors);
    for (int i = 0; i < cosines.rows; i++) {
        const int group = kernels()->argmax(matrix_row(cosines, i), cosines.columns);
        const float cosine = matrix_row(cosines, i)[group];
        const float fit = embedded.known[i] * MAX(MIN(cosine, 1), 0);
        choices[places[i]] = (TopicChoice){
            fit >= assigner->least_fits[group] ? assigner->group_topics.items[group] : NONE, fit};
        remember(assigner, passages->items[i], choices[places[i]]);
    }
    free(cosines.data);
    passage_vectors_free(&embedded);
    pulse_beat();
}

void assigner_run(TopicAssigner *assigner, const StrVector *passages, TopicChoice *choices) {
    StrVector unknown = {0};
    int places[PASSAGES_A_STEP] = {0};
    for (size_t i = 0; i < passages->count; i++) {
        if (!recall(assigner, passages->items[i], &choices[i])) {
            places[unknown.count] = (int)i;
            VECTOR_PUSH(unknown, passages->items[i]);
        }
        if (unknown.count == PASSAGES_A_STEP || (unknown.count > 0 && i + 1 == passages->count)) {
            choose_nearest(assigner, &unknown, places, choices);
            unknown.count = 0;
        }
    }
    VECTOR_FREE(unknown);
}
