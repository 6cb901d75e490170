/* Finds the numbers, dates and spelt-out letters of a text, without judging them. */
#ifndef RETAG_MASK_FIGURES_H
#define RETAG_MASK_FIGURES_H

#include "mask/signs.h"

typedef enum { FIGURE_RUN, FIGURE_DATE, FIGURE_CLOCK } FigureKind;

typedef enum {
    VERDICT_OPEN,      /* its neighbours decide */
    VERDICT_EXPLAINED, /* it is an amount, a year or the like */
    VERDICT_SECRET,
} FigureVerdict;

/* Groups of digits and letters with little between them. */
typedef struct {
    FigureKind kind;
    Range tokens;
    Range loose;   /* with the scraps on either side, as in "kyf 176" */
    Range symbols; /* in Figures.symbols: its digits and letters, however they were said */
    int groups, digits, letters;
    int scraps;           /* the letters of those, and of any inside it that it does not count as letters */
    int longest;          /* of its written groups */
    int month, day, year; /* of a date; each may be 0, and the first two swapped */
    bool scaled;          /* it has a word such as "thousand" */
    bool scattered;       /* it has a numeral and a space, as no amount does */
    bool has_unit;        /* as 10gb and "9 p.m." do */

    FigureVerdict verdict;
    Range points;    /* in its call */
    bool continues;  /* it may be a further piece of the figure before it, even from another turn */
    bool is_near;    /* only a few words part the two */
    bool is_beside;  /* at most one does, in a turn that has next to nothing else */
    bool is_alone;   /* it is all that its turn says, and nobody asked when or how much */
    bool is_unasked; /* its turn is short, and no question stands */
} Figure;

/* All zeros is empty. */
typedef struct {
    VECTOR(Figure) list;
    Buffer symbols;
} Figures;

/* Appends them in order, in linear time. Letters that spell a cue, as in D.O.B., become its signs instead. */
void figures_find(Figures *figures, Signs *signs);
void figures_free(Figures *figures);

static inline Str figure_symbols(const Figures *figures, const Figure *figure) {
    return str_slice(buffer_str(&figures->symbols), (size_t)figure->symbols.start,
                     (size_t)figure->symbols.end);
}

static inline bool digits_are_year(Str digits) {
    return digits.size == 4 && (str_starts_with(digits, "19") || str_starts_with(digits, "20"));
}

#endif
