/* What [hard], [veto] and shape demand of one text. Where they conflict, a veto goes first, then a hard
 * rule, then a shape; among equals, the earlier rule. Places are code points of the original text. */
#ifndef RETAG_RULES_CONSTRAINTS_H
#define RETAG_RULES_CONSTRAINTS_H

#include "rules/rules.h"

/* A span that a rule requires or forbids. */
typedef struct {
    int rule;
    Str label;
    Range origin, tokens;
} Demand;

typedef struct Enforcer Enforcer;
typedef struct Note Note;

typedef struct {
    Enforcer *enforcer;
    int hard_intent; /* the rule that decides it, or NONE */
    Demand *hard;    /* in text order, not overlapping. A decoder may spell out a short label */
    int hard_count;
    bool has_shapes;

    const int *intent_vetoes;
    const Demand *vetoes;   /* by rule and label, then in text order */
    const int *veto_groups; /* where each such run starts, and one more */
    int intent_veto_count, veto_group_count;
    int length;        /* up to the last token's end */
    Str text;          /* kept only for shapes */
    const int *starts; /* by code point, its byte; NULL for ASCII */
    Note *notes;
    Arena *arena;
} Constraints;

/* The working memory for one rule set, which must outlive it. */
Enforcer *enforcer_create(const RuleSet *rules);
void enforcer_destroy(Enforcer *enforcer);

/* NULL if nothing binds this text, which has a token. The result lives in `arena`. */
Constraints *constraints_find(Enforcer *enforcer, Str original, const Text *text, const Matches *matches,
                              Arena *arena);

/* Each gives a rule that forbids it, or NONE. Vetoing a also forbids the joined intent a#b. An empty slot
 * label asks for a veto on any label. */
int constraints_intent_veto(const Constraints *constraints, Str intent);
int constraints_span_veto(const Constraints *constraints, Str label, Range origin);
int constraints_broken_shape(Constraints *constraints, Str label, Range origin);
bool constraints_shape_label(const Constraints *constraints, Str label); /* whether any shape applies */

/* Whether a decoder may give this span: nothing forbids it, and no hard span overlaps it. */
bool constraints_allow_span(Constraints *constraints, Str label, Range origin);

Str constraints_hard_intent(const Constraints *constraints); /* empty if no rule decides it */

/* Puts the hard spans among a decoder's, and drops those that break a constraint after all, as one
 * that was joined from two windows may. */
void constraints_complete_spans(Constraints *constraints, Labels *labels);

/* The labels that the rules give with no model, within the constraints. */
Labels constraints_rule_labels(Constraints *constraints, const Text *text, const Matches *matches);

/* Appends the rules that turned the labels `free` into `bound`, and the shapes that ran out of their
 * budget. Either may have repeats. */
void constraints_account(Constraints *constraints, const Labels *free, const Labels *bound,
                         IntVector *changed, IntVector *gave_up);

#endif
