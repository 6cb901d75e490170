#include "metrics/metrics.h"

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

static bool share_an_intent(Str gold, Str predicted) {
    for (Str one; str_next_piece(&gold, '#', &one);)
        for (Str rest = predicted, other; str_next_piece(&rest, '#', &other);)
            if (str_equal(one, other))
                return true;
    return false;
}

static bool add_intent(Metrics *metrics, Str gold, Str predicted) {
    const bool right = str_equal(gold, predicted);
    count(&metrics->intents, gold, (Tally){.gold = 1, .correct = right});
    if (predicted.size > 0) {
        count(&metrics->intents, predicted, (Tally){.predicted = 1});
        metrics->any_right += share_an_intent(gold, predicted);
    }
    return right;
}

static bool add_spans(Metrics *metrics, const Labels *gold, const Labels *predicted) {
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
        const bool right = twin != NULL && twin->start == span->start && twin->end == span->end &&
                           str_equal(twin->label, span->label);
        count(&metrics->slots, span->label, (Tally){.predicted = 1, .correct = right});
        add_tally(&metrics->strict,
                  (Tally){.predicted = !span->loose, .correct = right && !span->loose && !twin->loose});
        correct += right;
    }
    return correct == gold->span_count && correct == predicted->span_count;
}

void metrics_add(Metrics *metrics, const Labels *gold, bool slots_known, const Labels *predicted) {
    const bool intent_right = gold->intent.size == 0 || add_intent(metrics, gold->intent, predicted->intent);
    const bool slots_right = !slots_known || add_spans(metrics, gold, predicted);
    metrics->rows++;
    metrics->right_frames += intent_right && slots_right;
}

static double percent(int64_t part, int64_t whole) {
    return whole > 0 ? 100.0 * (double)part / (double)whole : 0;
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
        .rows = metrics->rows,
    };
}

static void free_tallies(LabelTallies *tallies) {
    dict_free(&tallies->names);
    VECTOR_FREE(tallies->tallies);
}

void metrics_free(Metrics *metrics) {
    free_tallies(&metrics->intents);
    free_tallies(&metrics->slots);
}
