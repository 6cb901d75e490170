/* A reason or a flag that follows from a changed row takes that row's blame. Changed rows and calls meet by
 * being sorted on their call, so memory stays bounded. */
#include "inspect/diff_calls.h"

#include "batch/calls.h"

typedef enum { TRACE_ROW, TRACE_REASON, TRACE_FLAG } TraceKind;

/* The load of a SortRecord, whose place is the new call's number, or NONE for a row. */
typedef struct {
    TraceKind kind;
    int items[SIDES]; /* intents, reasons or a flag */
    Blame blame;
    bool slots_changed; /* of a row */
    bool settled;       /* of a call: no row can change the blame */
} Trace;

_Static_assert(sizeof(Trace) <= sizeof((SortRecord){0}.load), "a trace fits in a record");

typedef VECTOR(Trace) TraceVector;

static void add_trace(Sorter *sorter, uint64_t key, int64_t place, Trace trace) {
    SortRecord record = {key, place, {0}};
    memcpy(record.load, &trace, sizeof trace);
    sorter_add(sorter, record);
}

static Trace trace_of(const SortRecord *record) {
    Trace trace;
    memcpy(&trace, record->load, sizeof trace);
    return trace;
}

static bool has_calls(const CallDiff *diff) {
    return diff->counts.all[OLD] > 0 && diff->counts.all[NEW] > 0;
}

/* Of the call that has this row of the new result. */
static uint64_t key_of(const CallDiff *diff, const Batch *batch, int row) {
    const Str name = batch_text(batch, COLUMN_CALL, row);
    const int64_t file = batch_integer(batch, COLUMN_FILE, row);
    const int64_t place[] = {file, batch_integer(batch, COLUMN_LINE, row)};
    return name.size > 0 ? str_hash(name, diff->span_files ? 0 : (uint64_t)file)
                         : str_hash(batch_text(batch, COLUMN_ID, row), str_hash(STR_OF(place), 0));
}

void call_diff_start(CallDiff *diff, Result *const results[SIDES], const RuleDiff *rules) {
    for (int side = 0; side < SIDES; side++) {
        diff->results[side] = results[side];
        diff->headers[side] = &results[side]->header;
        diff->counts.all[side] = results[side]->call_count;
    }
    diff->rules = rules;
    diff->span_files = result_calls_span_files(results[NEW]);
}

void call_diff_note_row(CallDiff *diff, const RowPair *pair, bool slots_changed, Blame blame) {
    Trace trace = {TRACE_ROW, .blame = blame, .slots_changed = slots_changed};
    for (int side = 0; side < SIDES; side++)
        trace.items[side] = batch_number(pair->batches[side], COLUMN_INTENT, pair->rows[side]);
    if (has_calls(diff))
        add_trace(&diff->traces, key_of(diff, pair->batches[NEW], pair->rows[NEW]), NONE, trace);
}

static Str name_of(const CallDiff *diff, NameTable table, const Trace *trace, int side) {
    return legend_name(&diff->headers[side]->legend, table, trace->items[side]);
}

static Str flag_of(const CallDiff *diff, const Trace *trace) {
    return name_of(diff, NAMES_FLAGS, trace, trace->items[NEW] != NONE ? NEW : OLD);
}

static Trace with_blame(const CallDiff *diff, const RowPair *pair, Trace trace, Suspect suspect,
                        bool by_labels) {
    const bool resized = batch_number(pair->batches[OLD], COLUMN_CALL_TURNS, pair->rows[OLD]) !=
                         batch_number(pair->batches[NEW], COLUMN_CALL_TURNS, pair->rows[NEW]);
    const bool other_input = pair_has_other_input(diff->headers, pair, COLUMN_CALL_FILE);
    const bool same_options = str_equal(diff->headers[OLD]->options, diff->headers[NEW]->options);
    trace.settled = (resized && same_options) || suspect.direct;
    trace.blame = resized && same_options ? (Blame){CAUSE_CALL, NONE}
                                          : blame_choose(diff->headers, suspect, by_labels, other_input);
    return trace;
}

static bool trace_reason(CallDiff *diff, const RowPair *pair, uint64_t key, int64_t index) {
    Trace trace = {.kind = TRACE_REASON};
    Str reasons[SIDES];
    for (int side = 0; side < SIDES; side++) {
        trace.items[side] = batch_number(pair->batches[side], COLUMN_REASON, pair->rows[side]);
        reasons[side] = name_of(diff, NAMES_REASONS, &trace, side);
    }
    if (str_equal(reasons[OLD], reasons[NEW]))
        return false;
    add_trace(&diff->traces, key, index,
              with_blame(diff, pair, trace, rule_diff_suspect_reason(diff->rules, reasons), true));
    return true;
}

static bool trace_flags(CallDiff *diff, const RowPair *pair, uint64_t key, int64_t index) {
    bool changed = false;
    for (int side = 0; side < SIDES; side++) {
        const NumberList flags = batch_list(pair->batches[side], COLUMN_FLAGS, pair->rows[side]);
        for (int i = 0; i < flags.count; i++) {
            Trace trace = {TRACE_FLAG, .items = {NONE, NONE}};
            trace.items[side] = flags.items[i];
            const Str flag = flag_of(diff, &trace);
            if (batch_find_name(pair->batches[!side], COLUMN_FLAGS, pair->rows[!side], flag) != NONE)
                continue;
            const bool by_labels = rule_diff_flag_reads_intent(diff->rules, flag, STR("")) ||
                                   rule_diff_flag_reads_slots(diff->rules, flag);
            add_trace(
                &diff->traces, key, index,
                with_blame(diff, pair, trace, rule_diff_suspect_flag(diff->rules, pair, flag), by_labels));
            changed = true;
        }
    }
    return changed;
}

/* The result remembers a failure to read it, and the next read reports that. */
static void note_call(void *context, const RowPair *pair) {
    CallDiff *diff = context;
    Result *new = diff->results[NEW];
    int row = 0;
    if (!result_row(new, batch_integer(&new->calls, COLUMN_CALL_ROW, pair->rows[NEW]), &row, &(Error){0}))
        return;
    const uint64_t key = key_of(diff, &new->batch, row);
    const int64_t index = new->calls_start + pair->rows[NEW];
    diff->counts.changed++;
    diff->reason_changed += trace_reason(diff, pair, key, index);
    diff->flags_changed += trace_flags(diff, pair, key, index);
}

static bool follows_from(const CallDiff *diff, const Trace *trace, const Trace *row) {
    const Str intents[SIDES] = {name_of(diff, NAMES_INTENTS, row, OLD),
                                name_of(diff, NAMES_INTENTS, row, NEW)};
    for (int side = 0; side < SIDES && !str_equal(intents[OLD], intents[NEW]); side++)
        if (intents[side].size > 0 &&
            (trace->kind == TRACE_REASON
                 ? str_equal(intents[side], name_of(diff, NAMES_REASONS, trace, side))
                 : rule_diff_flag_reads_intent(diff->rules, flag_of(diff, trace), intents[side])))
            return true;
    return trace->kind == TRACE_FLAG && row->slots_changed &&
           rule_diff_flag_reads_slots(diff->rules, flag_of(diff, trace));
}

static Trace settle(const CallDiff *diff, Trace trace, const TraceVector *rows) {
    for (size_t i = 0; i < rows->count && !trace.settled; i++)
        if ((trace.settled = follows_from(diff, &trace, &rows->items[i])))
            trace.blame = rows->items[i].blame;
    if (trace.blame.cause == CAUSE_TEXT)
        trace.blame.cause = CAUSE_CALL;
    return trace;
}

static void settle_all(CallDiff *diff, Sorter *settled) {
    TraceVector rows = {0};
    uint64_t key = 0;
    for (SortRecord record; sorter_next(&diff->traces, &record); key = record.key) {
        rows.count = record.key == key ? rows.count : 0;
        if (record.place == NONE)
            VECTOR_PUSH(rows, trace_of(&record));
        else
            add_trace(settled, 0, record.place, settle(diff, trace_of(&record), &rows));
    }
    VECTOR_FREE(rows);
}

static bool tally(CallDiff *diff, const SortRecord *record, Error *error) {
    const Trace trace = trace_of(record);
    Findings *findings = trace.kind == TRACE_REASON ? &diff->moves : &diff->flags;
    DiffExample *example =
        findings_note(findings, (Difference){0, {trace.items[OLD], trace.items[NEW]}, trace.blame});
    int call = 0;
    if (example == NULL)
        return true;
    if (!result_call(diff->results[NEW], record->place, &call, error))
        return false;
    example->id =
        findings_excerpt(findings, batch_call_name(&diff->results[NEW]->calls, call, &findings->arena));
    return true;
}

bool call_diff_finish(CallDiff *diff, Error *error) {
    if (!has_calls(diff))
        return true;
    Sorter settled = {0};
    bool ok = diff_pair(diff->results, TABLE_CALLS, note_call, diff, &diff->counts.paired, error) &&
              store_check(diff->results[NEW]->store, error);
    if (ok)
        settle_all(diff, &settled);
    for (SortRecord record; ok && sorter_next(&settled, &record);)
        ok = tally(diff, &record, error);
    ok = ok && sorter_check(&diff->traces, error) && sorter_check(&settled, error);
    sorter_free(&settled);
    findings_sort(&diff->moves);
    findings_sort(&diff->flags);
    return ok;
}

void call_diff_free(CallDiff *diff) {
    findings_free(&diff->moves);
    findings_free(&diff->flags);
    sorter_free(&diff->traces);
}
