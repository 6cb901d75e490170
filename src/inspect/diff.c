/* Tallies the changed rows by cause, by move between intents and by change of slot. */
#include "inspect/diff.h"

#include "base/utf8.h"

enum { EXAMPLE_LENGTH = 200 }; /* code points */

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

static Str excerpt(Diff *diff, Str text) {
    const size_t end = utf8_skip(text, 0, EXAMPLE_LENGTH);
    return arena_str(&diff->arena, str_slice(text, 0, end));
}

/* Returns the example that the row became, for the caller to complete; or NULL. */
static DiffExample *note(Diff *diff, Findings *findings, int kind, int old, int new, const Changed *row) {
    const int key[] = {kind, old, new};
    const size_t id = (size_t)dict_add(&findings->keys, STR_OF(key));
    if (id >= findings->list.count)
        VECTOR_PUSH(findings->list, (Finding){kind, .items = {old, new}});
    Finding *finding = &findings->list.items[id];
    if (finding->count++ >= DIFF_EXAMPLES)
        return NULL;
    DiffExample *example = &finding->examples[finding->count - 1];
    const Batch *batch = row->pair->batches[NEW];
    const Str name = batch_text(batch, COLUMN_ID, row->pair->rows[NEW]);
    example->text = excerpt(diff, row->texts[NEW]);
    example->id =
        name.size > 0 ? excerpt(diff, name) : batch_row_place(batch, row->pair->rows[NEW], &diff->arena);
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
    DiffExample *example = note(diff, &diff->slots, (int)kind, labels[OLD], labels[NEW], row);
    for (int side = 0; side < SIDES; side++) {
        if (example != NULL)
            example->values[side] =
                excerpt(diff, utf8_slice(row->texts[side], spans[side].start, spans[side].end));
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

/* When several things changed at once, the most specific evidence wins. */
static void note_cause(Diff *diff, const Changed *row, const RowChange *change) {
    const ResultHeader *old = diff->headers[OLD];
    const ResultHeader *new = diff->headers[NEW];
    const Suspect suspect = rule_diff_suspect(&diff->rules, row->pair, change);
    const Cause cause = !str_equal(row->texts[OLD], row->texts[NEW])           ? CAUSE_TEXT
                        : suspect.direct                                       ? CAUSE_RULE
                        : !str_equal(old->model_checksum, new->model_checksum) ? CAUSE_MODEL
                        : !str_equal(old->options, new->options)               ? CAUSE_OPTIONS
                        : suspect.change != NONE                               ? CAUSE_RULE
                                                                               : CAUSE_OTHER;
    DiffExample *example =
        note(diff, &diff->causes, (int)cause, cause == CAUSE_RULE ? suspect.change : NONE, NONE, row);
    for (int side = 0; example != NULL && cause == CAUSE_TEXT && side < SIDES; side++)
        example->values[side] = excerpt(diff, row->texts[side]);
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
        note(diff, &diff->moves, 0, intents[OLD], intents[NEW], &row);
    else
        change = (RowChange){0};
    diff->changed++;
    diff->intent_changed += change.of_intent;
    diff->slots_changed += note_slots(diff, &row, &change);
    note_cause(diff, &row, &change);
}

static int compare_findings(const void *a, const void *b) {
    const Finding *first = a;
    const Finding *second = b;
    const int orders[] = {COMPARE(second->count, first->count), COMPARE(first->kind, second->kind),
                          COMPARE(first->items[OLD], second->items[OLD])};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return COMPARE(first->items[NEW], second->items[NEW]);
}

bool diff_make(Diff *diff, Result *const results[SIDES], Error *error) {
    for (int side = 0; side < SIDES; side++) {
        diff->headers[side] = &results[side]->header;
        diff->rows[side] = result_header_rows(diff->headers[side]);
    }
    rule_diff_make(&diff->rules, diff->headers[OLD], diff->headers[NEW]);
    const bool ok = diff_pair_rows(results, note_row, diff, &diff->paired, error);
    VECTOR_SORT(diff->causes.list, compare_findings);
    VECTOR_SORT(diff->moves.list, compare_findings);
    VECTOR_SORT(diff->slots.list, compare_findings);
    return ok;
}

void diff_free(Diff *diff) {
    Findings *const all[] = {&diff->causes, &diff->moves, &diff->slots};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        dict_free(&all[i]->keys);
        VECTOR_FREE(all[i]->list);
    }
    rule_diff_free(&diff->rules);
    arena_free(&diff->arena);
}

double diff_changed_percent(const Diff *diff) {
    return 100 * (double)diff->changed / (double)MAX(diff->paired, 1);
}

double diff_removed_percent(const Diff *diff) {
    return 100 * (double)(diff->rows[OLD] - diff->paired) / (double)MAX(diff->rows[OLD], 1);
}
