/* Tells a search whose work is linear in its text from one whose work grows faster.
 *
 * A start position that takes up to STEPS_CHEAP is free. The others draw on a reserve that grows in step with
 * the text. So that runaway backtracking need not spend all of a long text's reserve, each stretch of paid
 * steps must also cover as much text as a linear search would. */
#ifndef RETAG_RULES_METER_H
#define RETAG_RULES_METER_H

#include "base/str.h"

enum { STEPS_CHEAP = 1000 };

typedef struct {
    int64_t rate, reserve;  /* steps a byte, and steps left */
    size_t start, position; /* of the attempt to match, and of its last step */
    int64_t steps;          /* of that attempt */
    int64_t stretch;        /* steps paid in this stretch */
    size_t low, high;       /* the positions that it has covered */
} Meter;

/* `weight` is about the most steps that one pass of the pattern takes at a character. */
Meter meter_create(int weight, size_t text_size);

/* Before each search. All the searches of one pattern in one text share a meter. */
void meter_begin(Meter *meter, size_t start);

/* Counts a step of the attempt from `start`. False if the search should give up. */
bool meter_step(Meter *meter, size_t start, size_t position);

#endif
