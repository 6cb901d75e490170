#include "topics/strays.h"

#include "topics/graph.h"

/* A stray has less than this share of the median's company. Calls vary more in that than rows do. */
static const float SHARE_FOR_ROWS = 0.6F, SHARE_FOR_CALLS = 0.45F;
static const float HIGHEST_STANDARD = 0.6F; /* which stock phrases would otherwise set */

/* The other passages of its own wording are the nearest. */
static float measure_company(const NeighbourLists *lists, const TopicSample *sample, int specimen,
                             float known) {
    const int degree = graph_degree(sample);
    int count = MIN(specimen_count(&sample->specimens.items[specimen]) - 1, degree);
    float sum = (float)count;
    for (const NearPoint *near = neighbours_of(lists, specimen); count < degree; near++) {
        const int copies = MIN(specimen_count(&sample->specimens.items[near->point]), degree - count);
        sum += known * near->cosine * (float)copies;
        count += copies;
    }
    return sum / (float)degree;
}

static int compare_floats(const void *a, const void *b) {
    return COMPARE(*(const float *)a, *(const float *)b);
}

float strays_find(bool *is_stray, const NeighbourLists *lists, const float *known,
                  const TopicSample *sample) {
    float *sorted = NEW_ARRAY(float, lists->count);
    for (int i = 0; i < lists->count; i++)
        sorted[i] = measure_company(lists, sample, i, known[i]);
    memory_sort(sorted, (size_t)lists->count, sizeof *sorted, compare_floats);
    const float share = SHARE_FOR_ROWS + (SHARE_FOR_CALLS - SHARE_FOR_ROWS) * sample_share_of_calls(sample);
    const float least = MAX(share * MIN(sorted[lists->count / 2], HIGHEST_STANDARD), 1e-3F);
    for (int i = 0; i < lists->count; i++)
        is_stray[i] = measure_company(lists, sample, i, known[i]) < least;
    free(sorted);
    return least;
}

typedef struct {
    int group;
    float fit;
    bool is_stray;
} GroupMember;

static int compare_members(const void *a, const void *b) {
    const GroupMember *first = a;
    const GroupMember *second = b;
    return first->group != second->group ? COMPARE(first->group, second->group)
                                         : COMPARE(first->fit, second->fit);
}

void strays_raise_bars(float *bars, const bool *is_stray, const int *groups, const float *fits, int count) {
    GroupMember *members = NEW_ARRAY(GroupMember, count);
    for (int i = 0; i < count; i++)
        members[i] = (GroupMember){groups[i], fits[i], is_stray[i]};
    memory_sort(members, (size_t)count, sizeof *members, compare_members);
    for (int start = 0, end = 0; start < count; start = end) {
        const int group = members[start].group;
        int strays = 0;
        for (; end < count && members[end].group == group; end++)
            strays += members[end].is_stray;
        if (group != NONE && strays > 0)
            bars[group] = MAX(bars[group], members[start + strays - 1].fit);
    }
    free(members);
}
