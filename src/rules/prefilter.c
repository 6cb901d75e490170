/* Rules share equal clauses, and each atom in a text marks those that it meets. A rule is filed under one of
 * its clauses, whose atoms the fewest other rules share. Only when that holds are its others checked, so
 * rules that cannot match cost nothing. */
#include "rules/prefilter.h"

#include "rules/automaton.h"

enum { EMPTY_CLAUSE = 0 }; /* it holds in any text */

/* Words bring the same clauses again and again, so a text of more tokens than this is read whole. */
enum { WORDWISE_LIMIT = 256, BROUGHT_LIMIT = 1 << 20 };

typedef struct {
    int clauses[CLAUSE_LIMIT]; /* then EMPTY_CLAUSE */
} RuleClauses;

struct Prefilter {
    Dict atoms;
    Dict clauses;   /* each as the bytes of its atoms' ids */
    IntVector uses; /* by atom: how many clauses of rules have it */
    VECTOR(RuleClauses) rules;
    IntVector *met;       /* by atom: clauses */
    IntVector *filed;     /* by clause: rules */
    IntVector list_atoms; /* by list: its atom, or NONE */
    int digit_atom;
    Automaton automaton;
    VECTOR(Required) whole; /* by rule, in the arena */
    Arena arena;
};

Prefilter *prefilter_create(void) {
    Prefilter *prefilter = NEW(Prefilter);
    dict_add(&prefilter->clauses, STR(""));
    return prefilter;
}

static void free_vectors(IntVector *vectors, int count) {
    for (int i = 0; vectors != NULL && i < count; i++)
        VECTOR_FREE(vectors[i]);
    free(vectors);
}

void prefilter_destroy(Prefilter *prefilter) {
    if (prefilter == NULL)
        return;
    free_vectors(prefilter->met, dict_count(&prefilter->atoms));
    free_vectors(prefilter->filed, dict_count(&prefilter->clauses));
    dict_free(&prefilter->atoms);
    dict_free(&prefilter->clauses);
    VECTOR_FREE(prefilter->uses);
    VECTOR_FREE(prefilter->rules);
    VECTOR_FREE(prefilter->list_atoms);
    automaton_free(&prefilter->automaton);
    VECTOR_FREE(prefilter->whole);
    arena_free(&prefilter->arena);
    free(prefilter);
}

static void add_clauses(Prefilter *prefilter, const Required *required) {
    RuleClauses rule = {{EMPTY_CLAUSE}};
    IntVector atoms = {0};
    for (int c = 0; c < required->count; c++) {
        VECTOR_RESIZE(atoms, required->clauses[c].count);
        for (size_t a = 0; a < atoms.count; a++)
            atoms.items[a] = dict_add(&prefilter->atoms, required->clauses[c].atoms[a]);
        atoms.count = ints_sort_unique(atoms.items, atoms.count);
        while (prefilter->uses.count < (size_t)dict_count(&prefilter->atoms))
            VECTOR_PUSH(prefilter->uses, 0);
        for (size_t a = 0; a < atoms.count; a++)
            prefilter->uses.items[atoms.items[a]]++;
        rule.clauses[c] =
            dict_add(&prefilter->clauses, (Str){(const char *)atoms.items, atoms.count * sizeof(int)});
    }
    VECTOR_PUSH(prefilter->rules, rule);
    VECTOR_FREE(atoms);
}

void prefilter_add(Prefilter *prefilter, const Syntax *syntax, Arena *scratch) {
    const Required in_tokens = required_derive(syntax, ATOMS_IN_TOKENS, scratch);
    Required whole = required_derive(syntax, ATOMS_WHOLE, scratch);
    add_clauses(prefilter, &in_tokens);
    for (Clause *clause = whole.clauses; clause < whole.clauses + whole.count; clause++) {
        Str *atoms = ARENA_ARRAY(&prefilter->arena, Str, clause->count);
        for (int a = 0; a < clause->count; a++)
            atoms[a] = arena_str(&prefilter->arena, clause->atoms[a]);
        clause->atoms = atoms;
    }
    VECTOR_PUSH(prefilter->whole, whole);
}

/* Fills `met`, and returns the most uses that an atom of the clause has. */
static int index_clause(Prefilter *prefilter, int clause) {
    int most = 0;
    for (Str rest = dict_key(&prefilter->clauses, clause); rest.size > 0;
         rest = str_after(rest, sizeof(int))) {
        int atom = 0;
        memcpy(&atom, rest.data, sizeof atom);
        VECTOR_PUSH(prefilter->met[atom], clause);
        most = MAX(most, prefilter->uses.items[atom]);
    }
    return most;
}

/* Among equals the earlier clause is kept, which is the stronger. */
static int rarest_clause(const RuleClauses *rule, const int *uses) {
    int rarest = rule->clauses[0];
    for (int c = 1; c < CLAUSE_LIMIT && rule->clauses[c] != EMPTY_CLAUSE; c++)
        rarest = uses[rule->clauses[c]] < uses[rarest] ? rule->clauses[c] : rarest;
    return rarest;
}

void prefilter_finish(Prefilter *prefilter, int list_count) {
    int *uses = NEW_ARRAY(int, dict_count(&prefilter->clauses));
    prefilter->met = NEW_ARRAY(IntVector, dict_count(&prefilter->atoms));
    prefilter->filed = NEW_ARRAY(IntVector, dict_count(&prefilter->clauses));
    for (int clause = 0; clause < dict_count(&prefilter->clauses); clause++)
        uses[clause] = index_clause(prefilter, clause);
    for (int rule = 0; rule < (int)prefilter->rules.count; rule++) {
        IntVector *filed = &prefilter->filed[rarest_clause(&prefilter->rules.items[rule], uses)];
        VECTOR_PUSH(*filed, rule);
    }
    free(uses);

    for (int list = 0; list < list_count; list++) {
        char *atom = str_format("%c%d", MARK_LIST, list);
        VECTOR_PUSH(prefilter->list_atoms, dict_find(&prefilter->atoms, str_from(atom)));
        free(atom);
    }
    const char digit = MARK_DIGIT;
    prefilter->digit_atom = dict_find(&prefilter->atoms, (Str){&digit, 1});
    automaton_build(&prefilter->automaton, &prefilter->atoms);
}

/* Copies folded text with a mark at each word boundary, as atoms have. Returns whether it has a digit. */
static bool mark_text(Buffer *copy, Str folded) {
    VECTOR_RESERVE(*copy, 2 * folded.size + 1);
    char *marked = copy->items;
    size_t size = 0;
    int32_t previous = 0;
    bool has_digit = false;
    for (size_t position = 0, end = 0; position < folded.size;) {
        const int32_t code = utf8_next(folded, &end);
        marked[size] = MARK_BOUNDARY;
        size += unicode_is_boundary(previous, code);
        while (position < end)
            marked[size++] = folded.data[position++];
        has_digit |= unicode_is_digit(code);
        previous = code;
    }
    marked[size] = MARK_BOUNDARY;
    copy->count = size + unicode_is_boundary(previous, 0);
    return has_digit;
}

/* Sets the atoms to those of some folded text. */
static void find_atoms(const Prefilter *prefilter, Str folded, Candidates *candidates) {
    const bool has_digit = mark_text(&candidates->marked, folded);
    automaton_scan(&prefilter->automaton, buffer_str(&candidates->marked), &candidates->atoms);
    if (has_digit && prefilter->digit_atom != NONE)
        VECTOR_PUSH(candidates->atoms, prefilter->digit_atom);
}

/* Of the atoms, and of `always` unless it is NONE. No clause may hold yet. */
static AtomYield add_yield(const Prefilter *prefilter, int always, Candidates *candidates) {
    IntVector *brought = &candidates->brought;
    AtomYield yield = {.start = (int)brought->count};
    if (always != NONE)
        VECTOR_PUSH(*brought, always);
    for (size_t a = 0; a < candidates->atoms.count; a++) {
        const IntVector met = prefilter->met[candidates->atoms.items[a]];
        for (size_t i = 0; i < met.count; i++) {
            if (!candidates->holds.items[met.items[i]])
                VECTOR_PUSH(*brought, met.items[i]);
            candidates->holds.items[met.items[i]] = true;
        }
    }
    yield.clauses = (int)brought->count - yield.start;
    for (int i = yield.start; i < yield.start + yield.clauses; i++) {
        const IntVector filed = prefilter->filed[brought->items[i]];
        candidates->holds.items[brought->items[i]] = false;
        VECTOR_APPEND(*brought, filed.items, filed.count);
    }
    yield.rules = (int)brought->count - yield.start - yield.clauses;
    VECTOR_RESERVE(*brought, brought->count + INT_BLOCK);
    return yield;
}

static void start_afresh(const Prefilter *prefilter, Candidates *candidates) {
    free(candidates->by_word);
    candidates->by_word = NEW_ARRAY(AtomYield, LEXICON_WORDS);
    VECTOR_ZERO(candidates->holds, dict_count(&prefilter->clauses));
    VECTOR_ZERO(candidates->chosen, DIVIDE_UP(prefilter->rules.count, 64));
    candidates->brought.count = candidates->by_list.count = 0;
    for (size_t list = 0; list <= prefilter->list_atoms.count; list++) {
        const bool is_list = list < prefilter->list_atoms.count;
        candidates->atoms.count = 0;
        if (is_list && prefilter->list_atoms.items[list] != NONE)
            VECTOR_PUSH(candidates->atoms, prefilter->list_atoms.items[list]);
        const AtomYield yield = add_yield(prefilter, is_list ? NONE : EMPTY_CLAUSE, candidates);
        VECTOR_PUSH(candidates->by_list, yield);
    }
    candidates->of_lists = candidates->brought.count;
}

static inline void take_yield(const AtomYield *yield, Candidates *candidates) {
    const int *clauses = candidates->brought.items + yield->start;
    ints_append_few(&candidates->met, clauses, (size_t)yield->clauses);
    ints_append_few(&candidates->filed, clauses + yield->clauses, (size_t)yield->rules);
}

/* In ASCII, no atom reaches over the edge of a token. */
static void take_words(const Prefilter *prefilter, const Text *text, const WordNumber *numbers,
                       const ListHits *lists, Candidates *candidates) {
    for (int token = 0; token < text_length(text); token++) {
        AtomYield *yield = &candidates->by_word[word_place(numbers[token])];
        if (yield->word != numbers[token]) {
            find_atoms(prefilter, text_key(text, token), candidates);
            *yield = add_yield(prefilter, NONE, candidates);
            yield->word = numbers[token];
        }
        take_yield(yield, candidates);
    }
    for (size_t i = 0; i < lists->hits.count; i++)
        take_yield(&candidates->by_list.items[lists->hits.items[i].list], candidates);
}

static void take_whole_text(const Prefilter *prefilter, const Text *text, const ListHits *lists,
                            Candidates *candidates) {
    find_atoms(prefilter, buffer_str(&text->folded), candidates);
    for (size_t list = 0; list < prefilter->list_atoms.count; list++)
        if (lists->last.items[list] != NONE && prefilter->list_atoms.items[list] != NONE)
            VECTOR_PUSH(candidates->atoms, prefilter->list_atoms.items[list]);
    const AtomYield yield = add_yield(prefilter, NONE, candidates);
    take_yield(&yield, candidates);
    candidates->brought.count = (size_t)yield.start;
}

/* Without branches, which would be mispredicted. */
static void choose_rules(const Prefilter *prefilter, Candidates *candidates) {
    const IntVector met = candidates->met;
    const IntVector filed = candidates->filed;
    bool *holds = candidates->holds.items;
    uint64_t *chosen = candidates->chosen.items;
    for (size_t i = 0; i < met.count; i++)
        holds[met.items[i]] = true;
    for (size_t i = 0; i < filed.count; i++) {
        const size_t rule = (size_t)filed.items[i];
        bool all = true;
        for (int c = 0; c < CLAUSE_LIMIT; c++)
            all &= holds[prefilter->rules.items[rule].clauses[c]];
        chosen[rule / 64] |= (uint64_t)all << rule % 64;
    }
    for (size_t i = 0; i < met.count; i++)
        holds[met.items[i]] = false;
    for (int word = 0; (size_t)word < candidates->chosen.count; word++)
        for (; chosen[word] != 0; chosen[word] &= chosen[word] - 1)
            VECTOR_PUSH(candidates->rules, 64 * word + __builtin_ctzll(chosen[word]));
}

void prefilter_run(const Prefilter *prefilter, const Text *text, const WordNumber *numbers,
                   const ListHits *lists, Candidates *candidates) {
    if (candidates->by_word == NULL || candidates->brought.count > candidates->of_lists + BROUGHT_LIMIT)
        start_afresh(prefilter, candidates);
    candidates->rules.count = candidates->met.count = candidates->filed.count = 0;
    take_yield(&VECTOR_LAST(candidates->by_list), candidates);
    if (text->ascii && text_length(text) <= WORDWISE_LIMIT)
        take_words(prefilter, text, numbers, lists, candidates);
    else
        take_whole_text(prefilter, text, lists, candidates);
    choose_rules(prefilter, candidates);
}

static bool atom_occurs(Str atom, Str marked, bool has_digit, const ListHits *lists) {
    if (atom.data[0] == MARK_LIST)
        return lists->last.items[strtol(atom.data + 1, NULL, 10)] != NONE;
    return atom.data[0] == MARK_DIGIT ? has_digit
                                      : memmem(marked.data, marked.size, atom.data, atom.size) != NULL;
}

bool prefilter_confirm(const Prefilter *prefilter, int rule, const Text *text, const ListHits *lists,
                       Candidates *candidates) {
    const Required *whole = &prefilter->whole.items[rule];
    const bool has_digit = mark_text(&candidates->marked, buffer_str(&text->folded));
    bool holds = true;
    for (const Clause *clause = whole->clauses; holds && clause < whole->clauses + whole->count; clause++) {
        holds = false;
        for (int a = 0; !holds && a < clause->count; a++)
            holds = atom_occurs(clause->atoms[a], buffer_str(&candidates->marked), has_digit, lists);
    }
    return holds;
}

void candidates_free(Candidates *candidates) {
    VECTOR_FREE(candidates->rules);
    VECTOR_FREE(candidates->met);
    VECTOR_FREE(candidates->filed);
    VECTOR_FREE(candidates->holds);
    VECTOR_FREE(candidates->chosen);
    free(candidates->by_word);
    VECTOR_FREE(candidates->by_list);
    VECTOR_FREE(candidates->brought);
    VECTOR_FREE(candidates->atoms);
    VECTOR_FREE(candidates->marked);
}
