#include "values/grammar.h"

#include <assert.h>

#include "values/forms.h"
#include "values/terminals.h"

enum { WORD_ID_LIMIT = 1024, NAME_LIMIT = 64 };

/* A set of words: those of some classes, and some by their ids. */
typedef struct {
    uint32_t classes;
    uint64_t ids[WORD_ID_LIMIT / 64];
} WordSet;

typedef enum { STEP_END, STEP_WORD, STEP_FORM, STEP_TERMINAL, STEP_FILL, STEP_ATTACHED } FormStepKind;

typedef struct {
    FormStepKind kind;
    bool optional;
    const FormTerminal *terminal;
    int target;  /* a name's id, or a field */
    int value;   /* for the field */
    Str numeral; /* a spelling among those of STEP_WORD that the glossary does not hold */
    WordSet words;
} FormStep;

typedef struct {
    int step; /* its first */
    WordSet starts;
} CompiledForm;

typedef struct {
    Range forms;
    WordSet starts;
    bool ready; /* `starts` is */
} FormName;

struct Grammar {
    Dict spellings; /* of names */
    VECTOR(FormName) names;
    VECTOR(CompiledForm) forms;
    VECTOR(FormStep) steps;
    int roots[VALUE_TYPE_COUNT][2]; /* names, by type and by whether searching */
};

static bool set_has(const WordSet *set, const PhraseWord *word) {
    return (set->classes & word->classes) != 0 ||
           (word->id != NONE && (set->ids[word->id / 64] >> word->id % 64 & 1) != 0);
}

static void set_join(WordSet *set, const WordSet *other) {
    set->classes |= other->classes;
    for (size_t i = 0; i < COUNT_OF(set->ids); i++)
        set->ids[i] |= other->ids[i];
}

static FormStep compile_words(Glossary *glossary, Str spellings) {
    FormStep step = {.kind = STEP_WORD};
    for (Str spelling; str_next_piece(&spellings, '|', &spelling);) {
        if (ascii_is_digit(spelling.data[0])) {
            step.numeral = spelling;
            step.words.classes = WORD_MASK(WORD_NUMERAL);
            continue;
        }
        const int id = glossary_add(glossary, spelling);
        assert(glossary->meanings.count <= WORD_ID_LIMIT);
        step.words.ids[id / 64] |= UINT64_C(1) << id % 64;
    }
    return step;
}

#define WHEN_SPELLING(name, spelling) spelling,

static FormStep compile_fill(const Glossary *glossary, Str field, Str value) {
    static const char *const FIELDS[] = {WHEN_FIELDS(WHEN_SPELLING)};
    FormStep step = {.kind = STEP_FILL, .target = NONE};
    for (int i = 0; i < WHEN_FIELD_COUNT; i++)
        if (str_is(field, FIELDS[i]))
            step.target = i;
    assert(step.target != NONE);
    int64_t number = 0;
    if (!str_to_integer(value, &number)) {
        const int id = dict_find(&glossary->spellings, value);
        assert(id != NONE);
        const WordMeaning *meaning = &glossary->meanings.items[id];
        number = (int)meaning->values[__builtin_ctz(meaning->classes)];
    }
    step.value = (int)number;
    return step;
}

static int find_name(const Grammar *grammar, Str spelling) {
    const int name = dict_find(&grammar->spellings, spelling);
    assert(name != NONE);
    return name;
}

static FormStep compile_step(const Grammar *grammar, Glossary *glossary, Str element) {
    const size_t equals = str_find(element, '=');
    if (str_is(element, "~"))
        return (FormStep){.kind = STEP_ATTACHED};
    if (element.data[0] == '<')
        return (FormStep){.kind = STEP_FORM,
                          .target = find_name(grammar, str_slice(element, 1, element.size - 1))};
    if (equals < element.size)
        return compile_fill(glossary, str_slice(element, 0, equals), str_after(element, equals + 1));
    if (ascii_lower(element.data[0]) == element.data[0])
        return compile_words(glossary, element);
    const FormTerminal *terminal = terminal_find(element);
    assert(terminal != NULL);
    return (FormStep){
        .kind = STEP_TERMINAL, .terminal = terminal, .words.classes = terminal_starts(terminal)};
}

static void compile_form(Grammar *grammar, Glossary *glossary, Str elements) {
    VECTOR_PUSH(grammar->forms, (CompiledForm){.step = (int)grammar->steps.count});
    for (Str element; str_next_word(&elements, &element);) {
        const bool optional = str_ends_with(element, "?");
        FormStep step = compile_step(grammar, glossary, str_slice(element, 0, element.size - optional));
        step.optional = optional;
        VECTOR_PUSH(grammar->steps, step);
    }
    VECTOR_PUSH(grammar->steps, (FormStep){.kind = STEP_END});
}

/* Works out which words can start each form of a name, so that the others are never tried. */
static const WordSet *find_starts(Grammar *grammar, int id) {
    FormName *name = &grammar->names.items[id];
    for (int i = name->forms.start; i < name->forms.end && !name->ready; i++) {
        CompiledForm *form = &grammar->forms.items[i];
        for (const FormStep *step = &grammar->steps.items[form->step];; step++) {
            assert(step->kind != STEP_END);
            set_join(&form->starts,
                     step->kind == STEP_FORM ? find_starts(grammar, step->target) : &step->words);
            if (!step->optional && step->kind != STEP_FILL && step->kind != STEP_ATTACHED)
                break;
        }
        set_join(&name->starts, &form->starts);
    }
    name->ready = true;
    return &name->starts;
}

Grammar *grammar_create(Glossary *glossary) {
    Grammar *grammar = NEW(Grammar);
    glossary_prepare(glossary);
    for (int i = 0; i < (int)PHRASE_FORM_COUNT; i++) {
        const size_t id = (size_t)dict_add(&grammar->spellings, str_from(PHRASE_FORMS[i].name));
        if (id == grammar->names.count)
            VECTOR_PUSH(grammar->names, (FormName){.forms = {i, i}});
        assert(id + 1 == grammar->names.count && id < NAME_LIMIT);
        VECTOR_LAST(grammar->names).forms.end++;
    }
    for (size_t i = 0; i < PHRASE_FORM_COUNT; i++)
        compile_form(grammar, glossary, str_from(PHRASE_FORMS[i].elements));
    for (int i = 0; i < (int)grammar->names.count; i++)
        find_starts(grammar, i);
    for (int type = VALUE_DATE; type < VALUE_TYPE_COUNT; type++) {
        char *slot = str_format("%s_slot", value_type_name((ValueType)type));
        grammar->roots[type][false] = find_name(grammar, str_from(slot));
        grammar->roots[type][true] = find_name(grammar, str_from(value_type_name((ValueType)type)));
        free(slot);
    }
    return grammar;
}

void grammar_destroy(Grammar *grammar) {
    if (grammar == NULL)
        return;
    dict_free(&grammar->spellings);
    VECTOR_FREE(grammar->names);
    VECTOR_FREE(grammar->forms);
    VECTOR_FREE(grammar->steps);
    free(grammar);
}

/* Where to go on once a form has ended. */
typedef struct FormReturn {
    const FormStep *step;
    struct FormReturn *outer;
    bool reached;
} FormReturn;

typedef struct {
    const Grammar *grammar;
    const PhraseWord *start, *end;
    uint64_t hopeless[PHRASE_WORD_LIMIT]; /* by word: a bit for each name that has no form there */
    int conflicts;                        /* times that a field was given a second value */
    When when;
    GrammarListener hear;
    void *listener;
} FormSearch;

static void follow(FormSearch *search, const FormStep *step, FormReturn *outer, const PhraseWord *at);

static void follow_filled(FormSearch *search, WhenField field, int value, FormReturn next,
                          const PhraseWord *at) {
    When *when = &search->when;
    const uint64_t said = when->said;
    const int before = when->fields[field];
    if (when_has(when, field) && before != value) {
        search->conflicts++;
        return;
    }
    when_set(when, field, value);
    follow(search, next.step, next.outer, at);
    when->said = said;
    when->fields[field] = before;
}

static void follow_terminal(FormSearch *search, const FormTerminal *terminal, FormReturn next,
                            const PhraseWord *at) {
    for (const PhraseWord *end = search->end; end > at;) {
        PhraseCursor cursor = {.at = at, .end = end};
        int value = 0;
        if (terminal_take(terminal, &cursor, &value))
            follow_filled(search, terminal->field, value, next, cursor.at);
        end = terminal->divisible && cursor.at > at ? cursor.at - 1 : at;
    }
}

static void follow_name(FormSearch *search, int id, FormReturn *next, const PhraseWord *at) {
    const Grammar *grammar = search->grammar;
    const FormName *name = &grammar->names.items[id];
    if (at == search->end || !set_has(&name->starts, at) ||
        (search->hopeless[at - search->start] >> id & 1) != 0)
        return;
    const int conflicts = search->conflicts;
    for (int i = name->forms.start; i < name->forms.end; i++)
        if (set_has(&grammar->forms.items[i].starts, at))
            follow(search, &grammar->steps.items[grammar->forms.items[i].step], next, at);
    if (next != NULL && !next->reached && conflicts == search->conflicts)
        search->hopeless[at - search->start] |= UINT64_C(1) << id;
}

static void follow(FormSearch *search, const FormStep *step, FormReturn *outer, const PhraseWord *at) {
    FormReturn next = {step + 1, outer, false};
    const bool fits = at < search->end && set_has(&step->words, at);
    switch (step->kind) {
    case STEP_END:
        if (outer == NULL) {
            search->hear(search->listener, &search->when, at);
            break;
        }
        outer->reached = true;
        follow(search, outer->step, outer->outer, at);
        break;
    case STEP_WORD:
        if (fits && (!word_is(at, WORD_NUMERAL) || str_equal(at->key, step->numeral)))
            follow(search, next.step, outer, at + 1);
        break;
    case STEP_FORM:
        follow_name(search, step->target, &next, at);
        break;
    case STEP_TERMINAL:
        if (fits)
            follow_terminal(search, step->terminal, next, at);
        break;
    case STEP_FILL:
        follow_filled(search, (WhenField)step->target, step->value, next, at);
        break;
    case STEP_ATTACHED:
        if (at < search->end && at->attached)
            follow(search, next.step, outer, at);
        break;
    }
    if (step->optional)
        follow(search, next.step, outer, at);
}

void grammar_match(const Grammar *grammar, ValueType type, bool searching, PhraseCursor cursor,
                   GrammarListener hear, void *listener) {
    const int root = grammar->roots[type][searching];
    if (cursor.at == cursor.end || !set_has(&grammar->names.items[root].starts, cursor.at))
        return;
    const PhraseWord *end = cursor.at + MIN(cursor.end - cursor.at, PHRASE_WORD_LIMIT);
    FormSearch search = {grammar, cursor.at, end, .hear = hear, .listener = listener};
    follow_name(&search, root, NULL, cursor.at);
}
