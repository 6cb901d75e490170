#include "inspect/audit.h"

#include <inttypes.h>

#include "base/log.h"
#include "inspect/wording.h"

/* The first examples of a wording that give its intent and its slots. */
typedef struct {
    const Example *with_intent, *with_slots;
    uint64_t slots; /* a hash of their labels and tokens */
    bool in_training, conflicts;
} Precedent;

typedef struct {
    const Example *first, *second;
} Conflict;

typedef struct {
    Wordings wordings;
    VECTOR(Precedent) precedents; /* by wording */
    VECTOR(Conflict) conflicts;   /* one a wording */
    int64_t seen_in_training;
    RowScore unseen;
} Audit;

static uint64_t hash_slots(const Text *text, const Labels *labels) {
    uint64_t hash = 0;
    for (int i = 0; i < labels->span_count; i++) {
        const Range tokens =
            text_tokens_in_origin(text, (Range){labels->spans[i].start, labels->spans[i].end});
        hash = str_hash(labels->spans[i].label, str_hash(STR_OF(tokens), hash));
    }
    return hash;
}

static Precedent *note_example(Audit *audit, const Example *example) {
    const size_t id = (size_t)wordings_add(&audit->wordings, example->text);
    if (id >= audit->precedents.count)
        VECTOR_PUSH(audit->precedents, (Precedent){0});
    Precedent *precedent = &audit->precedents.items[id];
    if (precedent->with_intent == NULL && example->labels.intent.size > 0)
        precedent->with_intent = example;
    if (precedent->with_slots == NULL && example->slots_known) {
        precedent->with_slots = example;
        precedent->slots = hash_slots(&audit->wordings.text, &example->labels);
    }
    return precedent;
}

/* For the example that was noted last. */
static const Example *find_rival(const Audit *audit, const Precedent *precedent, const Example *example) {
    if (example->labels.intent.size > 0 && precedent->with_intent != NULL &&
        !str_equal(example->labels.intent, precedent->with_intent->labels.intent))
        return precedent->with_intent;
    if (example->slots_known && hash_slots(&audit->wordings.text, &example->labels) != precedent->slots)
        return precedent->with_slots;
    return NULL;
}

static void run_audit(Audit *audit, const Trial *trial, const Examples *train) {
    for (size_t i = 0; i < train->count; i++)
        note_example(audit, &train->items[i])->in_training = true;
    for (size_t i = 0; i < trial->examples->count; i++) {
        const Example *example = &trial->examples->items[i];
        Precedent *precedent = note_example(audit, example);
        const Example *rival = find_rival(audit, precedent, example);
        if (rival != NULL && !precedent->conflicts)
            VECTOR_PUSH(audit->conflicts, (Conflict){rival, example});
        precedent->conflicts |= rival != NULL;
        audit->seen_in_training += precedent->in_training;
        row_score_add(&audit->unseen, &trial->scores[i], !precedent->in_training);
    }
}

static void write_conflicts(Sheet *sheet, const Audit *audit) {
    static const Heading COLUMNS[] = {{"row", "row"},
                                      {"intent", "intent"},
                                      {"slots", "slots"},
                                      {"other_row", "other row"},
                                      {"other_intent", "intent"},
                                      {"other_slots", "slots"},
                                      {"text", "text"},
                                      {0}};
    table_start(sheet, COLUMNS);
    for (size_t i = 0; i < audit->conflicts.count; i++) {
        const Example *pair[] = {audit->conflicts.items[i].second, audit->conflicts.items[i].first};
        for (size_t side = 0; side < COUNT_OF(pair); side++) {
            table_place(sheet, pair[side]->path, pair[side]->line);
            table_text(sheet, pair[side]->labels.intent);
            table_spans(sheet, pair[side]->text, pair[side]->labels.spans, pair[side]->labels.span_count);
        }
        table_text(sheet, pair[0]->text);
    }
    table_end(sheet, "conflicts", "Texts labelled in two ways", sheet->top);
}

static void warn_of_conflicts(Sheet *sheet, const Audit *audit) {
    const Conflict *conflict = &audit->conflicts.items[0];
    log_warning("%s:%" PRId64 ": the same text has other labels at %s:%" PRId64
                "; make them agree. --details lists the %zu such text%s",
                sheet_show(sheet, str_from(conflict->second->path)), conflict->second->line,
                sheet_show(sheet, str_from(conflict->first->path)), conflict->first->line,
                audit->conflicts.count, plural((int64_t)audit->conflicts.count));
}

static void write_overlap(Sheet *sheet, const Audit *audit) {
    const RowScore *unseen = &audit->unseen;
    const int64_t others = unseen->whole[HEADLINE_FRAME];
    sheet_put_number(sheet, "also_in_training", (double)audit->seen_in_training);
    sheet_open(sheet, "unseen");
    sheet_put_number(sheet, "rows", (double)others);
    for (int h = 0; h < HEADLINE_COUNT; h++)
        sheet_put_number(sheet, HEADLINES[h].key, percent_of(unseen->part[h], unseen->whole[h]));
    sheet_close(sheet);
    if (audit->seen_in_training == 0)
        return;
    log_warning("%" PRId64 " of %" PRId64 " rows are also in the training data, which flatters the scores",
                audit->seen_in_training, audit->seen_in_training + others);
    sheet_say(sheet, "unseen  %" PRId64 " row%s not in training", others, plural(others));
    for (int h = 0; h < HEADLINE_COUNT; h++)
        if (unseen->whole[h] > 0)
            sheet_say(sheet, ", %s %.2f", HEADLINES[h].title, row_score_percent(unseen, (Headline)h));
    sheet_say(sheet, "\n");
}

void audit_write(Sheet *sheet, const Trial *trial, const Examples *train, bool details) {
    Audit audit = {0};
    run_audit(&audit, trial, train);
    if (audit.conflicts.count > 0)
        warn_of_conflicts(sheet, &audit);
    sheet_open(sheet, "data");
    sheet_put_number(sheet, "conflicting_texts", (double)audit.conflicts.count);
    if (train->count > 0)
        write_overlap(sheet, &audit);
    if (details)
        write_conflicts(sheet, &audit);
    sheet_close(sheet);
    wordings_free(&audit.wordings);
    VECTOR_FREE(audit.precedents);
    VECTOR_FREE(audit.conflicts);
}
