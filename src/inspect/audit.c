#include "inspect/audit.h"

#include <inttypes.h>

#include "base/log.h"
#include "inspect/wording.h"

typedef struct {
    const Batch *batch; /* NULL for none */
    int row;
} Witness;

/* The first examples of a wording that give its intent and its slots. */
typedef struct {
    Witness with_intent, with_slots;
    uint64_t slots; /* a hash of their labels and tokens */
    bool in_training, conflicts;
} Precedent;

typedef struct {
    Witness first, second;
} Conflict;

typedef struct {
    Wordings wordings;
    VECTOR(Precedent) precedents; /* by wording */
    VECTOR(Conflict) conflicts;   /* one a wording */
    int64_t seen_in_training;
    RowScore unseen;
} Audit;

static Str intent_of(Witness example) {
    return batch_intent(example.batch, SET_GOLD, example.row);
}

static uint64_t hash_slots(const Text *text, Witness example) {
    uint64_t hash = 0;
    for (int i = 0; i < batch_span_count(example.batch, SET_GOLD, example.row); i++) {
        const Span span = batch_span(example.batch, SET_GOLD, example.row, i);
        const Range tokens = text_tokens_in_origin(text, (Range){span.start, span.end});
        hash = str_hash(span.label, str_hash(STR_OF(tokens), hash));
    }
    return hash;
}

static Precedent *note_example(Audit *audit, Witness example) {
    const size_t id = (size_t)wordings_add_turn(&audit->wordings, example.batch, example.row);
    if (id >= audit->precedents.count)
        VECTOR_PUSH(audit->precedents, (Precedent){0});
    Precedent *precedent = &audit->precedents.items[id];
    if (precedent->with_intent.batch == NULL && intent_of(example).size > 0)
        precedent->with_intent = example;
    if (precedent->with_slots.batch == NULL && batch_knows_slots(example.batch, example.row)) {
        precedent->with_slots = example;
        precedent->slots = hash_slots(&audit->wordings.text, example);
    }
    return precedent;
}

/* For the example that was noted last. */
static Witness find_rival(const Audit *audit, const Precedent *precedent, Witness example) {
    if (intent_of(example).size > 0 && precedent->with_intent.batch != NULL &&
        !str_equal(intent_of(example), intent_of(precedent->with_intent)))
        return precedent->with_intent;
    if (batch_knows_slots(example.batch, example.row) &&
        hash_slots(&audit->wordings.text, example) != precedent->slots)
        return precedent->with_slots;
    return (Witness){0};
}

static void run_audit(Audit *audit, const Trial *trial, const Batch *train) {
    for (int row = 0; row < train->rows; row++)
        if (batch_has_gold(train, row))
            note_example(audit, (Witness){train, row})->in_training = true;
    for (int row = 0; row < trial->rows.rows; row++) {
        if (!batch_has_gold(&trial->rows, row))
            continue;
        const Witness example = {&trial->rows, row};
        Precedent *precedent = note_example(audit, example);
        const Witness rival = find_rival(audit, precedent, example);
        if (rival.batch != NULL && !precedent->conflicts)
            VECTOR_PUSH(audit->conflicts, (Conflict){rival, example});
        precedent->conflicts |= rival.batch != NULL;
        audit->seen_in_training += precedent->in_training;
        row_score_add(&audit->unseen, &trial->scores[row], !precedent->in_training);
    }
}

static void write_conflicts(Sheet *sheet, const Audit *audit) {
    static const Heading HEADINGS[] = {{"row", "row"},
                                       {"intent", "intent"},
                                       {"slots", "slots"},
                                       {"other_row", "other row"},
                                       {"other_intent", "intent"},
                                       {"other_slots", "slots"},
                                       {"text", "text"},
                                       {0}};
    table_start(sheet, HEADINGS);
    for (size_t i = 0; i < audit->conflicts.count; i++) {
        const Witness pair[] = {audit->conflicts.items[i].second, audit->conflicts.items[i].first};
        for (size_t side = 0; side < COUNT_OF(pair); side++) {
            const Labels gold = batch_labels(pair[side].batch, SET_GOLD, pair[side].row, &sheet->arena);
            table_place(sheet, pair[side].batch, pair[side].row);
            table_text(sheet, gold.intent);
            table_spans(sheet, batch_text(pair[side].batch, COLUMN_TEXT, pair[side].row), gold.spans,
                        gold.span_count);
        }
        table_text(sheet, batch_text(pair[0].batch, COLUMN_TEXT, pair[0].row));
    }
    table_end(sheet, "conflicts", "Texts labelled in two ways", sheet->top);
}

static void warn_of_conflicts(Sheet *sheet, const Audit *audit) {
    const Conflict *conflict = &audit->conflicts.items[0];
    log_warning(
        "%s: the same text has other labels at %s; make them agree. --details lists the %zu such text%s",
        sheet_show(sheet, batch_row_place(conflict->second.batch, conflict->second.row, &sheet->arena)),
        sheet_show(sheet, batch_row_place(conflict->first.batch, conflict->first.row, &sheet->arena)),
        audit->conflicts.count, plural((int64_t)audit->conflicts.count));
}

static void write_overlap(Sheet *sheet, const Audit *audit) {
    const RowScore *unseen = &audit->unseen;
    const int64_t others = unseen->whole[HEADLINE_FRAME];
    sheet_put_number(sheet, "also_in_training", (double)audit->seen_in_training);
    sheet_open(sheet, "unseen");
    sheet_put_number(sheet, "rows", (double)others);
    for (int h = 0; h < HEADLINE_TURN_COUNT; h++)
        sheet_put_number(sheet, HEADLINES[h].key, percent_of(unseen->part[h], unseen->whole[h]));
    sheet_close(sheet);
    if (audit->seen_in_training == 0)
        return;
    log_warning("%" PRId64 " of %" PRId64 " rows are also in the training data, which flatters the scores",
                audit->seen_in_training, audit->seen_in_training + others);
    sheet_say(sheet, "unseen  %" PRId64 " row%s not in training", others, plural(others));
    for (int h = 0; h < HEADLINE_TURN_COUNT; h++)
        if (unseen->whole[h] > 0)
            sheet_say(sheet, ", %s %.2f", HEADLINES[h].title, row_score_percent(unseen, (Headline)h));
    sheet_say(sheet, "\n");
}

void audit_write(Sheet *sheet, const Trial *trial, const Batch *train, bool details) {
    Audit audit = {0};
    run_audit(&audit, trial, train);
    if (audit.conflicts.count > 0)
        warn_of_conflicts(sheet, &audit);
    sheet_open(sheet, "data");
    sheet_put_number(sheet, "conflicting_texts", (double)audit.conflicts.count);
    if (train->rows > 0)
        write_overlap(sheet, &audit);
    if (details)
        write_conflicts(sheet, &audit);
    sheet_close(sheet);
    wordings_free(&audit.wordings);
    VECTOR_FREE(audit.precedents);
    VECTOR_FREE(audit.conflicts);
}
