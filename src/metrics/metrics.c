#include "metrics/metrics.h"

#include "batch/calls.h"

#include <math.h>

const HeadlineName HEADLINES[HEADLINE_COUNT] = {{"intent_accuracy", "intent accuracy"},
                                                {"slot_f1", "slot F1"},
                                                {"frame_accuracy", "frame accuracy"},
                                                {"reason_accuracy", "reason accuracy"}};

static void add_tally(Tally *sum, Tally part) {
    sum->gold += part.gold;
    sum->predicted += part.predicted;
    sum->correct += part.correct;
}

static void count(LabelTallies *tallies, Str label, Tally part) {
    const int id = dict_add(&tallies->names, label);
    if ((size_t)id == tallies->tallies.count)
        VECTOR_PUSH(tallies->tallies, (Tally){0});
    add_tally(&tallies->tallies.items[id], part);
    add_tally(&tallies->total, part);
}

bool intents_share_a_part(Str gold, Str predicted) {
    for (Str one; str_next_piece(&gold, '#', &one);)
        for (Str rest = predicted, other; str_next_piece(&rest, '#', &other);)
            if (str_equal(one, other))
                return true;
    return false;
}

static bool add_answer(LabelTallies *tallies, Str gold, Str predicted) {
    const bool right = str_equal(gold, predicted);
    count(tallies, gold, (Tally){.gold = 1, .correct = right});
    if (predicted.size > 0)
        count(tallies, predicted, (Tally){.predicted = 1});
    return right;
}

static bool add_intent(Metrics *metrics, Str gold, Str predicted) {
    metrics->any_right += predicted.size > 0 && intents_share_a_part(gold, predicted);
    return add_answer(&metrics->intents, gold, predicted);
}

bool span_is_same(const Span *span, const Span *other) {
    return other != NULL && other->start == span->start && other->end == span->end &&
           str_equal(other->label, span->label);
}

static Tally add_spans(Metrics *metrics, const Labels *gold, const Labels *predicted) {
    int correct = 0;
    for (int g = 0; g < gold->span_count; g++) {
        count(&metrics->slots, gold->spans[g].label, (Tally){.gold = 1});
        metrics->strict.gold += !gold->spans[g].loose;
    }
    for (int p = 0, g = 0; p < predicted->span_count; p++) {
        const Span *span = &predicted->spans[p];
        while (g < gold->span_count && gold->spans[g].start < span->start)
            g++;
        const Span *twin = g < gold->span_count ? &gold->spans[g] : NULL;
        const bool right = span_is_same(span, twin);
        count(&metrics->slots, span->label, (Tally){.predicted = 1, .correct = right});
        add_tally(&metrics->strict,
                  (Tally){.predicted = !span->loose, .correct = right && !span->loose && !twin->loose});
        correct += right;
    }
    return (Tally){gold->span_count, predicted->span_count, correct};
}

RowScore metrics_add(Metrics *metrics, const Labels *gold, bool slots_known, const Labels *predicted) {
    const bool has_intent = gold->intent.size > 0;
    const bool intent_right = has_intent && add_intent(metrics, gold->intent, predicted->intent);
    const Tally spans = slots_known ? add_spans(metrics, gold, predicted) : (Tally){0};
    const bool frame_right = intent_right == has_intent && 2 * spans.correct == spans.gold + spans.predicted;
    metrics->rows++;
    metrics->right_frames += frame_right;
    return (RowScore){{intent_right, 2 * spans.correct, frame_right},
                      {has_intent, spans.gold + spans.predicted, 1}};
}

double percent_of(int64_t part, int64_t whole) {
    return whole > 0 ? 100.0 * (double)part / (double)whole : NAN;
}

static double percent(int64_t part, int64_t whole) {
    return whole > 0 ? percent_of(part, whole) : 0;
}

RowScore row_score_sum(const RowScore *rows, size_t count) {
    RowScore sum = {0};
    for (size_t i = 0; i < count; i++)
        row_score_add(&sum, &rows[i], 1);
    return sum;
}

double row_score_percent(const RowScore *score, Headline headline) {
    return percent(score->part[headline], score->whole[headline]);
}

double tally_f1(Tally tally) {
    return percent(2 * tally.correct, tally.gold + tally.predicted);
}

double tally_accuracy(Tally tally) {
    return percent(tally.correct, tally.gold);
}

static double macro_f1(const LabelTallies *tallies) {
    double sum = 0;
    for (size_t i = 0; i < tallies->tallies.count; i++)
        sum += tally_f1(tallies->tallies.items[i]);
    return sum / (double)MAX(tallies->tallies.count, 1);
}

Scores metrics_scores(const Metrics *metrics) {
    const Tally slots = metrics->slots.total;
    return (Scores){
        .accuracy = tally_accuracy(metrics->intents.total),
        .accuracy_any = percent(metrics->any_right, metrics->intents.total.gold),
        .intent_macro_f1 = macro_f1(&metrics->intents),
        .precision = percent(slots.correct, slots.predicted),
        .recall = tally_accuracy(slots),
        .f1 = tally_f1(slots),
        .strict_f1 = tally_f1(metrics->strict),
        .slot_macro_f1 = macro_f1(&metrics->slots),
        .frame_accuracy = percent(metrics->right_frames, metrics->rows),
        .reason_accuracy = tally_accuracy(metrics->reasons.total),
        .reason_macro_f1 = macro_f1(&metrics->reasons),
        .rows = metrics->rows,
    };
}

static void free_tallies(LabelTallies *tallies) {
    dict_free(&tallies->names);
    VECTOR_FREE(tallies->tallies);
}

RowScore metrics_add_row(Metrics *metrics, const Batch *batch, int row) {
    if (!batch_has_gold(batch, row))
        return (RowScore){0};
    arena_reset(&metrics->scratch);
    const Labels gold = batch_labels(batch, SET_GOLD, row, &metrics->scratch);
    const Labels predicted = batch_labels(batch, SET_PREDICTED, row, &metrics->scratch);
    return metrics_add(metrics, &gold, batch_knows_slots(batch, row), &predicted);
}

RowScore metrics_add_reason(Metrics *metrics, const Batch *batch, Range call) {
    const Str gold = batch_name(batch, COLUMN_GOLD_REASON, call.start);
    metrics->calls += gold.size > 0 || batch_in_call(batch, call.start);
    if (gold.size == 0)
        return (RowScore){0};
    const bool right = add_answer(&metrics->reasons, gold,
                                  batch_name(batch, COLUMN_REASON, batch_first_chosen(batch, call)));
    return (RowScore){.part[HEADLINE_REASON] = right, .whole[HEADLINE_REASON] = 1};
}

void metrics_add_batch(Metrics *metrics, const Batch *batch) {
    for (int row = 0; row < batch->rows; row++)
        metrics_add_row(metrics, batch, row);
    BATCH_EACH_CALL(call, batch)
        metrics_add_reason(metrics, batch, call);
}

void metrics_free(Metrics *metrics) {
    arena_free(&metrics->scratch);
    free_tallies(&metrics->intents);
    free_tallies(&metrics->slots);
    free_tallies(&metrics->reasons);
}
