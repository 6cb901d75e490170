/* Each node is summed up as clauses that must hold, and where possible also as the exact set of
 * strings that it can match, which neighbours extend into longer and rarer strings. */
#include "rules/required.h"

enum { EXACT_LIMIT = 64, CHOICE_LIMIT = 4096, CLASS_LIMIT = 4, ATOM_BYTES = 24, CLASS_STRENGTH = 3 };

typedef struct {
    Str *strings; /* NULL if unknown. MARK_BOUNDARY stands only where the pattern has \b */
    int count;
} Exact;

typedef struct {
    Exact exact;
    Required required; /* besides `exact` */
} NodeSummary;

static Exact exact_one(Arena *arena, Str string) {
    return (Exact){arena_copy(arena, &string, 1, sizeof string), 1};
}

static void require(Required *required, Clause clause) {
    if (clause.strength == 0)
        return;
    int position = required->count;
    for (; position > 0 && required->clauses[position - 1].strength < clause.strength; position--)
        if (position < CLAUSE_LIMIT)
            required->clauses[position] = required->clauses[position - 1];
    if (position < CLAUSE_LIMIT)
        required->clauses[position] = clause;
    required->count = MIN(required->count + 1, CLAUSE_LIMIT);
}

static void require_all(Required *required, const Required *more) {
    for (int i = 0; i < more->count; i++)
        require(required, more->clauses[i]);
}

/* Marks the boundaries inside the string, and keeps those that the pattern asserts at its ends. */
static Str with_marks(Arena *arena, Str string) {
    Buffer atom = {0};
    int32_t previous = 0;
    bool asserted = false;
    for (size_t position = 0; position < string.size;) {
        const int32_t code = utf8_next(string, &position);
        if (code != MARK_BOUNDARY) {
            if (previous != 0 ? unicode_is_boundary(previous, code) : asserted)
                buffer_push(&atom, MARK_BOUNDARY);
            utf8_append(&atom, code);
            previous = code;
        }
        asserted = code == MARK_BOUNDARY;
    }
    if (asserted)
        buffer_push(&atom, MARK_BOUNDARY);
    return arena_keep(arena, &atom);
}

/* The next part of a marked ASCII string that lies within one token: a word with its marks, or a sign. */
static Str next_piece(Str *rest) {
    size_t start = 0;
    while (start < rest->size && (rest->data[start] == ' ' || rest->data[start] == MARK_BOUNDARY))
        start++;
    size_t end = start;
    while (end < rest->size && unicode_class(rest->data[end]) == CHARACTER_WORD)
        end++;
    const bool is_word = end > start;
    start -= is_word && start > 0 && rest->data[start - 1] == MARK_BOUNDARY;
    end += end < rest->size && (!is_word || rest->data[end] == MARK_BOUNDARY);
    const Str piece = str_slice(*rest, start, end);
    *rest = str_after(*rest, end - (is_word && rest->data[end - 1] == MARK_BOUNDARY));
    return piece;
}

static int strength_of(Str atom) {
    int strength = 0;
    for (size_t position = 0; position < atom.size;) {
        const int32_t code = utf8_next(atom, &position);
        strength += code <= ' ' ? 0 : code < 0x80 ? 1 : 2;
    }
    return MIN(strength, ATOM_BYTES);
}

/* There is at least one piece, which may be empty. */
static StrVector split_string(Arena *arena, AtomExtent extent, Str string) {
    StrVector pieces = {0};
    Str rest = with_marks(arena, string);
    if (extent == ATOMS_IN_TOKENS && utf8_is_ascii(rest))
        for (Str piece; (piece = next_piece(&rest)).size > 0;)
            VECTOR_PUSH(pieces, piece);
    if (pieces.count == 0)
        VECTOR_PUSH(pieces, rest);
    return pieces;
}

enum { LAST_PIECE = -1, STRONGEST_PIECE = -2 };

static Str choose_piece(const StrVector *pieces, int place) {
    const int count = (int)pieces->count;
    if (place != STRONGEST_PIECE)
        return pieces->items[place == LAST_PIECE ? count - 1 : place];
    Str strongest = pieces->items[0];
    for (int i = 1; i < count; i++)
        strongest = strength_of(pieces->items[i]) > strength_of(strongest) ? pieces->items[i] : strongest;
    return strongest;
}

/* Whichever string occurs, its piece at that place does. */
static void require_pieces(Arena *arena, Required *required, const StrVector *strings, int count, int place) {
    Str *atoms = ARENA_ARRAY(arena, Str, count);
    int weakest = ATOM_BYTES;
    for (int i = 0; i < count; i++) {
        atoms[i] = choose_piece(&strings[i], place);
        weakest = MIN(weakest, strength_of(atoms[i]));
        atoms[i].size = MIN(atoms[i].size, ATOM_BYTES);
    }
    require(required, (Clause){atoms, count, weakest});
}

static void require_exact(Arena *arena, AtomExtent extent, Required *required, Exact exact) {
    if (exact.strings == NULL)
        return;
    StrVector *strings = ARENA_ARRAY(arena, StrVector, exact.count);
    bool uneven = false;
    for (int i = 0; i < exact.count; i++) {
        strings[i] = split_string(arena, extent, exact.strings[i]);
        uneven |= strings[i].count != strings[0].count;
    }
    if (uneven || strings[0].count > CLAUSE_LIMIT) {
        require_pieces(arena, required, strings, exact.count, STRONGEST_PIECE);
        require_pieces(arena, required, strings, exact.count, 0);
        require_pieces(arena, required, strings, exact.count, LAST_PIECE);
    } else {
        for (int place = 0; (size_t)place < strings[0].count; place++)
            require_pieces(arena, required, strings, exact.count, place);
    }
    for (int i = 0; i < exact.count; i++)
        VECTOR_FREE(strings[i]);
}

static Required all_clauses(Arena *arena, AtomExtent extent, NodeSummary summary) {
    require_exact(arena, extent, &summary.required, summary.exact);
    return summary.required;
}

static NodeSummary summary_of_atom(Arena *arena, Str atom) {
    NodeSummary summary = {0};
    require(&summary.required, (Clause){exact_one(arena, atom).strings, 1, CLASS_STRENGTH});
    return summary;
}

static Str folded_character(Arena *arena, int32_t code) {
    Buffer bytes = {0};
    utf8_append(&bytes, unicode_fold(code));
    return arena_keep(arena, &bytes);
}

static NodeSummary summarise_class(Arena *arena, const Node *node) {
    const int count = utf8_length(node->members);
    if (count == 0 || count > CLASS_LIMIT)
        return node->digits_only ? summary_of_atom(arena, arena_printf(arena, "%c", MARK_DIGIT))
                                 : (NodeSummary){0};
    NodeSummary summary = {.exact = {ARENA_ARRAY(arena, Str, count), count}};
    size_t position = 0;
    for (int i = 0; i < count; i++) {
        const int32_t code = utf8_next(node->members, &position);
        if (code < ' ')
            return (NodeSummary){0};
        summary.exact.strings[i] = folded_character(arena, code);
    }
    return summary;
}

static Exact join(Arena *arena, Exact left, Exact right) {
    Exact joined = {ARENA_ARRAY(arena, Str, left.count * right.count), 0};
    for (int l = 0; l < left.count; l++)
        for (int r = 0; r < right.count; r++)
            joined.strings[joined.count++] =
                arena_printf(arena, "%.*s%.*s", STR_ARGS(left.strings[l]), STR_ARGS(right.strings[r]));
    return joined;
}

static bool can_join(Exact left, Exact right) {
    return right.strings != NULL && left.strings[0].size < 4 * (size_t)ATOM_BYTES &&
           left.count * right.count <= MAX(EXACT_LIMIT, MAX(left.count, right.count));
}

static NodeSummary summarise(Arena *arena, AtomExtent extent, const Node *node);

static NodeSummary summarise_sequence(Arena *arena, AtomExtent extent, const Node *node) {
    NodeSummary summary = {0};
    Exact run = exact_one(arena, STR(""));
    bool unbroken = true;
    for (const Node *child = node->child; child != NULL; child = child->next) {
        const NodeSummary part = summarise(arena, extent, child);
        require_all(&summary.required, &part.required);
        if (can_join(run, part.exact)) {
            run = join(arena, run, part.exact);
            continue;
        }
        require_exact(arena, extent, &summary.required, run);
        run = part.exact.strings != NULL ? part.exact : exact_one(arena, STR(""));
        unbroken = false;
    }
    if (unbroken)
        summary.exact = run;
    else
        require_exact(arena, extent, &summary.required, run);
    return summary;
}

/* Whichever branch matches, its nth clause holds; so the union of all the nth clauses does. */
static Required either(Arena *arena, const Required *branches, int count) {
    Required required = {0};
    int depth = 0;
    for (int b = 0; b < count; b++) {
        if (branches[b].count == 0)
            return required;
        depth = MAX(depth, branches[b].count);
    }
    for (int n = 0; n < depth; n++) {
        StrVector atoms = {0};
        int weakest = ATOM_BYTES;
        for (int b = 0; b < count; b++) {
            const Clause *clause = &branches[b].clauses[n % branches[b].count];
            VECTOR_APPEND(atoms, clause->atoms, clause->count);
            weakest = MIN(weakest, clause->strength);
        }
        require(&required, (Clause){ARENA_VECTOR(arena, atoms), (int)atoms.count, weakest});
        VECTOR_FREE(atoms);
    }
    return required;
}

static NodeSummary summarise_choice(Arena *arena, AtomExtent extent, const Node *node) {
    if (node->child->next == NULL)
        return summarise(arena, extent, node->child);
    VECTOR(Required) branches = {0};
    StrVector strings = {0};
    bool exact = true;
    for (const Node *child = node->child; child != NULL; child = child->next) {
        const NodeSummary branch = summarise(arena, extent, child);
        exact &= branch.exact.strings != NULL && strings.count < CHOICE_LIMIT;
        if (exact)
            VECTOR_APPEND(strings, branch.exact.strings, branch.exact.count);
        VECTOR_PUSH(branches, all_clauses(arena, extent, branch));
    }
    NodeSummary summary = {0};
    if (exact)
        summary.exact = (Exact){ARENA_VECTOR(arena, strings), (int)strings.count};
    else
        summary.required = either(arena, branches.items, (int)branches.count);
    VECTOR_FREE(branches);
    VECTOR_FREE(strings);
    return summary;
}

static NodeSummary summarise_repeat(Arena *arena, AtomExtent extent, const Node *node) {
    const NodeSummary once = summarise(arena, extent, node->child);
    const Exact exact = once.exact;
    /* Normal text never has two spaces in a row. */
    const bool at_most_once =
        node->most == 1 || (node->most > 1 && exact.count == 1 && str_is(exact.strings[0], " "));
    if (node->least > 0)
        return at_most_once ? once : (NodeSummary){.required = all_clauses(arena, extent, once)};
    if (!at_most_once || exact.strings == NULL)
        return (NodeSummary){0};
    NodeSummary summary = {.exact = {ARENA_ARRAY(arena, Str, exact.count + 1), exact.count + 1}};
    memory_copy(summary.exact.strings, exact.strings, (size_t)exact.count * sizeof(Str));
    summary.exact.strings[exact.count] = STR("");
    return summary;
}

static NodeSummary summarise(Arena *arena, AtomExtent extent, const Node *node) {
    NodeSummary nothing = {.exact = exact_one(arena, STR(""))};
    switch (node->kind) {
    case NODE_LITERAL:
        return (NodeSummary){.exact = exact_one(arena, folded_character(arena, node->code))};
    case NODE_CLASS:
        return summarise_class(arena, node);
    case NODE_BOUNDARY:
        return node->negated
                   ? nothing
                   : (NodeSummary){.exact = exact_one(arena, arena_printf(arena, "%c", MARK_BOUNDARY))};
    case NODE_MARKER:
        return nothing;
    case NODE_LOOK:
        if (!node->negated)
            nothing.required = all_clauses(arena, extent, summarise(arena, extent, node->child));
        return nothing;
    case NODE_SEQUENCE:
        return summarise_sequence(arena, extent, node);
    case NODE_CHOICE:
        return summarise_choice(arena, extent, node);
    case NODE_GROUP:
        return summarise(arena, extent, node->child);
    case NODE_REPEAT:
        return summarise_repeat(arena, extent, node);
    case NODE_LIST:
        return summary_of_atom(arena, arena_printf(arena, "%c%d", MARK_LIST, node->list));
    default:
        return (NodeSummary){0};
    }
}

Required required_derive(const Syntax *syntax, AtomExtent extent, Arena *arena) {
    return syntax->accepts_early ? (Required){0}
                                 : all_clauses(arena, extent, summarise(arena, extent, syntax->root));
}
