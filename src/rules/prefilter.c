/* Each rule is filed under the atoms of one clause, the one that the fewest other rules share.
 * Only when one of those turns up are its other clauses checked, so rules that cannot match cost
 * nothing. */
#include "rules/prefilter.h"

#include "rules/automaton.h"

struct Prefilter {
    Dict atoms;
    IntVector clause_atoms;
    VECTOR(Range) clauses; /* in clause_atoms */
    VECTOR(Range) rules;   /* in clauses */
    IntVector always;      /* rules that require nothing */
    IntVector *filed;      /* by atom: rules */
    IntVector list_atoms;  /* by list: its atom, or NONE */
    int digit_atom;
    Automaton automaton;
};

Prefilter *prefilter_create(void) {
    return NEW(Prefilter);
}

void prefilter_destroy(Prefilter *prefilter) {
    if (prefilter == NULL)
        return;
    for (int atom = 0; prefilter->filed != NULL && atom < dict_count(&prefilter->atoms); atom++)
        VECTOR_FREE(prefilter->filed[atom]);
    free(prefilter->filed);
    dict_free(&prefilter->atoms);
    VECTOR_FREE(prefilter->clause_atoms);
    VECTOR_FREE(prefilter->clauses);
    VECTOR_FREE(prefilter->rules);
    VECTOR_FREE(prefilter->always);
    VECTOR_FREE(prefilter->list_atoms);
    automaton_free(&prefilter->automaton);
    free(prefilter);
}

void prefilter_add(Prefilter *prefilter, const Required *required) {
    IntVector *atoms = &prefilter->clause_atoms;
    const int first = (int)prefilter->clauses.count;
    for (int c = 0; c < required->count; c++) {
        const size_t start = atoms->count;
        for (int a = 0; a < required->clauses[c].count; a++)
            VECTOR_PUSH(*atoms, dict_add(&prefilter->atoms, required->clauses[c].atoms[a]));
        atoms->count = start + ints_sort_unique(atoms->items + start, atoms->count - start);
        VECTOR_PUSH(prefilter->clauses, (Range){(int)start, (int)atoms->count});
    }
    VECTOR_PUSH(prefilter->rules, (Range){first, first + required->count});
}

/* Among equals the earlier clause is kept, which is the stronger. */
static Range rarest_clause(const Prefilter *prefilter, Range clauses, const int *uses) {
    Range rarest = {0, 0};
    int fewest = INT32_MAX;
    for (int c = clauses.start; c < clauses.end; c++) {
        const Range atoms = prefilter->clauses.items[c];
        int most = 0;
        for (int a = atoms.start; a < atoms.end; a++)
            most = MAX(most, uses[prefilter->clause_atoms.items[a]]);
        if (most < fewest) {
            rarest = atoms;
            fewest = most;
        }
    }
    return rarest;
}

void prefilter_finish(Prefilter *prefilter, int list_count) {
    int *uses = NEW_ARRAY(int, dict_count(&prefilter->atoms));
    for (size_t i = 0; i < prefilter->clause_atoms.count; i++)
        uses[prefilter->clause_atoms.items[i]]++;
    prefilter->filed = NEW_ARRAY(IntVector, dict_count(&prefilter->atoms));
    for (int rule = 0; rule < (int)prefilter->rules.count; rule++) {
        const Range atoms = rarest_clause(prefilter, prefilter->rules.items[rule], uses);
        if (atoms.start == atoms.end)
            VECTOR_PUSH(prefilter->always, rule);
        for (int a = atoms.start; a < atoms.end; a++)
            VECTOR_PUSH(prefilter->filed[prefilter->clause_atoms.items[a]], rule);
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

static inline void note_atom(Candidates *candidates, int atom) {
    if (atom != NONE && !candidates->has_atom.items[atom]) {
        candidates->has_atom.items[atom] = true;
        VECTOR_PUSH(candidates->atoms, atom);
    }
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
            note_atom(candidates, automaton->string.items[end]);
    if (has_digit)
        note_atom(candidates, prefilter->digit_atom);
}

static bool clauses_hold(const Prefilter *prefilter, int rule, const bool *has_atom) {
    const Range clauses = prefilter->rules.items[rule];
    for (int c = clauses.start; c < clauses.end; c++) {
        const Range atoms = prefilter->clauses.items[c];
        int a = atoms.start;
        while (a < atoms.end && !has_atom[prefilter->clause_atoms.items[a]])
            a++;
        if (a == atoms.end)
            return false;
    }
    return true;
}

static void forget_last_text(const Prefilter *prefilter, Candidates *candidates) {
    if (candidates->has_atom.items == NULL) {
        VECTOR_ZERO(candidates->has_atom, dict_count(&prefilter->atoms));
        VECTOR_ZERO(candidates->was_checked, prefilter->rules.count);
    }
    for (size_t i = 0; i < candidates->atoms.count; i++)
        candidates->has_atom.items[candidates->atoms.items[i]] = false;
    for (size_t i = 0; i < candidates->checked.count; i++)
        candidates->was_checked.items[candidates->checked.items[i]] = false;
    candidates->atoms.count = candidates->checked.count = candidates->rules.count = 0;
}

void prefilter_run(const Prefilter *prefilter, const Text *text, const ListHits *lists,
                   Candidates *candidates) {
    forget_last_text(prefilter, candidates);
    find_atoms(prefilter, text, candidates);
    for (size_t i = 0; i < lists->hits.count; i++)
        note_atom(candidates, prefilter->list_atoms.items[lists->hits.items[i].list]);

    VECTOR_APPEND(candidates->rules, prefilter->always.items, prefilter->always.count);
    for (size_t i = 0; i < candidates->atoms.count; i++) {
        const IntVector *filed = &prefilter->filed[candidates->atoms.items[i]];
        for (size_t r = 0; r < filed->count; r++) {
            const int rule = filed->items[r];
            if (candidates->was_checked.items[rule])
                continue;
            candidates->was_checked.items[rule] = true;
            VECTOR_PUSH(candidates->checked, rule);
            if (clauses_hold(prefilter, rule, candidates->has_atom.items))
                VECTOR_PUSH(candidates->rules, rule);
        }
    }
    ints_sort_unique(candidates->rules.items, candidates->rules.count);
}

void candidates_free(Candidates *candidates) {
    VECTOR_FREE(candidates->rules);
    VECTOR_FREE(candidates->atoms);
    VECTOR_FREE(candidates->has_atom);
    VECTOR_FREE(candidates->was_checked);
    VECTOR_FREE(candidates->checked);
    VECTOR_FREE(candidates->ends);
    VECTOR_FREE(candidates->marked);
}
