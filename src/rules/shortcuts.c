#include "rules/shortcuts.h"

/* Whether every match of the node is also a match of its first child. */
static bool requires_child(const Node *node) {
    return node->kind == NODE_GROUP || (node->kind == NODE_REPEAT && node->least > 0) ||
           (node->kind == NODE_CHOICE && node->child->next == NULL);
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
    shortcuts.openings = openings_derive(syntax->root);
    shortcuts.needed = find_needed(syntax->root);
    shortcuts.only_list = is_only_list(syntax->root);
    return shortcuts;
}

bool shortcuts_narrow(const Shortcuts *shortcuts, OpeningFinder *finder, int start, Range *starts) {
    *starts = (Range){start, shortcuts_last_start(shortcuts, finder->lists, INT32_MAX)};
    return starts->start <= starts->end && opening_finder_narrow(finder, &shortcuts->openings, starts);
}

Range shortcuts_longest(const Shortcuts *shortcuts, const ListHits *lists, int start) {
    const ListHit *hit = lists->hits.items + lists->longest.items[start] - 1;
    while (hit->list != shortcuts->needed)
        hit--;
    return hit->bytes;
}
