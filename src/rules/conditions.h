/* The grammar of a flag's line.
 *
 *     line      = condition {"and" condition}
 *     condition = ["no"] event [N "times" | "in" ("first" | "last") distance | relation ["within" distance]]
 *     relation  = ("then" | "without" ("earlier" | "later")) event
 *     event     = CUE | intent.LABEL | slot.LABEL | "interruption" | "silence" "over" N "seconds"
 *     distance  = N ("turns" | "seconds") */
#ifndef RETAG_RULES_CONDITIONS_H
#define RETAG_RULES_CONDITIONS_H

#include "rules/rules.h"

typedef enum { EVENT_CUE, EVENT_INTENT, EVENT_SLOT, EVENT_INTERRUPTION, EVENT_SILENCE } TurnEventKind;

typedef struct {
    TurnEventKind kind;
    int cue;        /* in RuleSet.cues */
    Str label;      /* of an intent or a slot; points into the line */
    double seconds; /* of a silence */
} TurnEvent;

typedef enum {
    CONDITION_TIMES, /* also the plain event, once */
    CONDITION_FIRST,
    CONDITION_LAST,
    CONDITION_THEN,
    CONDITION_WITHOUT_EARLIER,
    CONDITION_WITHOUT_LATER,
} ConditionKind;

typedef struct {
    double most; /* infinite if the line sets no limit */
    bool in_seconds;
} TurnDistance;

struct Condition {
    ConditionKind kind;
    bool negated;
    TurnEvent events[2];
    int event_count;
    int times;
    TurnDistance distance;
};

typedef VECTOR(Condition) ConditionVector;

/* Appends the conditions of a flag's body. On failure, *fault is the place in it. */
bool conditions_parse(ConditionVector *conditions, Str body, const Dict *cues, const char **fault,
                      Error *error);

/* Whether a flag would read this word as something other than a cue. */
bool conditions_reserve(Str word);

/* The cue of that name. Failing that, the message suggests one. */
bool conditions_find_cue(const Dict *cues, Str name, int *cue, Error *error);

#endif
