#include "rules/shortcuts.h"

/* Whether every match of the node is also a match of its first child. */
static bool requires_child(const Node *node) {
    return node->kind == NODE_GROUP || (node->kind == NODE_REPEAT && node->least > 0) ||
           (node->kind == NODE_CHOICE && node->child->next == NULL);
}

static bool add_leading(const Node *node, IntVector *lists) {
    if (node == NULL)
        return false;
    if (node->kind == NODE_LIST) {
        VECTOR_PUSH(*lists, node->list);
        return true;
    }
    if (node->kind == NODE_CHOICE) {
        bool all = true;
        for (const Node *branch = node->child; branch != NULL; branch = branch->next)
            all = all && add_leading(branch, lists);
        return all;
    }
    const Node *first = node->child;
    while (node->kind == NODE_SEQUENCE && first != NULL &&
           (first->kind == NODE_BOUNDARY || first->kind == NODE_LOOK))
        first = first->next;
    return (node->kind == NODE_SEQUENCE || requires_child(node)) && add_leading(first, lists);
}

static int find_needed(const Node *node) {
    if (node->kind == NODE_LIST)
        return node->list;
    int list = NONE;
    if (node->kind == NODE_SEQUENCE || requires_child(node))
        for (const Node *child = node->child; child != NULL && list == NONE; child = child->next)
            list = find_needed(child);
    return list;
}

static bool is_only_list(const Node *node) {
    while (node->child != NULL && node->child->next == NULL &&
           (node->kind == NODE_GROUP || node->kind == NODE_CHOICE || node->kind == NODE_SEQUENCE))
        node = node->child;
    return node->kind == NODE_LIST && !node->match_case;
}

/* Verbs and \G make a match depend on where the search began. */
static bool steers_the_search(const Node *node) {
    bool steers =
        node->kind == NODE_MARKER && (str_starts_with(node->text, "(*") || str_is(node->text, "\\G"));
    for (const Node *child = node->child; child != NULL && !steers; child = child->next)
        steers = steers_the_search(child);
    return steers;
}

Shortcuts shortcuts_derive(const Syntax *syntax) {
    Shortcuts shortcuts = {.needed = NONE};
    if (syntax->settings.size > 0 || steers_the_search(syntax->root))
        return shortcuts;
    if (!add_leading(syntax->root, &shortcuts.leading))
        shortcuts.leading.count = 0;
    shortcuts.needed = find_needed(syntax->root);
    shortcuts.only_list = is_only_list(syntax->root);
    return shortcuts;
}

static bool leads(const Shortcuts *shortcuts, int list) {
    for (size_t i = 0; i < shortcuts->leading.count; i++)
        if (shortcuts->leading.items[i] == list)
            return true;
    return false;
}

/* The first hit that starts at or after `start`. */
static size_t first_hit(const ListHits *lists, int start) {
    size_t low = 0;
    for (size_t high = start > 0 ? lists->hits.count : 0; low < high;) {
        const size_t middle = (low + high) / 2;
        if (lists->hits.items[middle].bytes.start < start)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool shortcuts_narrow(const Shortcuts *shortcuts, const ListHits *lists, int start, Range *starts) {
    *starts = (Range){start, shortcuts->needed != NONE ? lists->last.items[shortcuts->needed] : INT32_MAX};
    if (shortcuts->leading.count > 0) {
        size_t hit = first_hit(lists, start);
        while (hit < lists->hits.count && !leads(shortcuts, lists->hits.items[hit].list))
            hit++;
        if (hit == lists->hits.count)
            return false;
        starts->start = lists->hits.items[hit].bytes.start;
    }
    return starts->start <= starts->end;
}

Range shortcuts_longest(const Shortcuts *shortcuts, const ListHits *lists, int start) {
    Range longest = {start, start};
    for (size_t i = (size_t)lists->first.items[start] - 1;
         i < lists->hits.count && lists->hits.items[i].bytes.start == start; i++)
        if (lists->hits.items[i].list == shortcuts->needed)
            longest = lists->hits.items[i].bytes;
    return longest;
}
