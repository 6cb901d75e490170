/* A row's intent and spans. Gold labels and predicted ones are two sets of the same columns: `set` is
 * SET_GOLD or SET_PREDICTED. */
#ifndef RETAG_BATCH_LABELS_H
#define RETAG_BATCH_LABELS_H

#include "base/span.h"
#include "batch/batch.h"

static inline Str batch_intent(const Batch *batch, ColumnSet set, int row) {
    return batch_name(batch, set == SET_GOLD ? COLUMN_GOLD_INTENT : COLUMN_INTENT, row);
}

static inline int batch_span_count(const Batch *batch, ColumnSet set, int row) {
    return batch_list(batch, set == SET_GOLD ? COLUMN_GOLD_LABEL : COLUMN_SLOT_LABEL, row).count;
}

static inline bool batch_knows_slots(const Batch *batch, int row) {
    return batch_integer(batch, COLUMN_SLOTS_KNOWN, row) != 0;
}

static inline bool batch_has_gold(const Batch *batch, int row) {
    return batch_knows_slots(batch, row) || batch_integer(batch, COLUMN_GOLD_INTENT, row) != NONE;
}

Span batch_span(const Batch *batch, ColumnSet set, int row, int index);

/* The spans lie in `arena`, and the names in the legend. */
Labels batch_labels(const Batch *batch, ColumnSet set, int row, Arena *arena);
void batch_set_labels(Batch *batch, ColumnSet set, int row, const Labels *labels);

/* Takes the next slot's value off a row's COLUMN_SLOT_VALUES. Empty if it has none. */
static inline Str slot_values_next(Str *rest) {
    const Str value = str_slice(*rest, 0, str_find(*rest, '\n'));
    *rest = str_after(*rest, MIN(value.size + 1, rest->size));
    return value;
}

/* Sets that column, or COLUMN_SLOT_CURRENCIES, from a line for each slot. */
void batch_set_slot_lines(Batch *batch, Column column, int row, Str lines);

/* Cuts each joined gold intent, a#b, down to its first label. */
void batch_keep_first_intent(Batch *batch);

/* Of the texts and gold labels, so that moving a corpus changes nothing and editing it does. */
uint64_t batch_hash_gold(const Batch *batch, uint64_t hash);

#endif
