#include "report/sweep.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "report/chart.h"
#include "report/export.h"
#include "report/page_data.h"
#include "report/sweep_summary.h"

enum { SCORES_A_HEAD = 2 };

static const struct {
    const char *head, *name;
} TITLES[SCORE_COUNT] = {
    {"Intent", "accuracy"}, {"Intent", "macro-F1"}, {"Slot", "F1"}, {"Slot", "macro-F1"}};

static Str size_name(Arena *arena, int shots) {
    return shots > 0 ? arena_printf(arena, "%d shot%s", shots, plural(shots)) : STR("all data");
}

static void add_markdown_text(Buffer *out, Str text) {
    for (size_t i = 0; i < text.size; i++) {
        if (strchr("\\|*`<[", text.data[i]) != NULL)
            buffer_push(out, '\\');
        buffer_push(out, text.data[i]);
    }
}

static void add_spread(Buffer *out, const Spread *spread) {
    if (spread->runs == 0)
        buffer_printf(out, " %s", spread->diverged > 0 ? "diverged" : "-");
    else
        buffer_printf(out, " %.1f", spread->mean);
    if (spread->runs > 1)
        buffer_printf(out, " ± %.1f", spread->deviation);
    if (spread->runs > 0 && spread->diverged > 0)
        buffer_printf(out, " (%d of %d diverged)", spread->diverged, spread->runs + spread->diverged);
}

/* One head's table: every size for its first score, then for its second. */
static void add_markdown_table(Buffer *out, Summary *summary, size_t first) {
    const size_t sizes = summary->shots.count;
    buffer_printf(out, "| %s model |", TITLES[first].head);
    for (size_t i = 0; i < SCORES_A_HEAD * sizes; i++)
        buffer_printf(out, " %s, %s |", TITLES[first + i / sizes].name,
                      size_name(&summary->arena, summary->shots.items[i % sizes]).data);
    buffer_printf(out, "\n|---|");
    for (size_t i = 0; i < SCORES_A_HEAD * sizes; i++)
        buffer_printf(out, "--:|");
    for (size_t row = 0; row < summary->rows.count; row++) {
        buffer_printf(out, "\n| ");
        add_markdown_text(out, summary->rows.items[row].label);
        buffer_printf(out, " |");
        for (size_t i = 0; i < SCORES_A_HEAD * sizes; i++) {
            add_spread(out, summary_spread(summary, row, i % sizes, (SweepScore)(first + i / sizes)));
            buffer_printf(out, " |");
        }
    }
    buffer_push(out, '\n');
}

void sweep_write_markdown(Buffer *out, const Sweep *sweep) {
    Summary summary = summary_make(sweep);
    const size_t start = out->count;
    for (size_t first = 0; first < SCORE_COUNT; first += SCORES_A_HEAD)
        if (summary.measured[first]) {
            buffer_append(out, out->count > start ? STR("\n") : STR(""));
            add_markdown_table(out, &summary, first);
        }
    summary_free(&summary);
}

static void add_page_table(Buffer *out, Summary *summary, SweepScore score) {
    Buffer text = {0};
    data_text(out, "title", arena_printf(&summary->arena, "%s %s", TITLES[score].head, TITLES[score].name));
    data_count(out, "total", (int64_t)summary->rows.count);
    data_open(out, "rows", '[');
    data_open(out, NULL, '[');
    data_text(out, NULL, STR("Model"));
    for (size_t column = 0; column < summary->shots.count; column++)
        data_text(out, NULL, size_name(&summary->arena, summary->shots.items[column]));
    data_close(out, ']');
    for (size_t row = 0, start = out->count; row < summary->rows.count && data_has_room(out, start); row++) {
        data_open(out, NULL, '[');
        data_text(out, NULL, summary->rows.items[row].label);
        for (size_t column = 0; column < summary->shots.count; column++) {
            text.count = 0;
            add_spread(&text, summary_spread(summary, row, column, score));
            data_text(out, NULL, str_trim(buffer_str(&text)));
        }
        data_close(out, ']');
    }
    data_close(out, ']');
    VECTOR_FREE(text);
}

void sweep_write_page_tables(Buffer *out, const Sweep *sweep) {
    Summary summary = summary_make(sweep);
    data_open(out, "tables", '[');
    for (int score = 0; score < SCORE_COUNT; score++)
        if (summary.measured[score]) {
            data_open(out, NULL, '{');
            add_page_table(out, &summary, (SweepScore)score);
            data_close(out, '}');
        }
    data_close(out, ']');
    summary_free(&summary);
}

static void add_csv_number(Buffer *out, double number, bool known) {
    buffer_push(out, ',');
    if (known)
        buffer_printf(out, "%.4f", number);
}

static void add_csv_line(Buffer *out, const SweepCell *cell, int shots, int score, const Spread *spread) {
    export_add_csv_cell(out, sweep_cell_is_model(cell) ? cell->preset : STR("rules alone"), ',');
    export_add_csv_cell(out, cell->rules, ',');
    export_add_csv_cell(out, cell->variant, ',');
    if (shots > 0)
        buffer_printf(out, "%d", shots);
    buffer_printf(out, "%s,%s,%d,%d", shots > 0 ? "" : "all", SWEEP_SCORE_NAMES[score], spread->runs,
                  spread->diverged);
    add_csv_number(out, spread->mean, spread->runs > 0);
    add_csv_number(out, spread->deviation, spread->runs > 1);
    add_csv_number(out, spread->least, spread->runs > 0);
    add_csv_number(out, spread->most, spread->runs > 0);
    buffer_printf(out, "\r\n");
}

void sweep_write_csv(Buffer *out, const Sweep *sweep) {
    Summary summary = summary_make(sweep);
    buffer_printf(out, "preset,rules,variant,shots,score,runs,diverged,mean,sd,min,max\r\n");
    for (size_t row = 0; row < summary.rows.count; row++)
        for (size_t column = 0; column < summary.shots.count; column++)
            for (int score = 0; score < SCORE_COUNT; score++) {
                const Spread *spread = summary_spread(&summary, row, column, (SweepScore)score);
                if (summary.measured[score] && spread->runs + spread->diverged > 0)
                    add_csv_line(out, summary.rows.items[row].cell, summary.shots.items[column], score,
                                 spread);
            }
    summary_free(&summary);
}

static ChartPanel make_panel(Summary *summary, int score) {
    ChartPoint *points = ARENA_ARRAY(&summary->arena, ChartPoint, summary->rows.count * summary->shots.count);
    for (size_t i = 0; i < summary->rows.count * summary->shots.count; i++) {
        const Spread *spread =
            summary_spread(summary, i / summary->shots.count, i % summary->shots.count, (SweepScore)score);
        points[i] = (ChartPoint){spread->runs > 0 ? spread->mean : (double)NAN,
                                 spread->runs > 1 ? spread->deviation : 0};
    }
    return (ChartPanel){arena_printf(&summary->arena, "%s %s (%%)", TITLES[score].head, TITLES[score].name),
                        points};
}

void sweep_write_svg(Buffer *out, const Sweep *sweep) {
    Summary summary = summary_make(sweep);
    ChartPanel panels[SCORE_COUNT];
    ChartSeries *series = ARENA_ARRAY(&summary.arena, ChartSeries, summary.rows.count);
    Str *steps = ARENA_ARRAY(&summary.arena, Str, summary.shots.count);
    Chart chart = {panels, series, steps, 0, (int)summary.rows.count, (int)summary.shots.count};
    for (int score = 0; score < SCORE_COUNT; score++)
        if (summary.measured[score])
            panels[chart.panel_count++] = make_panel(&summary, score);
    for (size_t row = 0; row < summary.rows.count; row++)
        series[row] =
            (ChartSeries){summary.rows.items[row].label, !sweep_cell_is_model(summary.rows.items[row].cell)};
    for (size_t column = 0; column < summary.shots.count; column++)
        steps[column] = size_name(&summary.arena, summary.shots.items[column]);
    chart_write(out, &chart);
    summary_free(&summary);
}

int64_t sweep_count_diverged(const Sweep *sweep) {
    int64_t diverged = 0;
    for (size_t i = 0; i < sweep->cells.count; i++)
        diverged += sweep->cells.items[i].outcome.diverged != 0;
    return diverged;
}

void sweep_describe(Buffer *out, const Sweep *sweep) {
    buffer_printf(out, "cells         %zu, of which %" PRId64 " diverged\n", sweep->cells.count,
                  sweep_count_diverged(sweep));
    buffer_printf(out, "train         %.*s\n", STR_ARGS(sweep->train));
    if (sweep->dev.size > 0)
        buffer_printf(out, "dev           %.*s\n", STR_ARGS(sweep->dev));
    buffer_printf(out, "test          %.*s\n\nMean ± standard deviation over seeds\n\n",
                  STR_ARGS(sweep->test));
    sweep_write_markdown(out, sweep);
}

void sweep_describe_cell(Buffer *out, const SweepCell *cell) {
    if (!sweep_cell_is_model(cell)) {
        buffer_printf(out, "%.*s alone", STR_ARGS(cell->rules));
        return;
    }
    buffer_append(out, cell->preset);
    if (cell->variant.size > 0)
        buffer_printf(out, ", %.*s", STR_ARGS(cell->variant));
    if (cell->rules.size > 0)
        buffer_printf(out, ", %.*s", STR_ARGS(cell->rules));
    if (!str_is(cell->heads, "both"))
        buffer_printf(out, ", %.*s head", STR_ARGS(cell->heads));
    if (cell->shots > 0)
        buffer_printf(out, ", %" PRId64 " shot%s", cell->shots, plural(cell->shots));
    buffer_printf(out, ", seed %" PRId64, cell->seed);
}

void sweep_describe_outcome(Buffer *out, const SweepOutcome *outcome) {
    buffer_append(out, outcome->diverged ? STR(": diverged") : STR(":"));
    for (int score = 0; score < SCORE_COUNT; score += SCORES_A_HEAD)
        if (!isnan(outcome->scores[score]))
            buffer_printf(out, " %s %.2f", SWEEP_SCORE_NAMES[score], outcome->scores[score]);
}
