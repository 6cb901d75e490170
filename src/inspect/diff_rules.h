/* How the rules of two results differ, and which difference explains a changed row or call. A rule is known
 * by its text and by the lists and definitions that it calls, never by its line number. */
#ifndef RETAG_INSPECT_DIFF_RULES_H
#define RETAG_INSPECT_DIFF_RULES_H

#include "inspect/diff_book.h"
#include "inspect/diff_findings.h"

typedef enum { RULE_ADDED, RULE_REMOVED, RULE_EDITED, RULE_REORDERED, RULE_CHANGE_KINDS } RuleChangeKind;

extern const char *const RULE_CHANGE_NAMES[RULE_CHANGE_KINDS];

typedef struct {
    RuleChangeKind kind;
    Str name;
    Str sources[SIDES]; /* empty on a side that lacks it */
    Str through;        /* the list or definition that changed, if the rule's own text did not */
} RuleChange;

/* Borrows from the headers. All zeros is empty. */
typedef struct {
    RuleBook books[SIDES];
    VECTOR(RuleChange) changes;
    Arena arena;
} RuleDiff;

void rule_diff_make(RuleDiff *diff, const ResultHeader *old, const ResultHeader *new);
void rule_diff_free(RuleDiff *diff);

/* The change that bears on where a rule matches. */
static inline int rule_diff_change_behind(const RuleDiff *diff, const RuleEntry *entry) {
    return entry->change != NONE && diff->changes.items[entry->change].kind != RULE_REORDERED ? entry->change
                                                                                              : entry->relies;
}

/* What happened to a row: its intent changed or else its spans, from and to these labels. */
typedef struct {
    bool of_intent;
    Str labels[SIDES];
} RowChange;

typedef struct {
    int change;  /* in RuleDiff.changes, or NONE if no changed rule touched the row */
    bool direct; /* it is a rule of the right kind, and names the label or matches on one side only */
} Suspect;

Suspect rule_diff_suspect(const RuleDiff *diff, const RowPair *pair, const RowChange *change);

/* For a pair of calls: a line of the flag, or a cue that it reads; a `filler` that has either reason. */
Suspect rule_diff_suspect_flag(const RuleDiff *diff, const RowPair *calls, Str flag);
Suspect rule_diff_suspect_reason(const RuleDiff *diff, const Str reasons[SIDES]);

/* Whether the flag reads, on either side, that intent; with an empty one, whether it reads any. */
bool rule_diff_flag_reads_intent(const RuleDiff *diff, Str flag, Str intent);
bool rule_diff_flag_reads_slots(const RuleDiff *diff, Str flag);

/* When several things changed at once, the most specific evidence wins. `by_labels`: the model has a say in
 * what changed. `by_call`: so have other turns, and they may have changed. */
Blame blame_choose(const ResultHeader *const headers[SIDES], Suspect suspect, bool by_labels, bool by_call);

#endif
