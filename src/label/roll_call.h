/* Whether the rows had the speakers and the calls that the rules are about. Without them a rule silently
 * never holds, and a flag such as `no notice` always does. */
#ifndef RETAG_LABEL_ROLL_CALL_H
#define RETAG_LABEL_ROLL_CALL_H

#include "batch/batch.h"
#include "rules/rules.h"

enum { MET_ANY_ROW, MET_ANY_CALL, MET_PARTIES };

typedef struct RollCall {
    const RuleSet *rules;
    VECTOR(int64_t) met; /* 0 until it is; from MET_PARTIES on, by party. Those of several ranks add up */
    int awaited;         /* parties that a rule names, and that have not spoken */
    Dict spellings;      /* some of the speakers so far, as written */
    Text scratch;
} RollCall;

void roll_call_init(RollCall *roll, const RuleSet *rules);
void roll_call_free(RollCall *roll);

void roll_call_take(RollCall *roll, const Batch *batch, Range rows);

/* A speaker may be a person's name, so a `confidential` warning quotes none. */
void roll_call_warn(RollCall *roll, bool confidential);

#endif
