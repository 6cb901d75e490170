/* What changed between two results, and why. A row has changed if its intent or its spans have. */
#ifndef RETAG_INSPECT_DIFF_H
#define RETAG_INSPECT_DIFF_H

#include "base/json_writer.h"
#include "inspect/diff_rules.h"

enum { DIFF_EXAMPLES = 2 };

typedef enum { CAUSE_TEXT, CAUSE_RULE, CAUSE_MODEL, CAUSE_OPTIONS, CAUSE_OTHER, CAUSE_COUNT } Cause;

typedef enum { SLOT_ADDED, SLOT_REMOVED, SLOT_MOVED, SLOT_RELABELLED, SLOT_CHANGE_KINDS } SlotChange;

typedef struct {
    Str id, text;
    Str values[SIDES]; /* for a slot change the spans' text, and for a changed text that */
} DiffExample;

/* One kind of change, and how often it was seen. */
typedef struct {
    int kind;         /* a Cause or a SlotChange; 0 for intents */
    int items[SIDES]; /* the old and new label, or NONE; for CAUSE_RULE the RuleChange, first */
    int64_t count;
    DiffExample examples[DIFF_EXAMPLES]; /* the first ones */
} Finding;

typedef struct {
    Dict keys;
    VECTOR(Finding) list; /* the commonest first, once the diff is made */
} Findings;

/* Borrows from the results. All zeros is empty. */
typedef struct {
    const ResultHeader *headers[SIDES];
    int64_t rows[SIDES];
    int64_t paired, changed, intent_changed, slots_changed;
    RuleDiff rules;
    Findings causes, moves, slots;
    Arena arena;
} Diff;

bool diff_make(Diff *diff, Result *const results[SIDES], Error *error);
void diff_free(Diff *diff);

double diff_changed_percent(const Diff *diff); /* of the paired rows */
double diff_removed_percent(const Diff *diff); /* of the old rows */

void diff_write_text(Buffer *out, const Diff *diff);
void diff_write_json(JsonWriter *json, const Diff *diff); /* as members of the open object */

#endif
