#include "inspect/mistakes.h"

#include <math.h>

#include "batch/calls.h"
#include "inspect/ranking.h"

static void write_labels(Sheet *sheet, const LabelTallies *tallies, const char *key, const char *title) {
    static const Heading HEADINGS[] = {{"label", "label"},
                                       {"gold", "gold"},
                                       {"predicted", "predicted"},
                                       {"correct", "right"},
                                       {"precision", "precision"},
                                       {"recall", "recall"},
                                       {"f1", "F1"},
                                       {0}};
    Ranking ranking = {0};
    for (size_t id = 0; id < tallies->tallies.count; id++) {
        const Tally *tally = &tallies->tallies.items[id];
        VECTOR_PUSH(ranking,
                    (Ranked){(int)id, (double)(tally->gold + tally->predicted - 2 * tally->correct)});
    }
    ranking_sort(&ranking, SIZE_MAX);
    table_start(sheet, HEADINGS);
    for (size_t i = 0; i < ranking.count; i++) {
        const Tally tally = tallies->tallies.items[ranking.items[i].id];
        table_text(sheet, dict_key(&tallies->names, ranking.items[i].id));
        table_count(sheet, tally.gold);
        table_count(sheet, tally.predicted);
        table_count(sheet, tally.correct);
        table_number(sheet, percent_of(tally.correct, tally.predicted), 2);
        table_number(sheet, percent_of(tally.correct, tally.gold), 2);
        table_number(sheet, tally_f1(tally), 2);
    }
    table_end(sheet, key, title, sheet->top);
    VECTOR_FREE(ranking);
}

/* The first of the others that overlaps it, or NULL. */
static const Span *find_partner(const Span *span, const Labels *others) {
    for (int i = 0; i < others->span_count; i++)
        if (others->spans[i].start < span->end && span->start < others->spans[i].end)
            return &others->spans[i];
    return NULL;
}

/* A label confused with itself has the wrong ends. */
static void count_span_confusions(Counter *pairs, const Labels *gold, const Labels *predicted) {
    for (int i = 0; i < gold->span_count; i++) {
        const Span *span = &gold->spans[i];
        const Span *partner = find_partner(span, predicted);
        if (!span_is_same(span, partner))
            counter_add_pair(pairs, span->label, partner != NULL ? partner->label : STR(""), 1);
    }
    for (int i = 0; i < predicted->span_count; i++)
        if (find_partner(&predicted->spans[i], gold) == NULL)
            counter_add_pair(pairs, STR(""), predicted->spans[i].label, 1);
}

static const Heading CONFUSION[] = {{"count", "count"}, {"gold", "gold"}, {"predicted", "predicted"}, {0}};

static void write_confusions(Sheet *sheet, const Trial *trial) {
    Counter intents = {0};
    Counter slots = {0};
    for (int i = 0; i < trial->rows.rows; i++) {
        const Labels gold = batch_labels(&trial->rows, SET_GOLD, i, &sheet->arena);
        const Labels predicted = batch_labels(&trial->rows, SET_PREDICTED, i, &sheet->arena);
        if (row_score_faults(&trial->scores[i], HEADLINE_ACCURACY) > 0)
            counter_add_pair(&intents, gold.intent, predicted.intent, 1);
        if (row_score_faults(&trial->scores[i], HEADLINE_F1) > 0)
            count_span_confusions(&slots, &gold, &predicted);
    }
    counter_write_pairs(&intents, sheet, CONFUSION, "intent_confusions", "Intent confusions");
    counter_write_pairs(&slots, sheet, CONFUSION, "slot_confusions",
                        "Slot confusions (a label against itself has the wrong ends)");
    counter_free(&intents);
    counter_free(&slots);
}

/* Of the call that starts at the row. */
static int summary_row(const Trial *trial, int row) {
    return batch_first_chosen(&trial->rows, batch_call(&trial->rows, row));
}

static double confidence_in(const Trial *trial, Headline headline, int row) {
    return headline == HEADLINE_REASON
               ? batch_real(&trial->rows, COLUMN_REASON_CONFIDENCE, summary_row(trial, row))
               : batch_real(&trial->rows, COLUMN_CONFIDENCE, row);
}

/* Wrong intents and reasons rank by their confidence, and wrong slots by their number. */
static Ranking rank_errors(const Trial *trial, const Trial *baseline, Headline headline, size_t limit) {
    Ranking ranking = {0};
    for (int i = 0; i < trial->rows.rows; i++) {
        const int64_t faults = row_score_faults(&trial->scores[i], headline);
        if (faults > 0 && (baseline == NULL || row_score_faults(&baseline->scores[i], headline) == 0))
            VECTOR_PUSH(ranking, (Ranked){i, headline == HEADLINE_F1 ? (double)faults
                                                                     : confidence_in(trial, headline, i)});
    }
    ranking_sort(&ranking, limit);
    return ranking;
}

/* The last column, where the data has calls. */
static Heading heading_of_previous(const Trial *trial) {
    return trial->metrics.calls > 0 ? (Heading){"after", "after"} : (Heading){0};
}

static void add_previous(Sheet *sheet, const Trial *trial, int row) {
    if (heading_of_previous(trial).key != NULL)
        table_text(sheet, batch_number(&trial->rows, COLUMN_TURN, row) > 0
                              ? batch_text(&trial->rows, COLUMN_TEXT, row - 1)
                              : STR(""));
}

static void write_intent_errors(Sheet *sheet, const Trial *trial, const Trial *baseline, const char *title) {
    const Heading columns[] = {{"row", "row"},
                               {"confidence", "confidence"},
                               {"gold", "gold"},
                               {"predicted", "predicted"},
                               {"text", "text"},
                               heading_of_previous(trial),
                               {0}};
    Ranking ranking = rank_errors(trial, baseline, HEADLINE_ACCURACY, sheet->top);
    table_start(sheet, columns);
    for (size_t i = 0; i < ranking.count; i++) {
        const int row = ranking.items[i].id;
        table_place(sheet, &trial->rows, row);
        table_number(sheet, trial->has_confidence ? ranking.items[i].score : NAN, 3);
        table_text(sheet, batch_intent(&trial->rows, SET_GOLD, row));
        table_text(sheet, batch_intent(&trial->rows, SET_PREDICTED, row));
        table_text(sheet, batch_text(&trial->rows, COLUMN_TEXT, row));
        add_previous(sheet, trial, row);
    }
    table_end(sheet, "intent_errors", title, SIZE_MAX);
    VECTOR_FREE(ranking);
}

static void add_unmatched_spans(Sheet *sheet, Str text, const Labels *labels, const Labels *others) {
    Span *spans = ARENA_ARRAY(&sheet->arena, Span, labels->span_count);
    int count = 0;
    for (int i = 0; i < labels->span_count; i++)
        if (!span_is_same(&labels->spans[i], find_partner(&labels->spans[i], others)))
            spans[count++] = labels->spans[i];
    table_spans(sheet, text, spans, count);
}

static void write_slot_errors(Sheet *sheet, const Trial *trial, const Trial *baseline, const char *title) {
    const Heading columns[] = {{"row", "row"},   {"missed", "missed"},       {"spurious", "given wrongly"},
                               {"text", "text"}, heading_of_previous(trial), {0}};
    Ranking ranking = rank_errors(trial, baseline, HEADLINE_F1, sheet->top);
    table_start(sheet, columns);
    for (size_t i = 0; i < ranking.count; i++) {
        const int row = ranking.items[i].id;
        const Str text = batch_text(&trial->rows, COLUMN_TEXT, row);
        const Labels gold = batch_labels(&trial->rows, SET_GOLD, row, &sheet->arena);
        const Labels predicted = batch_labels(&trial->rows, SET_PREDICTED, row, &sheet->arena);
        table_place(sheet, &trial->rows, row);
        add_unmatched_spans(sheet, text, &gold, &predicted);
        add_unmatched_spans(sheet, text, &predicted, &gold);
        table_text(sheet, text);
        add_previous(sheet, trial, row);
    }
    table_end(sheet, "slot_errors", title, SIZE_MAX);
    VECTOR_FREE(ranking);
}

static void write_reason_errors(Sheet *sheet, const Trial *trial, const Trial *baseline, const char *title) {
    static const Heading HEADINGS[] = {
        {"call", "call"}, {"row", "first row"},       {"confidence", "confidence"},
        {"gold", "gold"}, {"predicted", "predicted"}, {0}};
    Ranking ranking = rank_errors(trial, baseline, HEADLINE_REASON, sheet->top);
    table_start(sheet, HEADINGS);
    for (size_t i = 0; i < ranking.count; i++) {
        const int row = ranking.items[i].id;
        table_text(sheet, batch_text(&trial->rows, COLUMN_CALL, row));
        table_place(sheet, &trial->rows, row);
        table_number(sheet, trial->has_model ? ranking.items[i].score : NAN, 3);
        table_text(sheet, batch_name(&trial->rows, COLUMN_GOLD_REASON, row));
        table_text(sheet, batch_name(&trial->rows, COLUMN_REASON, summary_row(trial, row)));
    }
    table_end(sheet, "reason_errors", title, SIZE_MAX);
    VECTOR_FREE(ranking);
}

static void write_reasons(Sheet *sheet, const Trial *trial) {
    write_labels(sheet, &trial->metrics.reasons, "reasons", "Reasons, those with most errors first");
    Counter pairs = {0};
    for (int row = 0; row < trial->rows.rows; row++)
        if (row_score_faults(&trial->scores[row], HEADLINE_REASON) > 0)
            counter_add_pair(&pairs, batch_name(&trial->rows, COLUMN_GOLD_REASON, row),
                             batch_name(&trial->rows, COLUMN_REASON, summary_row(trial, row)), 1);
    counter_write_pairs(&pairs, sheet, CONFUSION, "reason_confusions", "Reason confusions");
    counter_free(&pairs);
    write_reason_errors(sheet, trial, NULL, "Wrong reasons, the most confident first");
}

void mistakes_write(Sheet *sheet, const Trial *trial) {
    write_labels(sheet, &trial->metrics.intents, "intents", "Intents, those with most errors first");
    write_labels(sheet, &trial->metrics.slots, "slots", "Slots, those with most errors first");
    write_confusions(sheet, trial);
    write_intent_errors(sheet, trial, NULL, "Wrong intents, the most confident first");
    write_slot_errors(sheet, trial, NULL, "Rows with most wrong slots");
    if (trial->metrics.reasons.total.gold > 0)
        write_reasons(sheet, trial);
}

void mistakes_write_regressions(Sheet *sheet, const Trial *trial, const Trial *baseline) {
    write_intent_errors(sheet, trial, baseline, "Wrong intents that the baseline has right");
    write_slot_errors(sheet, trial, baseline, "Wrong slots that the baseline has right");
    if (trial->metrics.reasons.total.gold > 0)
        write_reason_errors(sheet, trial, baseline, "Wrong reasons that the baseline has right");
}
