/* The `value` of a slot: the canonical form that a list gives its text, or else what it spells. */
#ifndef RETAG_RULES_VALUES_H
#define RETAG_RULES_VALUES_H

#include "rules/rules.h"
#include "values/phrases.h"

Values *values_create(void);
void values_destroy(Values *values);
void values_add_entry(Values *values, int list, Str entry, Str value);

/* Notes that a slot rule calls the list inside a group with that label. All entries come first. */
void values_add_use(Values *values, int list, Str label);

/* What a `type` line says. */
typedef struct {
    Str label; /* borrowed */
    int line;
    ValueType type;
    ValueTense tense;
} SlotType;

void values_add_type(Values *values, SlotType type);
const SlotType *values_types(const Values *values, size_t *count);

/* That of the longest label that stands for this one, or NULL. */
const SlotType *values_type_of(const Values *values, Str label);

/* Whether any value can depend on when it was said, or on which of day and month comes first. */
bool values_need_calendar(const Values *values);

/* Remembers recent answers, since most slots repeat. All zeros is empty; it serves one `Values`. */
typedef struct {
    Dict asked;                  /* by label and text */
    VECTOR(PhraseValue) answers; /* by those */
    Arena arena;
    Buffer key;
    Text text;
    Phrases phrases;
} ValueFinder;

typedef struct {
    Str label, words;     /* a slot's; the words need not be normalised */
    ValueContext context; /* its tense is not read: the label's type has one */
} ValueQuestion;

/* The slot's value, which holds no line end and lasts until the next call. With a type, a list's canonical
 * form is read in place of the words, so that the value is always of the type. */
PhraseValue value_finder_answer(ValueFinder *finder, const Values *values, const ValueQuestion *question);
void value_finder_free(ValueFinder *finder);

#endif
