/* Tallies the changed rows by cause, by move between intents and by change of slot. */
#include "inspect/diff.h"

#include "base/utf8.h"

/* A changed row. */
typedef struct {
    const RowPair *pair;
    Str texts[SIDES]; /* as they may be quoted */
    int span_counts[SIDES];
} Changed;

static Span span_of(const Changed *row, int side, int index) {
    return index != NONE ? batch_span(row->pair->batches[side], SET_PREDICTED, row->pair->rows[side], index)
                         : (Span){0};
}

/* Returns the example that the row became, for the caller to complete; or NULL. */
static DiffExample *note(Findings *findings, Difference what, const Changed *row) {
    DiffExample *example = findings_note(findings, what);
    if (example == NULL)
        return NULL;
    const Batch *batch = row->pair->batches[NEW];
    const Str name = batch_text(batch, COLUMN_ID, row->pair->rows[NEW]);
    example->text = findings_excerpt(findings, row->texts[NEW]);
    example->id = name.size > 0 ? findings_excerpt(findings, name)
                                : batch_row_place(batch, row->pair->rows[NEW], &findings->arena);
    return example;
}

/* `indices` are of two spans that overlap, or one and NONE. Returns whether they differ. */
static bool note_spans(Diff *diff, const Changed *row, const int indices[SIDES], RowChange *change) {
    const Span spans[SIDES] = {span_of(row, OLD, indices[OLD]), span_of(row, NEW, indices[NEW])};
    int labels[SIDES];
    for (int side = 0; side < SIDES; side++)
        labels[side] = indices[side] != NONE
                           ? dict_find(&diff->headers[side]->legend.tables[NAMES_SLOTS], spans[side].label)
                           : NONE;
    const SlotChange kind = indices[OLD] == NONE                            ? SLOT_ADDED
                            : indices[NEW] == NONE                          ? SLOT_REMOVED
                            : str_equal(spans[OLD].label, spans[NEW].label) ? SLOT_MOVED
                                                                            : SLOT_RELABELLED;
    if (kind == SLOT_MOVED && spans[OLD].start == spans[NEW].start && spans[OLD].end == spans[NEW].end)
        return false;
    DiffExample *example =
        note(&diff->slots, (Difference){(int)kind, .items = {labels[OLD], labels[NEW]}}, row);
    for (int side = 0; side < SIDES; side++) {
        if (example != NULL)
            example->values[side] = findings_excerpt(
                &diff->slots, utf8_slice(row->texts[side], spans[side].start, spans[side].end));
        if (!change->of_intent && change->labels[side].size == 0)
            change->labels[side] = spans[side].label;
    }
    return true;
}

/* Whether the side's span comes wholly before the other side's. */
static bool stands_alone(const Changed *row, const int next[SIDES], int side) {
    return next[side] < row->span_counts[side] &&
           (next[!side] == row->span_counts[!side] ||
            span_of(row, side, next[side]).end <= span_of(row, !side, next[!side]).start);
}

static bool note_slots(Diff *diff, const Changed *row, RowChange *change) {
    bool changed = false;
    for (int next[SIDES] = {0}; next[OLD] < row->span_counts[OLD] || next[NEW] < row->span_counts[NEW];) {
        const int spans[SIDES] = {stands_alone(row, next, NEW) ? NONE : next[OLD],
                                  stands_alone(row, next, OLD) ? NONE : next[NEW]};
        changed |= note_spans(diff, row, spans, change);
        next[OLD] += spans[OLD] != NONE;
        next[NEW] += spans[NEW] != NONE;
    }
    return changed;
}

static Blame note_cause(Diff *diff, const Changed *row, const RowChange *change) {
    const Blame blame =
        !str_equal(row->texts[OLD], row->texts[NEW])
            ? (Blame){CAUSE_TEXT, NONE}
            : blame_choose(diff->headers, rule_diff_suspect(&diff->rules, row->pair, change), true,
                           batch_text(row->pair->batches[NEW], COLUMN_CALL, row->pair->rows[NEW]).size > 0 &&
                               pair_has_other_input(diff->headers, row->pair, COLUMN_FILE));
    DiffExample *example = note(&diff->causes, (Difference){.blame = blame}, row);
    for (int side = 0; example != NULL && blame.cause == CAUSE_TEXT && side < SIDES; side++)
        example->values[side] = findings_excerpt(&diff->causes, row->texts[side]);
    return blame;
}

static bool agree_outside_masks(Str a, Str b) {
    size_t i = 0;
    size_t k = 0;
    while (i < a.size && k < b.size) {
        const int32_t codes[] = {utf8_next(a, &i), utf8_next(b, &k)};
        if (codes[0] != codes[1] && codes[0] != MASK_CHARACTER && codes[1] != MASK_CHARACTER)
            return false;
    }
    return i == a.size && k == b.size;
}

/* The old text may show what the new result masks, so it is then never quoted. */
static void note_row(void *context, const RowPair *pair) {
    Diff *diff = context;
    Changed row = {.pair = pair};
    RowChange change = {0};
    int intents[SIDES];
    for (int side = 0; side < SIDES; side++) {
        row.texts[side] = batch_text(pair->batches[side], COLUMN_TEXT, pair->rows[side]);
        row.span_counts[side] = batch_span_count(pair->batches[side], SET_PREDICTED, pair->rows[side]);
        intents[side] = batch_number(pair->batches[side], COLUMN_INTENT, pair->rows[side]);
        change.labels[side] = batch_intent(pair->batches[side], SET_PREDICTED, pair->rows[side]);
    }
    if (result_header_is_redacted(diff->headers[NEW]))
        row.texts[OLD] = agree_outside_masks(row.texts[OLD], row.texts[NEW]) ? row.texts[NEW] : STR("");
    change.of_intent = !str_equal(change.labels[OLD], change.labels[NEW]);
    if (change.of_intent)
        note(&diff->moves, (Difference){.items = {intents[OLD], intents[NEW]}}, &row);
    else
        change = (RowChange){0};
    diff->rows.changed++;
    diff->intent_changed += change.of_intent;
    const bool slots_changed = note_slots(diff, &row, &change);
    diff->slots_changed += slots_changed;
    call_diff_note_row(&diff->calls, pair, slots_changed, note_cause(diff, &row, &change));
}

bool diff_make(Diff *diff, Result *const results[SIDES], Error *error) {
    for (int side = 0; side < SIDES; side++) {
        diff->headers[side] = &results[side]->header;
        diff->rows.all[side] = result_header_rows(diff->headers[side]);
    }
    rule_diff_make(&diff->rules, diff->headers[OLD], diff->headers[NEW]);
    call_diff_start(&diff->calls, results, &diff->rules);
    const bool ok = diff_pair(results, TABLE_ROWS, note_row, diff, &diff->rows.paired, error) &&
                    call_diff_finish(&diff->calls, error);
    findings_sort(&diff->causes);
    findings_sort(&diff->moves);
    findings_sort(&diff->slots);
    return ok;
}

void diff_free(Diff *diff) {
    findings_free(&diff->causes);
    findings_free(&diff->moves);
    findings_free(&diff->slots);
    call_diff_free(&diff->calls);
    rule_diff_free(&diff->rules);
}
