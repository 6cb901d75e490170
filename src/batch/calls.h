/* Putting rows into calls, and taking calls out of rows. */
#ifndef RETAG_BATCH_CALLS_H
#define RETAG_BATCH_CALLS_H

#include "batch/batch.h"

enum { CALL_TURN_LIMIT = 10000, CALL_BYTE_LIMIT = 64 << 20 };
enum { DAY_SECONDS = 86400 };

static inline bool call_is_too_long(uint64_t turns, uint64_t bytes) {
    return turns > CALL_TURN_LIMIT || bytes > CALL_BYTE_LIMIT;
}

/* For COLUMN_CALL_KEY. `scope` tells apart the files whose calls are their own. */
int64_t call_key(Str name, int64_t scope);

/* A call's masked id with letters that tell it from others, which change if its place in the input does. */
Str call_name_tagged(Str masked, uint64_t tag, Arena *arena);
Str call_name_untagged(Str name);

/* Whether a call with these two times of day, in that order, runs past midnight. */
static inline bool call_passes_midnight(double early, double late) {
    enum { NEAR = 3 * 3600 };
    return early > DAY_SECONDS - NEAR && late < NEAR;
}

/* Makes each call a run of rows, in the order of its turns, and sets COLUMN_TURN. Calls stay in the order of
 * their first rows. Rows must come in input order; COLUMN_PLACE still gives that afterwards. */
void batch_group_calls(Batch *batch);

/* Drops the context, and so no longer has whole calls. */
void batch_keep_chosen_in_input_order(Batch *batch);

/* Makes each row of the calls with those keys stand alone, before the calls are grouped. */
void batch_dissolve_calls(Batch *batch, const Dict *keys);

int batch_count_chosen(const Batch *batch, Range rows); /* those that are not context */
void batch_drop_unchosen_calls(Batch *batch);           /* those that are all context */

/* Appends every call that has a marked row. Its other rows become context, and lose their gold labels. */
void batch_select_turns(Batch *to, const Batch *from, const bool *marked);

/* The first of a call's rows in input order that is not context; or else its first turn. */
int batch_first_chosen(const Batch *batch, Range call);

/* Sets the columns of SET_CALL that follow from the rows alone: all but the reason and the flags. Calls are
 * summed up in the order of their rows. */
void batch_sum_up_call(Batch *batch, Range call, Arena *scratch);

/* Moves the columns of SET_CALL out of labelled rows, into a table with a row for each call that has them. */
void batch_take_calls(Batch *batch, Batch *calls);

static inline bool batch_is_summarised(const Batch *batch, int row) {
    return batch_integer(batch, COLUMN_CALL_TURNS, row) > 0;
}

/* The call's id; for a row that stands alone without one, its file and line. */
Str batch_call_name(const Batch *calls, int row, Arena *arena);

/* The turns that are evidence for the call's flag at that index. */
NumberList batch_flag_turns(const Batch *calls, int row, int index);

#endif
