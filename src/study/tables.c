#include "study/tables.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "study/chart.h"
#include "study/digest.h"
#include "write/cell.h"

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
static void add_markdown_table(Buffer *out, Digest *digest, size_t first) {
    const size_t sizes = digest->shots.count;
    buffer_printf(out, "| %s model |", TITLES[first].head);
    for (size_t i = 0; i < SCORES_A_HEAD * sizes; i++)
        buffer_printf(out, " %s, %s |", TITLES[first + i / sizes].name,
                      size_name(&digest->arena, digest->shots.items[i % sizes]).data);
    buffer_printf(out, "\n|---|");
    for (size_t i = 0; i < SCORES_A_HEAD * sizes; i++)
        buffer_printf(out, "--:|");
    for (size_t row = 0; row < digest->rows.count; row++) {
        buffer_printf(out, "\n| ");
        add_markdown_text(out, digest->rows.items[row].label);
        buffer_printf(out, " |");
        for (size_t i = 0; i < SCORES_A_HEAD * sizes; i++) {
            add_spread(out, digest_spread(digest, row, i % sizes, (SweepScore)(first + i / sizes)));
            buffer_printf(out, " |");
        }
    }
    buffer_push(out, '\n');
}

void sweep_write_markdown(Buffer *out, const Sweep *sweep) {
    Digest digest = digest_make(sweep);
    const size_t start = out->count;
    for (size_t first = 0; first < SCORE_COUNT; first += SCORES_A_HEAD)
        if (digest.measured[first]) {
            buffer_append(out, out->count > start ? STR("\n") : STR(""));
            add_markdown_table(out, &digest, first);
        }
    digest_free(&digest);
}

static void add_json_table(JsonWriter *json, Digest *digest, SweepScore score) {
    Buffer text = {0};
    json_put_text(json, "title",
                  arena_printf(&digest->arena, "%s %s", TITLES[score].head, TITLES[score].name));
    json_put_integer(json, "total", (int64_t)digest->rows.count);
    json_open(json, "rows", JSON_ARRAY);
    json_open(json, NULL, JSON_ARRAY);
    json_put_text(json, NULL, STR("Model"));
    for (size_t column = 0; column < digest->shots.count; column++)
        json_put_text(json, NULL, size_name(&digest->arena, digest->shots.items[column]));
    json_close(json);
    for (size_t row = 0; row < digest->rows.count && json_has_room(json); row++) {
        json_open(json, NULL, JSON_ARRAY);
        json_put_text(json, NULL, digest->rows.items[row].label);
        for (size_t column = 0; column < digest->shots.count; column++) {
            text.count = 0;
            add_spread(&text, digest_spread(digest, row, column, score));
            json_put_text(json, NULL, str_trim(buffer_str(&text)));
        }
        json_close(json);
    }
    json_close(json);
    VECTOR_FREE(text);
}

void sweep_write_json_tables(JsonWriter *json, const Sweep *sweep) {
    Digest digest = digest_make(sweep);
    json_open(json, "tables", JSON_ARRAY);
    for (int score = 0; score < SCORE_COUNT; score++)
        if (digest.measured[score]) {
            json_open(json, NULL, JSON_OBJECT);
            add_json_table(json, &digest, (SweepScore)score);
            json_close(json);
        }
    json_close(json);
    digest_free(&digest);
}

static void add_csv_number(Buffer *out, double number, bool known) {
    buffer_push(out, ',');
    if (known)
        buffer_printf(out, "%.4f", number);
}

static void add_csv_line(Buffer *out, const SweepCell *cell, int shots, int score, const Spread *spread) {
    cell_write(out, sweep_cell_is_model(cell) ? cell->preset : STR("rules alone"), ',');
    cell_write(out, cell->rules, ',');
    cell_write(out, cell->variant, ',');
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
    Digest digest = digest_make(sweep);
    buffer_printf(out, "preset,rules,variant,shots,score,runs,diverged,mean,sd,min,max\r\n");
    for (size_t row = 0; row < digest.rows.count; row++)
        for (size_t column = 0; column < digest.shots.count; column++)
            for (int score = 0; score < SCORE_COUNT; score++) {
                const Spread *spread = digest_spread(&digest, row, column, (SweepScore)score);
                if (digest.measured[score] && spread->runs + spread->diverged > 0)
                    add_csv_line(out, digest.rows.items[row].cell, digest.shots.items[column], score, spread);
            }
    digest_free(&digest);
}

static ChartPanel make_panel(Digest *digest, int score) {
    ChartPoint *points = ARENA_ARRAY(&digest->arena, ChartPoint, digest->rows.count * digest->shots.count);
    for (size_t i = 0; i < digest->rows.count * digest->shots.count; i++) {
        const Spread *spread =
            digest_spread(digest, i / digest->shots.count, i % digest->shots.count, (SweepScore)score);
        points[i] = (ChartPoint){spread->runs > 0 ? spread->mean : (double)NAN,
                                 spread->runs > 1 ? spread->deviation : 0};
    }
    return (ChartPanel){arena_printf(&digest->arena, "%s %s (%%)", TITLES[score].head, TITLES[score].name),
                        points};
}

void sweep_write_svg(Buffer *out, const Sweep *sweep) {
    Digest digest = digest_make(sweep);
    ChartPanel panels[SCORE_COUNT];
    ChartSeries *series = ARENA_ARRAY(&digest.arena, ChartSeries, digest.rows.count);
    Str *steps = ARENA_ARRAY(&digest.arena, Str, digest.shots.count);
    Chart chart = {panels, series, steps, 0, (int)digest.rows.count, (int)digest.shots.count};
    for (int score = 0; score < SCORE_COUNT; score++)
        if (digest.measured[score])
            panels[chart.panel_count++] = make_panel(&digest, score);
    for (size_t row = 0; row < digest.rows.count; row++)
        series[row] =
            (ChartSeries){digest.rows.items[row].label, !sweep_cell_is_model(digest.rows.items[row].cell)};
    for (size_t column = 0; column < digest.shots.count; column++)
        steps[column] = size_name(&digest.arena, digest.shots.items[column]);
    chart_write(out, &chart);
    digest_free(&digest);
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
