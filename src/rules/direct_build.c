/* Turns a tree into moves, from its end backwards, so that each move knows what can follow it. */
#include "rules/direct.h"

enum { UNROLLED_LIMIT = 8 };

typedef struct {
    VECTOR(Move) moves;
    int looks; /* how many are open */
    bool unfit;
} DirectBuilder;

static const SymbolSet ANYTHING = {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}};

/* Whatever comes before it. */
static void set_add(SymbolSet *set, char c) {
    set->bits[c / 64] |= UINT64_C(1) << c % 64;
    set->bits[(c + AFTER_WORD) / 64] |= UINT64_C(1) << c % 64;
}

static SymbolSet set_join(SymbolSet a, SymbolSet b) {
    for (size_t i = 0; i < COUNT_OF(a.bits); i++)
        a.bits[i] |= b.bits[i];
    return a;
}

static SymbolSet find_boundaries(bool negated) {
    const uint64_t digits = UINT64_C(0x3FF) << '0';
    const uint64_t letters = UINT64_C(0x3FFFFFF) << ('a' - 64) | UINT64_C(1) << ('_' - 64);
    return negated ? (SymbolSet){{~digits, ~letters, digits, letters}}
                   : (SymbolSet){{digits, letters, ~digits, ~letters}};
}

static bool is_plain_literal(const Node *node) {
    return node->kind == NODE_LITERAL && node->code >= ' ' && node->code <= '~';
}

static bool class_holds(const Node *node, char c, bool *known) {
    const bool word = unicode_class(c) == CHARACTER_WORD;
    if (str_is(node->text, "."))
        return true;
    if (str_is(node->text, "\\d") || str_is(node->text, "[\\x{30}-\\x{39}]"))
        return ascii_is_digit(c);
    if (str_is(node->text, "\\w") || str_is(node->text, "\\W"))
        return word == (node->text.data[1] == 'w');
    if (str_is(node->text, "\\S"))
        return c != ' ';
    *known = node->members.size > 0 && utf8_is_ascii(node->members);
    bool holds = false;
    for (size_t i = 0; i < node->members.size; i++)
        holds |= ascii_lower(node->members.data[i]) == ascii_lower(c);
    return holds;
}

/* False unless the node is one character of a set that is known here. */
static bool find_set(const Node *node, SymbolSet *set) {
    *set = (SymbolSet){0};
    if (is_plain_literal(node)) {
        set_add(set, ascii_lower((char)node->code));
        return true;
    }
    bool known = node->kind == NODE_CLASS;
    for (char c = ' '; known && c <= '~'; c++)
        if (class_holds(node, c, &known))
            set_add(set, c);
    return known;
}

static int refuse(DirectBuilder *builder) {
    builder->unfit = true;
    return 0;
}

static SymbolSet first_of(const DirectBuilder *builder, int move) {
    return builder->moves.items[move].first;
}

static int add_move(DirectBuilder *builder, Move move, int next) {
    if (builder->moves.count == DIRECT_MOVE_LIMIT)
        return refuse(builder);
    move.next = (int16_t)next;
    VECTOR_PUSH(builder->moves, move);
    return (int)builder->moves.count - 1;
}

/* A move that takes no character. */
static int add_test(DirectBuilder *builder, Move move, int next) {
    move.first = first_of(builder, next);
    return add_move(builder, move, next);
}

/* A test of the symbol alone is a narrower copy of the next move. */
static int add_condition(DirectBuilder *builder, SymbolSet symbols, int next) {
    Move move = builder->moves.items[next];
    for (size_t i = 0; i < COUNT_OF(symbols.bits); i++)
        move.first.bits[i] &= symbols.bits[i];
    return add_move(builder, move, move.next);
}

static int add_mark(DirectBuilder *builder, int mark, int next) {
    Move move = builder->moves.items[next];
    if (move.mark != 0)
        move = (Move){.kind = MOVE_BACK, .first = move.first, .next = (int16_t)next};
    move.mark = (int16_t)mark;
    return add_move(builder, move, move.next);
}

static int add_fork(DirectBuilder *builder, int preferred, int other) {
    const SymbolSet first = set_join(first_of(builder, preferred), first_of(builder, other));
    return add_move(builder, (Move){.kind = MOVE_FORK, .first = first, .other = (int16_t)other}, preferred);
}

static int add_letters(DirectBuilder *builder, const Node *const *literals, int count, int next) {
    Move move = {.kind = MOVE_LETTERS, .number = count};
    char letters[sizeof move.letters] = {0};
    for (int i = 0; i < count; i++)
        letters[i] = ascii_lower((char)literals[i]->code);
    memcpy(&move.letters, letters, sizeof letters);
    memset(&move.mask, 0xFF, (size_t)count);
    set_add(&move.first, letters[0]);
    return add_move(builder, move, next);
}

static int add_run(DirectBuilder *builder, Move run, SymbolSet set, int next) {
    run.kind = MOVE_RUN;
    run.first = run.least > 0 ? set : set_join(set, first_of(builder, next));
    memcpy(run.characters, set.bits, sizeof run.characters);
    return add_move(builder, run, next);
}

static int add_node(DirectBuilder *builder, const Node *node, int next);

static int add_sequence(DirectBuilder *builder, const Node *node, int next) {
    VECTOR(const Node *) items = {0};
    for (const Node *child = node->child; child != NULL; child = child->next)
        VECTOR_PUSH(items, child);
    for (int end = (int)items.count, start = end; end > 0; end = start) {
        while (start > 0 && end - start < (int)sizeof(uint64_t) && is_plain_literal(items.items[start - 1]))
            start--;
        next = start < end ? add_letters(builder, items.items + start, end - start, next)
                           : add_node(builder, items.items[--start], next);
    }
    VECTOR_FREE(items);
    return next;
}

/* A branch of a look-behind starts as far back as it is long. */
static int add_back(DirectBuilder *builder, const Node *branch, int next) {
    Move move = {.kind = MOVE_BACK, .first = ANYTHING};
    for (const Node *item = branch->child; item != NULL; item = item->next) {
        builder->unfit |=
            item->kind != NODE_LITERAL && item->kind != NODE_CLASS && item->kind != NODE_BOUNDARY;
        move.number += item->kind != NODE_BOUNDARY;
    }
    return add_move(builder, move, next);
}

static int add_branches(DirectBuilder *builder, const Node *branch, bool behind, int next) {
    int own = add_node(builder, branch, next);
    own = behind ? add_back(builder, branch, own) : own;
    if (branch->next == NULL || builder->unfit)
        return own;
    return add_fork(builder, own, add_branches(builder, branch->next, behind, next));
}

static int add_look(DirectBuilder *builder, const Node *node, int next) {
    if (!str_starts_with(node->text, "(?") || str_ends_with(node->text, "*"))
        return refuse(builder);
    builder->looks++;
    const int sought = add_branches(builder, node->child->child, str_starts_with(node->text, "(?<"), 0);
    builder->looks--;
    return add_test(builder, (Move){.kind = MOVE_LOOK, .other = (int16_t)sought, .flag = node->negated},
                    next);
}

static int add_group(DirectBuilder *builder, const Node *node, int next) {
    if (str_is(node->text, "(?:") || str_is(node->text, "(?i:"))
        return add_node(builder, node->child, next);
    if (!str_is(node->text, "(") || builder->looks > 0 || node->capture > DIRECT_MOVE_LIMIT)
        return refuse(builder);
    next = add_node(builder, node->child, add_mark(builder, 2 * node->capture + 1, next));
    return add_mark(builder, 2 * node->capture, next);
}

/* The look in a group such as (?:(?!stop).), or NULL. */
static const Node *find_guard(const Node *group) {
    if (group->kind != NODE_GROUP || !str_is(group->text, "(?:") || group->child->kind != NODE_CHOICE ||
        group->child->child->next != NULL)
        return NULL;
    const Node *look = group->child->child->child;
    return look != NULL && look->kind == NODE_LOOK && look->next != NULL && look->next->next == NULL ? look
                                                                                                     : NULL;
}

static int add_repeat(DirectBuilder *builder, const Node *node, int next) {
    const bool lazy = str_ends_with(node->text, "?");
    const Node *guard = find_guard(node->child);
    Move run = {.least = (int16_t)MIN(node->least, DIRECT_TEXT_LIMIT + 1),
                .most = (int16_t)MIN(node->most, DIRECT_TEXT_LIMIT + 1),
                .flag = lazy};
    if (str_ends_with(node->text, "+"))
        return refuse(builder);
    SymbolSet set;
    if (node->most > 1 && find_set(guard != NULL ? guard->next : node->child, &set)) {
        run.other = (int16_t)(guard != NULL ? add_look(builder, guard, 0) : NONE);
        return add_run(builder, run, set, next);
    }
    if (node->most > UNROLLED_LIMIT || node->most == 0)
        return refuse(builder);
    int rest = next;
    for (int round = node->most; round > 0; round--) {
        rest = add_node(builder, node->child, rest);
        if (round > node->least)
            rest = lazy ? add_fork(builder, next, rest) : add_fork(builder, rest, next);
    }
    return rest;
}

static int add_marker(DirectBuilder *builder, Str text, int next) {
    if (str_is(text, "^") || str_is(text, "\\A"))
        return add_test(builder, (Move){.kind = MOVE_START}, next);
    if (str_is(text, "$") || str_is(text, "\\z") || str_is(text, "\\Z"))
        return add_condition(builder, (SymbolSet){{1, 0, 1, 0}}, next);
    return str_is(text, "(?i)") ? next : refuse(builder);
}

static int add_node(DirectBuilder *builder, const Node *node, int next) {
    SymbolSet set;
    if (builder->unfit)
        return 0;
    switch (node->kind) {
    case NODE_LITERAL:
        return is_plain_literal(node) ? add_letters(builder, &node, 1, next) : refuse(builder);
    case NODE_CLASS:
        return find_set(node, &set)
                   ? add_run(builder, (Move){.least = 1, .most = 1, .other = NONE}, set, next)
                   : refuse(builder);
    case NODE_BOUNDARY:
        return add_condition(builder, find_boundaries(node->negated), next);
    case NODE_MARKER:
        return add_marker(builder, node->text, next);
    case NODE_SEQUENCE:
        return add_sequence(builder, node, next);
    case NODE_CHOICE:
        return add_branches(builder, node->child, false, next);
    case NODE_GROUP:
        return add_group(builder, node, next);
    case NODE_LOOK:
        return add_look(builder, node, next);
    case NODE_REPEAT:
        return add_repeat(builder, node, next);
    case NODE_LIST:
        return add_move(builder, (Move){.kind = MOVE_LIST, .first = ANYTHING, .number = node->list}, next);
    default:
        return refuse(builder);
    }
}

/* Copies what can be reached from a move, unless it has a place already, and returns that place. */
static int16_t place_move(const DirectBuilder *builder, int from, Move *moves, int16_t *places, int *count) {
    if (places[from] == 0) {
        Move *move = &moves[*count];
        *move = builder->moves.items[from];
        places[from] = (int16_t)++ * count;
        move->next = place_move(builder, move->next, moves, places, count);
        if (move->other != NONE)
            move->other = place_move(builder, move->other, moves, places, count);
    }
    return (int16_t)(places[from] - 1);
}

/* While building, move 0 ends the pattern and every look. */
Move *direct_build(const Syntax *syntax) {
    DirectBuilder builder = {.unfit = syntax->settings.size > 0};
    add_move(&builder, (Move){.kind = MOVE_DONE, .first = ANYTHING}, 0);
    const int entry = add_node(&builder, syntax->root, 0);
    Move *moves = builder.unfit ? NULL : memory_aligned(builder.moves.count, sizeof *moves);
    if (moves != NULL)
        place_move(&builder, entry, moves, (int16_t[DIRECT_MOVE_LIMIT]){0}, &(int){0});
    VECTOR_FREE(builder.moves);
    return moves;
}
