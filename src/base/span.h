/* What an utterance is labelled with. */
#ifndef RETAG_BASE_SPAN_H
#define RETAG_BASE_SPAN_H

#include "base/dict.h"

/* A slot. Offsets count code points of the original text, end exclusive. */
typedef struct {
    Str label;
    int start, end;
    bool loose; /* it came from tags and began with I-: a chunk to conlleval, but not a strict one */
} Span;

typedef VECTOR(Span) SpanVector;

/* Borrows everything it points to. Spans are in text order and do not overlap. */
typedef struct {
    Str intent; /* empty when there is none */
    const Span *spans;
    int span_count;
} Labels;

int span_compare(const void *a, const void *b); /* by start, then label; for qsort */

/* city_name for fromloc.city_name. A rule's label stands for itself and for every label that ends
 * in a dot and it. */
Str label_short_form(Str label);
bool label_stands_for(Str rule_label, Str label);
bool label_stands_for_any(Str rule_label, const Dict *labels);

#endif
