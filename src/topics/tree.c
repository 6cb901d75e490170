#include "topics/tree.h"

#include <math.h>

/* Two groups that are each other's nearest can be joined at once, and no other group's nearest changes unless
 * it was one of them. So a round joins all such pairs, and searches again only for the groups that it
 * touched, as one product of matrices. */

typedef struct {
    int group;
    float cost;
} WardPartner;

/* Arrays are by group. The groups that are left stay at the front. */
typedef struct {
    Matrix centres;
    float *weights, *squares; /* of its centre's length */
    int *nodes;
    WardPartner *partners; /* whose group is NONE until it is found */
    IntVector asking;
    VECTOR(WardPartner) answers; /* by group that is asking */
} WardGroups;

/* Equal costs go by the exclusive or of the two places. Both sides agree on that, and it pairs off many equal
 * points in one round. */
static void note_partner(void *context, int query, int first, const float *products, int count) {
    WardGroups *groups = context;
    const int own = groups->asking.items[query];
    const float weight = groups->weights[own];
    const float square = groups->squares[own];
    const float *weights = groups->weights + first;
    const float *squares = groups->squares + first;
    const float least_factor = weight / (weight + 1) * 0.999F; /* spares most pairs the division */
    WardPartner best = groups->answers.items[query];
    float reach = MAX(best.cost, 0) / least_factor;
    for (int i = 0; i < count; i++) {
        const float distance = square + squares[i] - 2 * products[i];
        if (distance > reach || first + i == own)
            continue;
        const float cost = distance * (weight * weights[i] / (weight + weights[i]));
        if (cost < best.cost || (cost == best.cost && ((first + i) ^ own) < (best.group ^ own))) {
            best = (WardPartner){first + i, cost};
            reach = MAX(cost, 0) / least_factor;
        }
    }
    groups->answers.items[query] = best;
}

static bool find_partners(WardGroups *groups, const Par *par, Error *error) {
    groups->asking.count = groups->answers.count = 0;
    VECTOR_RESERVE(groups->asking, groups->centres.rows);
    VECTOR_RESERVE(groups->answers, groups->centres.rows);
    for (int i = 0; i < groups->centres.rows; i++)
        if (groups->partners[i].group == NONE) {
            VECTOR_PUSH(groups->asking, i);
            VECTOR_PUSH(groups->answers, (WardPartner){NONE, INFINITY});
        }
    const Matrix queries = matrix_create((int)groups->asking.count, groups->centres.columns);
    for (int i = 0; i < queries.rows; i++)
        matrix_copy_row(queries, i, groups->centres, groups->asking.items[i]);
    const bool ok = products_scan(queries, groups->centres, note_partner, groups, groups->answers.items,
                                  sizeof(WardPartner), par, error);
    for (int i = 0; i < queries.rows; i++)
        groups->partners[groups->asking.items[i]] = groups->answers.items[i];
    free(queries.data);
    return ok;
}

/* The union takes the place of `kept`. */
static void join(WardGroups *groups, WardTree *tree, int kept, int *places) {
    const int gone = groups->partners[kept].group;
    const int width = groups->centres.columns;
    const float weight = groups->weights[kept] + groups->weights[gone];
    const int children[] = {groups->nodes[kept], groups->nodes[gone]};
    const float below = MAX(tree->nodes[children[0]].cost, tree->nodes[children[1]].cost);
    float *centre = matrix_row(groups->centres, kept);
    vector_scale(centre, groups->weights[kept] / weight, width);
    kernels()->add_scaled(centre, matrix_row(groups->centres, gone), groups->weights[gone] / weight, width);
    tree->nodes[tree->count] =
        (WardNode){{children[0], children[1]}, NONE, MAX(groups->partners[kept].cost, below)};
    groups->weights[kept] = weight;
    groups->squares[kept] = vector_dot(centre, centre, width);
    groups->nodes[kept] = tree->count++;
    groups->nodes[gone] = places[kept] = places[gone] = groups->partners[kept].group = NONE;
}

static void close_gaps(WardGroups *groups, int *places) {
    int count = 0;
    for (int i = 0; i < groups->centres.rows; i++) {
        if (groups->nodes[i] == NONE)
            continue;
        if (count < i)
            matrix_copy_row(groups->centres, count, groups->centres, i);
        groups->weights[count] = groups->weights[i];
        groups->squares[count] = groups->squares[i];
        groups->nodes[count] = groups->nodes[i];
        groups->partners[count] = groups->partners[i];
        places[i] = places[i] != NONE ? count : NONE;
        count++;
    }
    groups->centres.rows = count;
    for (int i = 0; i < count; i++)
        if (groups->partners[i].group != NONE)
            groups->partners[i].group = places[groups->partners[i].group];
}

static void join_round(WardGroups *groups, WardTree *tree) {
    int *places = NEW_ARRAY(int, groups->centres.rows); /* NONE for a group that changed */
    const int before = tree->count;
    int cheapest = 0;
    for (int i = 0; i < groups->centres.rows; i++) {
        const WardPartner partner = groups->partners[i];
        cheapest = partner.cost < groups->partners[cheapest].cost ? i : cheapest;
        if (partner.group > i && groups->partners[partner.group].group == i)
            join(groups, tree, i, places);
    }
    if (tree->count == before) /* ties and rounding can leave no pair */
        join(groups, tree, cheapest, places);
    close_gaps(groups, places);
    free(places);
}

/* `parent` holds the order in which the nodes were made. */
static int compare_joins(const void *a, const void *b) {
    const WardNode *first = a;
    const WardNode *second = b;
    return first->cost != second->cost ? COMPARE(first->cost, second->cost)
                                       : COMPARE(first->parent, second->parent);
}

static void order_nodes(WardTree *tree) {
    int *places = NEW_ARRAY(int, tree->count);
    for (int i = 0; i < tree->count; i++)
        tree->nodes[i].parent = i;
    memory_sort(tree->nodes + tree->leaves, (size_t)(tree->count - tree->leaves), sizeof(WardNode),
                compare_joins);
    for (int i = 0; i < tree->count; i++) {
        WardNode *node = &tree->nodes[i];
        places[node->parent] = i;
        node->parent = NONE;
        for (int side = 0; i >= tree->leaves && side < 2; side++) {
            node->children[side] = places[node->children[side]];
            tree->nodes[node->children[side]].parent = i;
        }
    }
    free(places);
}

bool ward_build(WardTree *tree, Matrix points, const float *weights, const Par *par, Error *error) {
    const int count = points.rows;
    WardGroups groups = {.centres = matrix_create(count, points.columns),
                         .weights = NEW_ARRAY(float, count),
                         .squares = NEW_ARRAY(float, count),
                         .nodes = NEW_ARRAY(int, count),
                         .partners = NEW_ARRAY(WardPartner, count)};
    *tree = (WardTree){count, count, NEW_ARRAY(WardNode, 2 * count)};
    for (int i = 0; i < count; i++) {
        matrix_copy_row(groups.centres, i, points, i);
        groups.weights[i] = weights[i];
        groups.squares[i] = vector_dot(matrix_row(points, i), matrix_row(points, i), points.columns);
        groups.nodes[i] = i;
        groups.partners[i].group = NONE;
        tree->nodes[i] = (WardNode){{NONE, NONE}, NONE, 0};
    }
    bool ok = true;
    while (groups.centres.rows > 1 && (ok = find_partners(&groups, par, error)))
        join_round(&groups, tree);
    order_nodes(tree);
    free(groups.centres.data);
    free(groups.weights);
    free(groups.squares);
    free(groups.nodes);
    free(groups.partners);
    VECTOR_FREE(groups.asking);
    VECTOR_FREE(groups.answers);
    return ok;
}

void ward_free(WardTree *tree) {
    free(tree->nodes);
}

void ward_cut(const WardTree *tree, int count, int *groups) {
    const int undone = tree->count - (MIN(count, tree->leaves) - 1);
    int *numbers = NEW_ARRAY(int, tree->count);
    for (int i = undone - 1, next = 0; i >= 0; i--) {
        const int parent = tree->nodes[i].parent;
        numbers[i] = parent != NONE && parent < undone ? numbers[parent] : next++;
    }
    memory_copy(groups, numbers, (size_t)tree->leaves * sizeof *groups);
    free(numbers);
}

void ward_sum(const WardTree *tree, int *values) {
    for (int i = tree->leaves; i < tree->count; i++)
        values[i] = values[tree->nodes[i].children[0]] + values[tree->nodes[i].children[1]];
}

void ward_list(const WardTree *tree, int node, IntVector *leaves) {
    size_t at = leaves->count;
    VECTOR_PUSH(*leaves, node);
    while (at < leaves->count) {
        const int *children = tree->nodes[leaves->items[at]].children;
        if (children[0] == NONE) {
            at++;
        } else {
            leaves->items[at] = children[0];
            VECTOR_PUSH(*leaves, children[1]);
        }
    }
}
