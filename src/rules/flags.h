/* Which flags a labelled call raises. docs/call-rules.md gives the meanings. */
#ifndef RETAG_RULES_FLAGS_H
#define RETAG_RULES_FLAGS_H

#include "rules/rules.h"

typedef struct {
    Str party;         /* from ruleset_party; empty if unknown */
    double start, end; /* seconds from any origin, or NaN */
    const int *fired;  /* rules */
    int fired_count;
    Labels labels; /* of a span, only the label is read */
} FlagTurn;

typedef struct {
    int flag;         /* in RuleSet.flags */
    const int *turns; /* the evidence: ascending, counted from 0 */
    int turn_count;
} RaisedFlag;

/* Both lists ascend by flag, which is the order of the flags' first lines. */
typedef struct {
    RaisedFlag *raised;
    int *undecided; /* for want of times */
    int raised_count, undecided_count;
} CallFlags;

/* Takes time linear in the turns. The result, and a few bytes a turn of working memory, are in `arena`. */
CallFlags flags_evaluate(const RuleSet *rules, const FlagTurn *turns, int count, Arena *arena);

/* Whether any flag reads the turns' intents (MENTION_INTENT) or their slots (MENTION_SLOT). */
bool flags_need(const RuleSet *rules, MentionKind kind);

/* Given the labels that can occur, both fail on one that cannot, with its place and a suggestion. The second
 * checks every event of every flag, but no filler: one that never occurs does no harm. */
bool mention_check(const Mention *mention, const RuleSet *rules, const Dict *intents, const Dict *slots,
                   Error *error);
bool flags_check_labels(const RuleSet *rules, const Dict *intents, const Dict *slots, Error *error);

#endif
