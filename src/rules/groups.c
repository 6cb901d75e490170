#include "rules/groups.h"

typedef VECTOR(Node *) NodeVector;

typedef struct {
    Syntax *syntax;
    int opened;
    bool shares;          /* the branches of (?|...) share their numbers */
    bool names_clash;     /* one number then has two names, which PCRE2 has no meaning for */
    NodeVector groups;    /* those that the author can refer to, in order */
    NodeVector set_aside; /* to become subroutines */
} Numbering;

static bool holds_capture(const Node *node) {
    bool holds = node->captures;
    for (const Node *child = node->child; child != NULL && !holds; child = child->next)
        holds = holds_capture(child);
    return holds;
}

static int open_capture(Numbering *numbering, Reference group) {
    if (group.number == 0)
        group.scope = NONE;
    if ((size_t)numbering->opened == numbering->syntax->captures.count)
        VECTOR_PUSH(numbering->syntax->captures, group);
    Reference *capture = &numbering->syntax->captures.items[numbering->opened];
    if (capture->name.size == 0)
        capture->name = group.name;
    numbering->names_clash |= group.name.size > 0 && !str_equal(capture->name, group.name);
    return ++numbering->opened;
}

/* Within (?|...), the groups of a list or a definition would take numbers that are the author's. */
static void number_node(Numbering *numbering, Node *node, bool in_reset) {
    node->subroutine = 0;
    if (in_reset && node->flags.size > 0 && holds_capture(node)) {
        VECTOR_PUSH(numbering->set_aside, node);
        return;
    }
    if (node->captures)
        node->capture = open_capture(numbering, node->reference);
    if (node->captures && node->kind == NODE_GROUP)
        VECTOR_PUSH(numbering->groups, node);
    if (str_is(node->text, "(?|") && !numbering->shares)
        node->text = STR("(?:");
    const bool resets = str_is(node->text, "(?|");
    const int before = numbering->opened;
    int after = before;
    for (Node *child = resets ? node->child->child : node->child; child != NULL; child = child->next) {
        numbering->opened = resets ? before : after;
        number_node(numbering, child, in_reset || resets);
        after = MAX(after, numbering->opened);
    }
    numbering->opened = after;
}

static void number_all(Numbering *numbering, bool shares) {
    numbering->syntax->captures.count = numbering->groups.count = numbering->set_aside.count = 0;
    numbering->opened = 0;
    numbering->shares = shares;
    number_node(numbering, numbering->syntax->root, false);
    for (size_t i = 0; i < numbering->set_aside.count; i++) {
        Node *node = numbering->set_aside.items[i];
        const int subroutine = open_capture(numbering, (Reference){0});
        number_node(numbering, node, false);
        node->subroutine = subroutine;
    }
}

static bool refers_to(Reference reference, const Node *group) {
    return group->reference.scope == reference.scope &&
           (reference.number != NONE
                ? group->reference.number == reference.number
                : reference.name.size > 0 && str_equal(group->reference.name, reference.name));
}

static const Node *first_group(const Numbering *numbering, Reference reference) {
    for (size_t i = 0; i < numbering->groups.count; i++)
        if (refers_to(reference, numbering->groups.items[i]))
            return numbering->groups.items[i];
    return NULL;
}

/* Gives all the groups that the reference means one name that PCRE2 accepts. */
static void name_groups(const Numbering *numbering, Reference reference, Str opening) {
    for (size_t i = 0; i < numbering->groups.count; i++)
        if (refers_to(reference, numbering->groups.items[i]))
            numbering->groups.items[i]->text = opening;
}

/* With no such list, (?<city>(?&city)) would be a group that can only call itself for ever. */
static bool recurses_at_once(const Node *group, const Node *call) {
    const Node *first_branch = group->child->child;
    for (const Node *branch = first_branch; branch != NULL; branch = branch->next)
        for (const Node *item = branch->child; item != NULL; item = item->next)
            if (item == call && (item == branch->child || first_branch->next == NULL))
                return true;
    return false;
}

static bool is_call_of(const Node *node, const Node *group) {
    return node->kind == NODE_CALL && refers_to(node->reference, group);
}

/* Whether every match of the node calls the group. */
static bool always_calls(const Node *node, const Node *group) {
    if (node->kind == NODE_CONDITION || (node->kind == NODE_REPEAT && node->least == 0))
        return false;
    const bool choice = node->kind == NODE_CHOICE;
    for (const Node *child = node->child; child != NULL; child = child->next)
        if (always_calls(child, group) != choice)
            return !choice;
    return choice || is_call_of(node, group);
}

/* Whether some match of the node calls the group before it has taken a character. */
static bool calls_first(const Node *node, const Node *group) {
    for (const Node *child = node->child; child != NULL; child = child->next) {
        if (calls_first(child, group))
            return true;
        if (node->kind == NODE_SEQUENCE && child->kind != NODE_BOUNDARY && child->kind != NODE_MARKER &&
            child->kind != NODE_LOOK && (child->kind != NODE_REPEAT || child->least > 0))
            break;
    }
    return is_call_of(node, group);
}

/* A group hides the built-in definition of its name, unless it would then call itself for ever, as
 * (?<date>(?&date)) would. */
static void find_phrases(const Numbering *numbering, Node *node, NodeVector *phrases) {
    if (node->type != VALUE_UNTYPED) {
        const Node *group = first_group(numbering, node->reference);
        if (group == NULL || always_calls(group, group) || calls_first(group, group))
            VECTOR_PUSH(*phrases, node);
    }
    for (Node *child = node->child; child != NULL; child = child->next)
        find_phrases(numbering, child, phrases);
}

static void settle_phrases(Numbering *numbering) {
    NodeVector phrases = {0};
    find_phrases(numbering, numbering->syntax->root, &phrases);
    for (size_t i = 0; i < phrases.count; i++) {
        phrases.items[i]->kind = NODE_PHRASE;
        phrases.items[i]->captures = true;
        phrases.items[i]->reference = (Reference){0};
    }
    if (phrases.count > 0)
        number_all(numbering, true);
    VECTOR_FREE(phrases);
}

static void fail_unknown(Parser *parser, const Node *node) {
    const Definitions *definitions = parser->state->definitions;
    const Str name = node->reference.name;
    const size_t place = (size_t)node->offset;
    if (node->kind != NODE_CALL || node->reference.number != NONE) {
        parser_fail(parser, place, "the pattern has no group \"%.*s\" to refer to", STR_BRIEF(name));
        return;
    }
    const char *guess = value_type_nearest(name);
    const Dict *const known[] = {&definitions->names, lists_names(definitions->lists)};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const int nearest = dict_nearest(known[i], name, 2);
        guess = nearest != NONE ? dict_key(known[i], nearest).data : guess;
    }
    if (guess != NULL) {
        parser_fail(parser, place, "unknown list or definition \"%.*s\"; did you mean \"%s\"?",
                    STR_BRIEF(name), guess);
        return;
    }
    parser_fail(parser, place,
                "unknown list or definition \"%.*s\"; add `list %.*s: ...`, or a `define` above this line",
                STR_BRIEF(name), STR_BRIEF(name));
}

/* Whether a condition is R, R1 or R&name, and no group has that name. If so, `reference` becomes the
 * group that it asks about: number 0 for any. */
static bool tests_recursion(const Numbering *numbering, Reference *reference) {
    int64_t number = 0;
    if (!str_starts_with(reference->name, "R") || first_group(numbering, *reference) != NULL)
        return false;
    const Str rest = str_after(reference->name, 1);
    if (str_starts_with(rest, "&"))
        reference->name = str_after(rest, 1);
    else if (rest.size == 0 || (ascii_is_digit(rest.data[0]) && str_to_integer(rest, &number)))
        reference->number = (int)MIN(number, INT32_MAX);
    return true;
}

/* Groups that share a name are called after the first of their captures: n1, n2 and so on. */
static Str restate(Arena *arena, const Node *node, bool by_name, bool recursion, int capture) {
    if (node->kind == NODE_CALL)
        return arena_printf(arena, "(?%d)", capture);
    if (node->kind == NODE_BACKREF)
        return arena_printf(arena, by_name ? "\\k<n%d>" : "\\g{%d}", capture);
    if (recursion)
        return arena_printf(arena, by_name ? "(?(R&n%d)" : "(?(R%d)", capture);
    return arena_printf(arena, by_name ? "(?(<n%d>)" : "(?(%d)", capture);
}

static void resolve_reference(Parser *parser, const Numbering *numbering, Node *node) {
    Arena *arena = parser->state->arena;
    Reference reference = node->reference;
    const bool recursion = node->kind == NODE_CONDITION && tests_recursion(numbering, &reference);
    const bool by_name = reference.number == NONE;
    const Node *group = first_group(numbering, reference);
    if (recursion && reference.number == 0) {
        node->text = STR("(?(R)");
    } else if (group == NULL ||
               (node->kind == NODE_CALL ? by_name && recurses_at_once(group, node) : reference.number == 0)) {
        fail_unknown(parser, node);
    } else {
        node->text = restate(arena, node, by_name, recursion, group->capture);
        if (by_name && node->kind != NODE_CALL && str_is(group->text, "("))
            name_groups(numbering, reference, arena_printf(arena, "(?<n%d>", group->capture));
    }
    node->wide_text = node->text;
}

static void resolve_node(Parser *parser, const Numbering *numbering, Node *node) {
    if (node->kind == NODE_BACKREF || node->kind == NODE_CALL ||
        (node->kind == NODE_CONDITION && node->text.size == 0))
        resolve_reference(parser, numbering, node);
    for (Node *child = node->child; child != NULL && !parser->state->failed; child = child->next)
        resolve_node(parser, numbering, child);
}

void groups_resolve(Parser *parser) {
    Numbering numbering = {.syntax = parser->state->syntax};
    number_all(&numbering, true);
    settle_phrases(&numbering);
    if (numbering.names_clash)
        number_all(&numbering, false);
    resolve_node(parser, &numbering, numbering.syntax->root);
    VECTOR_FREE(numbering.groups);
    VECTOR_FREE(numbering.set_aside);
}
