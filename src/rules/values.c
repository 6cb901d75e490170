#include "rules/values.h"

typedef struct {
    int list;
    int next;            /* the entry before it with the same folded text, or NONE */
    Str spelling, value; /* `spelling` is the normal form */
    bool implied;        /* it is a value, which stands for itself */
} ValueEntry;

struct Values {
    Dict texts;     /* folded */
    IntVector last; /* by text: its last entry */
    VECTOR(ValueEntry) entries;
    VECTOR(Dict) labels; /* by list: those of the groups that call it */
    Dict typed;
    VECTOR(SlotType) types; /* by those labels */
    bool needs_calendar;
    Text text;
    Arena arena;
};

Values *values_create(void) {
    return NEW(Values);
}

void values_destroy(Values *values) {
    for (size_t i = 0; i < values->labels.count; i++)
        dict_free(&values->labels.items[i]);
    dict_free(&values->texts);
    dict_free(&values->typed);
    VECTOR_FREE(values->types);
    VECTOR_FREE(values->last);
    VECTOR_FREE(values->entries);
    VECTOR_FREE(values->labels);
    text_free(&values->text);
    arena_free(&values->arena);
    free(values);
}

static void add(Values *values, Str words, ValueEntry entry) {
    text_set(&values->text, words);
    const size_t id = (size_t)dict_add(&values->texts, buffer_str(&values->text.folded));
    if (id == values->last.count)
        VECTOR_PUSH(values->last, NONE);
    entry.next = values->last.items[id];
    if (entry.implied && entry.next != NONE && values->entries.items[entry.next].list == entry.list &&
        str_equal(values->entries.items[entry.next].value, entry.value))
        return;
    entry.spelling = arena_str(&values->arena, buffer_str(&values->text.normal));
    values->last.items[id] = (int)values->entries.count;
    VECTOR_PUSH(values->entries, entry);
}

void values_add_entry(Values *values, int list, Str entry, Str value) {
    while (values->labels.count <= (size_t)list)
        VECTOR_PUSH(values->labels, (Dict){0});
    value = arena_str(&values->arena, value);
    add(values, entry, (ValueEntry){.list = list, .value = value});
    add(values, value, (ValueEntry){.list = list, .value = value, .implied = true});
}

void values_add_use(Values *values, int list, Str label) {
    if ((size_t)list < values->labels.count)
        dict_add(&values->labels.items[list], label);
}

void values_add_type(Values *values, SlotType type) {
    dict_add(&values->typed, type.label);
    VECTOR_PUSH(values->types, type);
    values->needs_calendar |= value_type_is_temporal(type.type);
}

const SlotType *values_types(const Values *values, size_t *count) {
    *count = values->types.count;
    return values->types.items;
}

const SlotType *values_type_of(const Values *values, Str label) {
    for (Str rest = label, part; values->types.count > 0 && str_next_piece(&rest, '.', &part);) {
        const int id = dict_find(&values->typed, str_after(label, (size_t)(part.data - label.data)));
        if (id != NONE)
            return &values->types.items[id];
    }
    return NULL;
}

bool values_need_calendar(const Values *values) {
    return values->needs_calendar;
}

typedef enum { FIT_NONE, FIT_ANY_SLOT, FIT_SHORT_LABEL, FIT_LABEL } ValueFit;

/* A list that is called only for other slots has nothing to say about this one. */
static ValueFit fit_of(const Dict *callers, Str label) {
    ValueFit fit = dict_count(callers) == 0 ? FIT_ANY_SLOT : FIT_NONE;
    for (int i = 0; i < dict_count(callers); i++) {
        if (label_stands_for(dict_key(callers, i), label))
            return FIT_LABEL;
        if (str_equal(label_short_form(dict_key(callers, i)), label_short_form(label)))
            fit = FIT_SHORT_LABEL;
    }
    return fit;
}

static const ValueEntry *find_entry(const Values *values, Str label, const Text *text) {
    const int id = dict_find(&values->texts, buffer_str(&text->folded));
    const ValueEntry *best = NULL;
    int best_rank = 0;
    for (int i = id != NONE ? values->last.items[id] : NONE; i != NONE; i = values->entries.items[i].next) {
        const ValueEntry *entry = &values->entries.items[i];
        const ValueFit fit = fit_of(&values->labels.items[entry->list], label);
        const int rank =
            4 * (int)fit + 2 * !entry->implied + str_equal(entry->spelling, buffer_str(&text->normal));
        if (fit != FIT_NONE && rank >= best_rank) {
            best = entry;
            best_rank = rank;
        }
    }
    return best;
}

static PhraseValue work_out(ValueFinder *finder, const Values *values, const ValueQuestion *question) {
    text_set(&finder->text, question->words);
    phrases_set(&finder->phrases, &finder->text);
    const ValueEntry *entry = find_entry(values, question->label, &finder->text);
    const SlotType *typed = values_type_of(values, question->label);
    if (typed == NULL)
        return entry != NULL ? (PhraseValue){entry->value, "", false}
                             : phrases_value(&finder->phrases, VALUE_UNTYPED, &question->context);
    if (entry != NULL)
        text_set(&finder->text, entry->value);
    ValueContext context = question->context;
    context.tense = typed->tense;
    return phrases_value(&finder->phrases, typed->type, &context);
}

/* All that an answer depends on, but for the reference time. */
static Str key_of(Buffer *key, const Values *values, const ValueQuestion *question) {
    if (values->entries.count == 0 && values_type_of(values, question->label) == NULL)
        return question->words;
    key->count = 0;
    buffer_push(key, question->context.day_first ? '\xFE' : '\xFF'); /* no text holds these bytes */
    buffer_append(key, question->label);
    buffer_push(key, '\n');
    buffer_append(key, question->words);
    return buffer_str(key);
}

PhraseValue value_finder_answer(ValueFinder *finder, const Values *values, const ValueQuestion *question) {
    enum { REMEMBERED = 8192, REMEMBERED_BYTES = 64 };
    if (question->words.size > REMEMBERED_BYTES)
        return work_out(finder, values, question);
    if (finder->answers.count == REMEMBERED) {
        dict_clear(&finder->asked);
        arena_reset(&finder->arena);
        finder->answers.count = 0;
    }
    const size_t id = (size_t)dict_add(&finder->asked, key_of(&finder->key, values, question));
    if (id < finder->answers.count)
        return finder->answers.items[id].relative ? work_out(finder, values, question)
                                                  : finder->answers.items[id];
    PhraseValue answer = work_out(finder, values, question);
    answer.text = arena_str(&finder->arena, answer.text);
    VECTOR_PUSH(finder->answers, answer);
    return answer;
}

void value_finder_free(ValueFinder *finder) {
    dict_free(&finder->asked);
    VECTOR_FREE(finder->answers);
    arena_free(&finder->arena);
    VECTOR_FREE(finder->key);
    phrases_free(&finder->phrases);
    text_free(&finder->text);
}
