/* What each rule says about a labelled example, and whether that is so. */
#ifndef RETAG_WORKBENCH_CLAIMS_H
#define RETAG_WORKBENCH_CLAIMS_H

#include "batch/labels.h"
#include "rules/calls.h"

/* An intent rule makes one claim where it fires, and a slot rule one for each group of each match. A shape
 * makes one for each gold span of its label: that the span fits. */
typedef struct {
    int rule;
    Str label;
    bool denies;  /* it is against the label, or vetoes it */
    Range tokens; /* an intent's are -1 to 0 */
    bool judged;  /* the example has labels of this kind */
    bool right;
    int gold_span; /* the one with the same ends, or NONE */
} Claim;

typedef struct {
    const RuleSet *rules;
    Matcher *matcher;
    CallWalk *walk;
    Text text, span;
    const Matches *matches; /* of the last example */
    Labels gold;            /* likewise */
    bool slots_known;
    Arena arena;
    VECTOR(Claim) claims; /* likewise, by first token */
} Judge;

void judge_init(Judge *judge, const RuleSet *rules);
void judge_free(Judge *judge); /* all zeros is fine too */

/* A call's turns must all come, in order. */
void judge_run(Judge *judge, const Batch *examples, int row);

/* Whether it is an intent rule's claim for its label, or a slot rule's that finds a gold span. */
bool claim_covers(const Claim *claim, const RuleSet *rules);

/* What it gives, as "pay_bill [hard]". */
Str rule_describe(const Rule *rule, const RuleSet *rules, Arena *arena);

#endif
