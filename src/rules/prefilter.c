/* Rules share equal clauses, and each atom in a text marks those that it meets. A rule is filed under one of
 * its clauses, whose atoms the fewest other rules share. Only when that holds are its others checked, so
 * rules that cannot match cost nothing. */
#include "rules/prefilter.h"

#include "rules/automaton.h"

enum { EMPTY_CLAUSE = 0 }; /* it holds in any text */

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
    free(prefilter);
}

void prefilter_add(Prefilter *prefilter, const Required *required) {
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

/* Without branches, which would be mispredicted. */
static inline void note_atom(const Prefilter *prefilter, Candidates *candidates, int atom) {
    if (atom == NONE)
        return;
    const IntVector met = prefilter->met[atom];
    size_t count = candidates->clauses.count;
    for (size_t i = 0; i < met.count; i++) {
        candidates->clauses.items[count] = met.items[i];
        count += !candidates->holds.items[met.items[i]];
        candidates->holds.items[met.items[i]] = true;
    }
    candidates->clauses.count = count;
}

/* The two mark_ functions copy folded text with a mark at each word boundary, into room for twice
 * its size. They return the copy's size. */
static size_t mark_ascii(char *marked, Str folded, bool *has_digit) {
    size_t size = 0;
    bool in_word = false;
    bool digits = false;
    for (size_t i = 0; i < folded.size; i++) { /* without branches, which would be mispredicted */
        const unsigned char c = (unsigned char)folded.data[i];
        const bool digit = (unsigned)(c - '0') < 10;
        const bool word = digit | ((unsigned)(c - 'a') < 26) | (c == '_');
        marked[size] = MARK_BOUNDARY;
        size += word != in_word;
        marked[size++] = (char)c;
        in_word = word;
        digits |= digit;
    }
    marked[size] = MARK_BOUNDARY;
    *has_digit = digits;
    return size + in_word;
}

static size_t mark_wide(char *marked, Str folded, bool *has_digit) {
    size_t size = 0;
    int32_t previous = 0;
    for (size_t position = 0, end = 0; position < folded.size; position = end) {
        const int32_t code = utf8_next(folded, &end);
        marked[size] = MARK_BOUNDARY;
        size += unicode_is_boundary(previous, code);
        memcpy(marked + size, folded.data + position, end - position);
        size += end - position;
        *has_digit |= unicode_is_digit(code);
        previous = code;
    }
    marked[size] = MARK_BOUNDARY;
    return size + unicode_is_boundary(previous, 0);
}

static void find_atoms(const Prefilter *prefilter, const Text *text, Candidates *candidates) {
    const Automaton *automaton = &prefilter->automaton;
    const Str folded = buffer_str(&text->folded);
    bool has_digit = false;
    VECTOR_RESERVE(candidates->marked, 2 * folded.size + 1);
    const size_t size = (text->ascii ? mark_ascii : mark_wide)(candidates->marked.items, folded, &has_digit);
    automaton_scan(automaton, (Str){candidates->marked.items, size}, &candidates->ends);
    for (size_t i = 0; i < candidates->ends.count; i++)
        for (int end = candidates->ends.items[i]; end != 0; end = automaton->shorter.items[end])
            note_atom(prefilter, candidates, automaton->string.items[end]);
    if (has_digit)
        note_atom(prefilter, candidates, prefilter->digit_atom);
}

static void choose_rules(const Prefilter *prefilter, int clause, Candidates *candidates) {
    const IntVector filed = prefilter->filed[clause];
    for (size_t i = 0; i < filed.count; i++) {
        const size_t rule = (size_t)filed.items[i];
        bool all = true;
        for (int c = 0; c < CLAUSE_LIMIT; c++)
            all &= candidates->holds.items[prefilter->rules.items[rule].clauses[c]];
        candidates->chosen.items[rule / 64] |= (uint64_t)all << rule % 64;
    }
}

static void forget_last_text(const Prefilter *prefilter, Candidates *candidates) {
    if (candidates->holds.items == NULL) {
        VECTOR_ZERO(candidates->holds, dict_count(&prefilter->clauses));
        VECTOR_RESERVE(candidates->clauses, dict_count(&prefilter->clauses) + 1);
        VECTOR_ZERO(candidates->chosen, DIVIDE_UP(prefilter->rules.count, 64));
    }
    for (size_t i = 0; i < candidates->clauses.count; i++)
        candidates->holds.items[candidates->clauses.items[i]] = false;
    candidates->clauses.count = candidates->rules.count = 0;
    candidates->holds.items[EMPTY_CLAUSE] = true;
    VECTOR_PUSH(candidates->clauses, EMPTY_CLAUSE);
}

void prefilter_run(const Prefilter *prefilter, const Text *text, const ListHits *lists,
                   Candidates *candidates) {
    forget_last_text(prefilter, candidates);
    find_atoms(prefilter, text, candidates);
    for (size_t i = 0; i < lists->hits.count; i++)
        note_atom(prefilter, candidates, prefilter->list_atoms.items[lists->hits.items[i].list]);

    for (size_t i = 0; i < candidates->clauses.count; i++)
        choose_rules(prefilter, candidates->clauses.items[i], candidates);
    uint64_t *chosen = candidates->chosen.items;
    for (int word = 0; (size_t)word < candidates->chosen.count; word++)
        for (; chosen[word] != 0; chosen[word] &= chosen[word] - 1)
            VECTOR_PUSH(candidates->rules, 64 * word + __builtin_ctzll(chosen[word]));
}

void candidates_free(Candidates *candidates) {
    VECTOR_FREE(candidates->rules);
    VECTOR_FREE(candidates->clauses);
    VECTOR_FREE(candidates->holds);
    VECTOR_FREE(candidates->chosen);
    VECTOR_FREE(candidates->ends);
    VECTOR_FREE(candidates->marked);
}
