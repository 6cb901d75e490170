#include "batch/calls.h"

#include <inttypes.h>

#include "batch/copy.h"

int64_t call_key(Str name, int64_t scope) {
    return name.size > 0 ? (int64_t)(str_hash(name, (uint64_t)scope) | 1) : 0;
}

enum { TAG_MARK = '#', TAG_LETTERS = 13 }; /* 61 bits */

Str call_name_tagged(Str masked, uint64_t tag, Arena *arena) {
    char letters[TAG_LETTERS];
    for (int i = 0; i < TAG_LETTERS; i++, tag /= 26)
        letters[i] = (char)('a' + tag % 26);
    return arena_printf(arena, "%.*s%c%.*s", STR_ARGS(masked), TAG_MARK, TAG_LETTERS, letters);
}

Str call_name_untagged(Str name) {
    const size_t mark = name.size - TAG_LETTERS - 1;
    const bool tagged =
        name.size > TAG_LETTERS && name.data[mark] == TAG_MARK && str_find(name, MASK_CHARACTER) < mark;
    return tagged ? str_slice(name, 0, mark) : name;
}

typedef struct {
    int call; /* its first row */
    int row;
    double time, order;
} TurnRank;

static int compare_turns(const void *a, const void *b) {
    const TurnRank *first = a;
    const TurnRank *second = b;
    return first->call != second->call     ? COMPARE(first->call, second->call)
           : first->time != second->time   ? COMPARE(first->time, second->time)
           : first->order != second->order ? COMPARE(first->order, second->order)
                                           : COMPARE(first->row, second->row);
}

static void sort_turns(TurnRank *turns, int count) {
    for (int i = 1; i < count; i++)
        if (compare_turns(&turns[i - 1], &turns[i]) > 0) {
            qsort(turns, (size_t)count, sizeof *turns, compare_turns);
            return;
        }
}

static double known_or(double value, double otherwise) {
    return isnan(value) ? otherwise : value;
}

/* What the times of day of one call have in common. */
typedef struct {
    double first, last;
    double first_day, last_day; /* NaN if no turn has one */
    int count, dated, timed;
} ClockSpan;

static ClockSpan survey_clock(const Batch *batch, const TurnRank *turns, int count) {
    ClockSpan span = {NAN, NAN, NAN, NAN, 0, 0, 0};
    for (int i = 0; i < count; i++) {
        const double time = batch_real(batch, COLUMN_TIME, turns[i].row);
        const double day = batch_real(batch, COLUMN_DAY, turns[i].row);
        span.first = fmin(span.first, time);
        span.last = fmax(span.last, time);
        span.first_day = day > 0 ? fmin(span.first_day, day) : span.first_day;
        span.last_day = day > 0 ? fmax(span.last_day, day) : span.last_day;
        span.count += !isnan(day);
        span.dated += day > 0;
        span.timed += !isnan(time);
    }
    return span;
}

/* Puts times of day on their days: each on its own, or else all on the call's, and past midnight on the next.
 * Times that begin just after 0:00:00 more likely count from the call's start, and get no date. */
static void place_on_days(Batch *batch, const TurnRank *turns, int count) {
    enum { FIRST_MINUTES = 600, NOON = DAY_SECONDS / 2 };
    const ClockSpan span = survey_clock(batch, turns, count);
    if (span.count == 0 || span.count < span.timed)
        return;
    const bool own_days = span.dated == span.count && span.first_day < span.last_day;
    const bool passes = call_passes_midnight(span.last, span.first);
    const bool dated = span.dated > 0 && (own_days || passes || span.first >= FIRST_MINUTES);
    for (int i = 0; i < count; i++) {
        const int row = turns[i].row;
        const double time = batch_real(batch, COLUMN_TIME, row);
        const double day = own_days
                               ? batch_real(batch, COLUMN_DAY, row)
                               : (dated ? span.first_day : 0) + (passes && time < NOON ? DAY_SECONDS : 0);
        batch_set_real(batch, COLUMN_TIME, row, day + time);
        batch_set_real(batch, COLUMN_END, row, day + batch_real(batch, COLUMN_END, row));
        if (dated)
            batch_set_real(batch, COLUMN_DATE, row, day + time);
    }
}

/* A turn without a number follows the row before it, and one without a time follows the turn before it. */
static void order_call(const Batch *batch, TurnRank *turns, int count) {
    for (int i = 0; i < count; i++)
        turns[i].order =
            known_or(batch_real(batch, COLUMN_ORDER, turns[i].row), i > 0 ? turns[i - 1].order : -HUGE_VAL);
    sort_turns(turns, count);
    for (int i = 0; i < count; i++)
        turns[i].time =
            known_or(batch_real(batch, COLUMN_TIME, turns[i].row), i > 0 ? turns[i - 1].time : -HUGE_VAL);
    sort_turns(turns, count);
}

/* A spreadsheet counts days from 1899-12-30. Times between its 1970 and 2100 could be seconds too, but not if
 * a whole call passes within one of them; or, if it has only one time, if that is finer than a millisecond.
 */
static void read_as_days(Batch *batch, const TurnRank *turns, int count) {
    enum { DAYS_TO_1970 = 25569, DAYS_TO_2100 = 73051, DAY_MILLISECONDS = 1000 * DAY_SECONDS };
    static const Column TIMES[] = {COLUMN_TIME, COLUMN_END};
    const double last = turns[count - 1].time;
    double first = last;
    for (int i = 0; i < count; i++)
        first = isfinite(turns[i].time) ? MIN(first, turns[i].time) : first;
    const bool is_fine = first < last || fabs(first * 1000 - round(first * 1000)) > 1e-4;
    if (!(first >= DAYS_TO_1970 && last < DAYS_TO_2100 && is_fine && last < first + 1) ||
        !batch_in_call(batch, turns[0].row) || !isnan(batch_real(batch, COLUMN_DAY, turns[count - 1].row)))
        return;
    for (int i = 0; i < count; i++) {
        const int row = turns[i].row;
        for (size_t t = 0; t < COUNT_OF(TIMES); t++)
            batch_set_real(batch, TIMES[t], row,
                           round((batch_real(batch, TIMES[t], row) - DAYS_TO_1970) * DAY_MILLISECONDS) /
                               1000);
        batch_set_real(batch, COLUMN_DATE, row, batch_real(batch, COLUMN_TIME, row));
    }
}

static void gather_turns(Batch *batch, const TurnRank *turns, int count) {
    IntVector rows = {0};
    for (int i = 0; i < count; i++)
        VECTOR_PUSH(rows, turns[i].row);
    batch_gather(batch, &rows);
    VECTOR_FREE(rows);
}

void batch_group_calls(Batch *batch) {
    if (batch->columns[COLUMN_CALL_KEY].rows == 0)
        return;
    TurnRank *turns = NEW_ARRAY(TurnRank, batch->rows);
    Dict keys = {0};
    int *firsts = NEW_ARRAY(int, batch->rows); /* by key */
    for (int row = 0; row < batch->rows; row++) {
        const int64_t key = batch_integer(batch, COLUMN_CALL_KEY, row);
        const int known = dict_count(&keys);
        const int id = key != 0 ? dict_add(&keys, STR_OF(key)) : NONE;
        if (id == known)
            firsts[id] = row;
        turns[row] = (TurnRank){.call = id != NONE ? firsts[id] : row, .row = row};
    }
    sort_turns(turns, batch->rows);
    for (int start = 0, end = 0; start < batch->rows; start = end) {
        while (end < batch->rows && turns[end].call == turns[start].call)
            end++;
        if (batch->columns[COLUMN_DAY].rows > 0)
            place_on_days(batch, turns + start, end - start);
        order_call(batch, turns + start, end - start);
        read_as_days(batch, turns + start, end - start);
        for (int i = start; i < end && batch_in_call(batch, turns[i].row); i++)
            batch_set_integer(batch, COLUMN_TURN, turns[i].row, i - start);
    }
    batch_clear_column(batch, COLUMN_DAY);
    gather_turns(batch, turns, batch->rows);
    dict_free(&keys);
    free(firsts);
    free(turns);
}

void batch_keep_chosen_in_input_order(Batch *batch) {
    TurnRank *turns = NEW_ARRAY(TurnRank, batch->rows);
    int count = 0;
    for (int row = 0; row < batch->rows; row++)
        if (!batch_is_context(batch, row))
            turns[count++] = (TurnRank){.row = row, .order = (double)batch_integer(batch, COLUMN_PLACE, row)};
    sort_turns(turns, count);
    gather_turns(batch, turns, count);
    free(turns);
}

void batch_dissolve_calls(Batch *batch, const Dict *keys) {
    if (dict_count(keys) == 0)
        return;
    Batch kept = {.rows = batch->rows};
    for (int row = 0; row < batch->rows; row++) {
        const int64_t key = batch_integer(batch, COLUMN_CALL_KEY, row);
        if (dict_find(keys, STR_OF(key)) != NONE)
            batch_set_integer(batch, COLUMN_CALL_KEY, row, 0);
        else
            batch_set_text(&kept, COLUMN_CALL, row, batch_text(batch, COLUMN_CALL, row));
    }
    batch_swap_column(batch, &kept, COLUMN_CALL);
    batch_free(&kept);
}

void batch_select_turns(Batch *to, const Batch *from, const bool *marked) {
    to->legend = to->legend != NULL ? to->legend : from->legend;
    BATCH_EACH_CALL(call, from) {
        bool wanted = false;
        for (int row = call.start; row < call.end; row++)
            wanted |= marked[row];
        for (int row = call.start; wanted && row < call.end; row++) {
            if (marked[row]) {
                batch_append_row(to, from, row);
                continue;
            }
            const int added = batch_add_row(to);
            batch_copy_set(to, added, from, row, SET_INPUT);
            batch_set_integer(to, COLUMN_CONTEXT, added, true);
            batch_set_name(to, COLUMN_GOLD_REASON, added, batch_name(from, COLUMN_GOLD_REASON, row));
        }
    }
}

int batch_first_chosen(const Batch *batch, Range call) {
    int first = NONE;
    for (int row = call.start; row < call.end; row++)
        if (!batch_is_context(batch, row) && (first == NONE || batch_integer(batch, COLUMN_PLACE, row) <
                                                                   batch_integer(batch, COLUMN_PLACE, first)))
            first = row;
    return first != NONE ? first : call.start;
}

int batch_count_chosen(const Batch *batch, Range rows) {
    int count = 0;
    for (int row = rows.start; row < rows.end; row++)
        count += !batch_is_context(batch, row);
    return count;
}

void batch_drop_unchosen_calls(Batch *batch) {
    if (batch->columns[COLUMN_CONTEXT].rows == 0)
        return;
    bool *kept = NEW_ARRAY(bool, batch->rows);
    BATCH_EACH_CALL(call, batch)
        memset(kept + call.start, !batch_is_context(batch, batch_first_chosen(batch, call)),
               (size_t)(call.end - call.start));
    batch_keep(batch, kept, NULL);
    free(kept);
}

void batch_take_calls(Batch *batch, Batch *calls) {
    calls->legend = calls->legend != NULL ? calls->legend : batch->legend;
    for (int row = 0; row < batch->columns[COLUMN_CALL_TURNS].rows; row++)
        if (batch_is_summarised(batch, row)) {
            const int call = batch_add_row(calls);
            batch_copy_set(calls, call, batch, row, SET_CALL);
            batch_set_integer(calls, COLUMN_CALL_ROW, call, row);
            batch_set_integer(calls, COLUMN_CALL_LINE, call, batch_integer(batch, COLUMN_LINE, row));
        }
    batch_clear_set(batch, SET_CALL);
}

Str batch_call_name(const Batch *calls, int row, Arena *arena) {
    const Str name = batch_text(calls, COLUMN_CALL_NAME, row);
    return name.size > 0 ? name
                         : arena_printf(arena, "%s:%" PRId64, batch_name(calls, COLUMN_CALL_FILE, row).data,
                                        batch_integer(calls, COLUMN_CALL_LINE, row));
}

NumberList batch_flag_turns(const Batch *calls, int row, int index) {
    const NumberList sizes = batch_list(calls, COLUMN_FLAG_SIZES, row);
    const NumberList turns = batch_list(calls, COLUMN_FLAG_TURNS, row);
    int start = 0;
    if (sizes.items == NULL || turns.items == NULL)
        return (NumberList){0};
    for (int i = 0; i < index; i++)
        start += sizes.items[i];
    return (NumberList){turns.items + start, sizes.items[index]};
}
