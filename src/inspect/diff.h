/* What changed between two results, and why. A row has changed if its intent or its spans have. */
#ifndef RETAG_INSPECT_DIFF_H
#define RETAG_INSPECT_DIFF_H

#include "base/json_writer.h"
#include "inspect/diff_calls.h"

typedef enum { SLOT_ADDED, SLOT_REMOVED, SLOT_MOVED, SLOT_RELABELLED, SLOT_CHANGE_KINDS } SlotChange;

/* Borrows from the results. All zeros is empty. */
typedef struct {
    const ResultHeader *headers[SIDES];
    PairCounts rows;
    int64_t intent_changed, slots_changed;
    RuleDiff rules;
    Findings causes, moves, slots;
    CallDiff calls;
} Diff;

bool diff_make(Diff *diff, Result *const results[SIDES], Error *error);
void diff_free(Diff *diff);

void diff_write_text(Buffer *out, const Diff *diff);
void diff_write_json(JsonWriter *json, const Diff *diff); /* as members of the open object */

#endif
