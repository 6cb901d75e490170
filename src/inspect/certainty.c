#include "inspect/certainty.h"

#include "metrics/resample.h"

typedef VECTOR(RowScore) Draws;

/* The turns of a call go right or wrong together, so whole calls are drawn, unless they are too few to show
 * a spread. */
static Draws gather_draws(const Trial *trial) {
    enum { FEWEST_CALLS = 10 };
    int calls = 0;
    BATCH_EACH_CALL(call, &trial->rows)
        calls++;
    Draws draws = {0};
    BATCH_EACH_CALL(call, &trial->rows) {
        const RowScore *scores = trial->scores + call.start;
        if (calls >= FEWEST_CALLS)
            VECTOR_PUSH(draws, row_score_sum(scores, (size_t)(call.end - call.start)));
        for (int i = 0; calls < FEWEST_CALLS && i < call.end - call.start; i++)
            if (scores[i].whole[HEADLINE_FRAME] + scores[i].whole[HEADLINE_REASON] > 0)
                VECTOR_PUSH(draws, scores[i]);
    }
    return draws;
}

void certainty_write_intervals(Sheet *sheet, const Trial *trial, Random random) {
    const RowScore total = row_score_sum(trial->scores, (size_t)trial->rows.rows);
    Interval intervals[HEADLINE_COUNT];
    Draws draws = gather_draws(trial);
    resample_intervals(intervals, draws.items, NULL, draws.count, random);
    VECTOR_FREE(draws);
    sheet_open(sheet, "intervals");
    sheet_say(sheet, "95%%    ");
    for (int h = 0, shown = 0; h < HEADLINE_COUNT; h++) {
        if (total.whole[h] == 0)
            continue;
        sheet_open(sheet, HEADLINES[h].key);
        sheet_put_number(sheet, "low", intervals[h].low);
        sheet_put_number(sheet, "high", intervals[h].high);
        sheet_close(sheet);
        sheet_say(sheet, "%s %s %.1f to %.1f", shown++ > 0 ? "," : "", HEADLINES[h].title, intervals[h].low,
                  intervals[h].high);
    }
    sheet_say(sheet, "\n");
    sheet_close(sheet);
}

static int64_t count_better(const Trial *trial, const Trial *other, Headline headline) {
    int64_t count = 0;
    for (size_t i = 0; i < (size_t)trial->rows.rows; i++)
        count +=
            row_score_faults(&trial->scores[i], headline) < row_score_faults(&other->scores[i], headline);
    return count;
}

void certainty_write_comparison(Sheet *sheet, const Trial *trial, const Trial *baseline, Random random) {
    static const Heading HEADINGS[] = {{"score", NULL},
                                       {NULL, "score"},
                                       {"baseline", "baseline"},
                                       {"value", "now"},
                                       {"gain", "gain"},
                                       {"low", "95% from"},
                                       {"high", "to"},
                                       {"p", "p"},
                                       {"rows_better", "rows better"},
                                       {"rows_worse", "worse"},
                                       {0}};
    const size_t count = (size_t)trial->rows.rows;
    const RowScore ours = row_score_sum(trial->scores, count);
    const RowScore theirs = row_score_sum(baseline->scores, count);
    Interval intervals[HEADLINE_COUNT];
    double p_values[HEADLINE_COUNT];
    Draws draws = gather_draws(trial);
    Draws others = gather_draws(baseline);
    resample_intervals(intervals, draws.items, others.items, draws.count, random);
    resample_p_values(p_values, draws.items, others.items, draws.count, random);
    VECTOR_FREE(draws);
    VECTOR_FREE(others);
    table_start(sheet, HEADINGS);
    for (Headline h = 0; h < HEADLINE_COUNT; h++) {
        if (ours.whole[h] + theirs.whole[h] == 0)
            continue;
        const double before = row_score_percent(&theirs, h);
        const double now = row_score_percent(&ours, h);
        const double values[] = {before, now, now - before, intervals[h].low, intervals[h].high};
        table_text(sheet, str_from(HEADLINES[h].key));
        table_text(sheet, str_from(HEADLINES[h].title));
        for (size_t v = 0; v < COUNT_OF(values); v++)
            table_number(sheet, values[v], 2);
        table_number(sheet, p_values[h], 4);
        table_count(sheet, count_better(trial, baseline, h));
        table_count(sheet, count_better(baseline, trial, h));
    }
    table_end(sheet, "scores", "Against the baseline, row by row", SIZE_MAX);
}
