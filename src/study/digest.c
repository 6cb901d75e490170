#include "study/digest.h"

#include <math.h>

typedef struct {
    bool presets, rules, variants;
} Differences;

static Differences find_differences(const Sweep *sweep) {
    Differences differ = {0};
    for (size_t i = 0; i < sweep->cells.count; i++) {
        const SweepCell *first = &sweep->cells.items[0];
        const SweepCell *cell = &sweep->cells.items[i];
        differ.presets |= sweep_cell_is_model(cell) && !str_equal(cell->preset, first->preset);
        differ.variants |= sweep_cell_is_model(cell) && !str_equal(cell->variant, first->variant);
        differ.rules |= !str_equal(cell->rules, first->rules);
    }
    return differ;
}

static void add_part(Buffer *label, Str part) {
    if (part.size > 0)
        buffer_printf(label, "%s%.*s", label->count > 0 ? ", " : "", STR_ARGS(part));
}

static void write_label(Buffer *label, const SweepCell *cell, Differences differ) {
    label->count = 0;
    if (!sweep_cell_is_model(cell))
        add_part(label, STR("rules alone"));
    else if (differ.presets || !differ.variants)
        add_part(label, cell->preset);
    add_part(label, cell->variant);
    if (differ.rules)
        add_part(label, cell->rules);
}

/* Returns each cell's row. */
static int *list_rows(Digest *digest, const Sweep *sweep) {
    const Differences differ = find_differences(sweep);
    int *rows = ARENA_ARRAY(&digest->arena, int, sweep->cells.count);
    Dict labels = {0};
    Buffer label = {0};
    for (size_t i = 0; i < sweep->cells.count; i++) {
        write_label(&label, &sweep->cells.items[i], differ);
        rows[i] = dict_add(&labels, buffer_str(&label));
        if ((size_t)rows[i] == digest->rows.count)
            VECTOR_PUSH(digest->rows,
                        (DigestRow){arena_str(&digest->arena, buffer_str(&label)), &sweep->cells.items[i]});
    }
    VECTOR_FREE(label);
    dict_free(&labels);
    return rows;
}

static void list_columns(Digest *digest, const Sweep *sweep) {
    bool all = false;
    for (size_t i = 0; i < sweep->cells.count; i++) {
        const SweepCell *cell = &sweep->cells.items[i];
        all |= sweep_cell_is_model(cell) && cell->shots == 0;
        if (cell->shots > 0)
            VECTOR_PUSH(digest->shots, (int)cell->shots);
    }
    digest->shots.count = ints_sort_unique(digest->shots.items, digest->shots.count);
    if (all)
        VECTOR_PUSH(digest->shots, 0);
}

static Spread *spread_at(const Digest *digest, size_t row, size_t column, int score) {
    return &digest->spreads[(row * digest->shots.count + column) * SCORE_COUNT + (size_t)score];
}

const Spread *digest_spread(const Digest *digest, size_t row, size_t column, SweepScore score) {
    return spread_at(digest, row, column, (int)score);
}

/* Welford's update: until the end, `deviation` holds the sum of squared differences from the mean. */
static void add_run(Spread *spread, double value) {
    const double step = value - spread->mean;
    spread->least = spread->runs > 0 ? MIN(spread->least, value) : value;
    spread->most = MAX(spread->most, value);
    spread->mean += step / ++spread->runs;
    spread->deviation += step * (value - spread->mean);
}

static void add_cell(Digest *digest, const SweepCell *cell, size_t row, size_t column) {
    for (int score = 0; score < SCORE_COUNT; score++) {
        Spread *spread = spread_at(digest, row, column, score);
        if (!isnan(cell->outcome.scores[score]))
            add_run(spread, cell->outcome.scores[score]);
        else if (cell->outcome.diverged && !str_is(cell->heads, score < SCORE_SLOT_F1 ? "slot" : "intent"))
            spread->diverged++;
        digest->measured[score] |= sweep_cell_is_model(cell) && spread->runs + spread->diverged > 0;
    }
}

Digest digest_make(const Sweep *sweep) {
    Digest digest = {0};
    const int *rows = list_rows(&digest, sweep);
    list_columns(&digest, sweep);
    const size_t count = digest.rows.count * digest.shots.count * SCORE_COUNT;
    digest.spreads = ARENA_ZEROED(&digest.arena, Spread, count);
    for (size_t i = 0; i < sweep->cells.count; i++) {
        const SweepCell *cell = &sweep->cells.items[i];
        for (size_t column = 0; column < digest.shots.count; column++)
            if (!sweep_cell_is_model(cell) || cell->shots == digest.shots.items[column])
                add_cell(&digest, cell, (size_t)rows[i], column);
    }
    for (Spread *spread = digest.spreads; spread < digest.spreads + count; spread++)
        spread->deviation = spread->runs > 1 ? sqrt(spread->deviation / (spread->runs - 1)) : (double)NAN;
    return digest;
}

void digest_free(Digest *digest) {
    VECTOR_FREE(digest->rows);
    VECTOR_FREE(digest->shots);
    arena_free(&digest->arena);
}
