/* Judges a figure by its form, the words around it and the question before it. docs/redaction.md gives the
 * rules. */
#ifndef RETAG_MASK_VERDICT_H
#define RETAG_MASK_VERDICT_H

#include "mask/figures.h"
#include "mask/question.h"

enum {
    LONG_DIGITS = 6,     /* are a secret anywhere */
    DICTATED_GROUPS = 4, /* likewise, however short */
    CUED_DIGITS = 3,     /* are one after a word such as "pin" */
};

/* The text that a figure is in. */
typedef struct {
    const Signs *signs;
    Question question;
    bool is_speech; /* rather than a column's value, whose short numbers and letters mean something else */
    bool in_call;
    int unknown_words; /* outside its figures */
    int other_words;   /* likewise, that are more than "um, it's" */
} FigureScene;

/* `previous` is the figure before it in the same text, or NULL. */
FigureVerdict figure_judge(const FigureScene *scene, const Figure *figure, Str symbols,
                           const Figure *previous);

#endif
