/* Tallies the changed rows by cause, by move between intents and by change of slot. */
#include "inspect/diff.h"

#include <inttypes.h>

#include "base/utf8.h"

enum { EXAMPLE_LENGTH = 200 }; /* code points */

static Str excerpt(Diff *diff, Str text) {
    const size_t end = utf8_skip(text, 0, EXAMPLE_LENGTH);
    return arena_str(&diff->arena, str_slice(text, 0, end));
}

/* Returns the example that the row became, for the caller to complete; or NULL. */
static DiffExample *note(Diff *diff, Findings *findings, int kind, int old, int new, const ResultRow *row) {
    const int key[] = {kind, old, new};
    const size_t id = (size_t)dict_add(&findings->keys, STR_OF(key));
    if (id >= findings->list.count)
        VECTOR_PUSH(findings->list, (Finding){kind, .items = {old, new}});
    Finding *finding = &findings->list.items[id];
    if (finding->count++ >= DIFF_EXAMPLES)
        return NULL;
    DiffExample *example = &finding->examples[finding->count - 1];
    example->text = excerpt(diff, row->text);
    example->id = row->id.size > 0
                      ? excerpt(diff, row->id)
                      : arena_printf(&diff->arena, "%s:%" PRId64,
                                     diff->headers[NEW]->input_paths.items[row->file].data, row->line);
    return example;
}

static Str label_of(const Dict *labels, int id) {
    return id != NONE ? dict_key(labels, id) : STR("");
}

static Str span_text(const ResultRow *row, int span) {
    if (span == NONE)
        return STR("");
    const size_t start = utf8_skip(row->text, 0, row->slot_starts[span]);
    return str_slice(row->text, start,
                     utf8_skip(row->text, start, row->slot_ends[span] - row->slot_starts[span]));
}

/* `spans` are two that overlap, or one and NONE. Returns whether they differ. */
static bool note_spans(Diff *diff, const ResultRow rows[SIDES], const int spans[SIDES], RowChange *change) {
    int labels[SIDES];
    Str names[SIDES];
    for (int side = 0; side < SIDES; side++) {
        labels[side] = spans[side] != NONE ? rows[side].slot_labels[spans[side]] : NONE;
        names[side] = label_of(&diff->headers[side]->slots, labels[side]);
    }
    const SlotChange kind = spans[OLD] == NONE                  ? SLOT_ADDED
                            : spans[NEW] == NONE                ? SLOT_REMOVED
                            : str_equal(names[OLD], names[NEW]) ? SLOT_MOVED
                                                                : SLOT_RELABELLED;
    if (kind == SLOT_MOVED && rows[OLD].slot_starts[spans[OLD]] == rows[NEW].slot_starts[spans[NEW]] &&
        rows[OLD].slot_ends[spans[OLD]] == rows[NEW].slot_ends[spans[NEW]])
        return false;
    DiffExample *example = note(diff, &diff->slots, (int)kind, labels[OLD], labels[NEW], &rows[NEW]);
    for (int side = 0; side < SIDES; side++) {
        if (example != NULL)
            example->values[side] = excerpt(diff, span_text(&rows[side], spans[side]));
        if (!change->of_intent && change->labels[side].size == 0)
            change->labels[side] = names[side];
    }
    return true;
}

/* Whether the side's span comes wholly before the other side's. */
static bool stands_alone(const ResultRow rows[SIDES], const int next[SIDES], int side) {
    return next[side] < rows[side].slot_count &&
           (next[!side] == rows[!side].slot_count ||
            rows[side].slot_ends[next[side]] <= rows[!side].slot_starts[next[!side]]);
}

static bool note_slots(Diff *diff, const ResultRow rows[SIDES], RowChange *change) {
    bool changed = false;
    for (int next[SIDES] = {0}; next[OLD] < rows[OLD].slot_count || next[NEW] < rows[NEW].slot_count;) {
        const int spans[SIDES] = {stands_alone(rows, next, NEW) ? NONE : next[OLD],
                                  stands_alone(rows, next, OLD) ? NONE : next[NEW]};
        changed |= note_spans(diff, rows, spans, change);
        next[OLD] += spans[OLD] != NONE;
        next[NEW] += spans[NEW] != NONE;
    }
    return changed;
}

/* When several things changed at once, the most specific evidence wins. */
static void note_cause(Diff *diff, const ResultRow rows[SIDES], const RowChange *change) {
    const ResultHeader *old = diff->headers[OLD];
    const ResultHeader *new = diff->headers[NEW];
    const Suspect suspect = rule_diff_suspect(&diff->rules, rows, change);
    const Cause cause = !str_equal(rows[OLD].text, rows[NEW].text)             ? CAUSE_TEXT
                        : suspect.direct                                       ? CAUSE_RULE
                        : !str_equal(old->model_checksum, new->model_checksum) ? CAUSE_MODEL
                        : !str_equal(old->options, new->options)               ? CAUSE_OPTIONS
                        : suspect.change != NONE                               ? CAUSE_RULE
                                                                               : CAUSE_OTHER;
    DiffExample *example =
        note(diff, &diff->causes, (int)cause, cause == CAUSE_RULE ? suspect.change : NONE, NONE, &rows[NEW]);
    for (int side = 0; example != NULL && cause == CAUSE_TEXT && side < SIDES; side++)
        example->values[side] = excerpt(diff, rows[side].text);
}

static bool agree_outside_masks(Str a, Str b) {
    size_t i = 0;
    size_t k = 0;
    while (i < a.size && k < b.size) {
        const int32_t codes[] = {utf8_next(a, &i), utf8_next(b, &k)};
        if (codes[0] != codes[1] && codes[0] != RESULT_MASK && codes[1] != RESULT_MASK)
            return false;
    }
    return i == a.size && k == b.size;
}

/* The old text may show what the new result masks, so it is then never quoted. */
static void note_row(void *context, const ResultRow pair[SIDES]) {
    Diff *diff = context;
    ResultRow rows[SIDES] = {pair[OLD], pair[NEW]};
    if (result_header_is_redacted(diff->headers[NEW]))
        rows[OLD].text = agree_outside_masks(rows[OLD].text, rows[NEW].text) ? rows[NEW].text : STR("");
    RowChange change = {.labels = {label_of(&diff->headers[OLD]->intents, rows[OLD].intent),
                                   label_of(&diff->headers[NEW]->intents, rows[NEW].intent)}};
    change.of_intent = !str_equal(change.labels[OLD], change.labels[NEW]);
    if (change.of_intent)
        note(diff, &diff->moves, 0, rows[OLD].intent, rows[NEW].intent, &rows[NEW]);
    else
        change = (RowChange){0};
    diff->changed++;
    diff->intent_changed += change.of_intent;
    diff->slots_changed += note_slots(diff, rows, &change);
    note_cause(diff, rows, &change);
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
