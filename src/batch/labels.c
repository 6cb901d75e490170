#include "batch/labels.h"

typedef struct {
    Column intent, label, start, end;
} LabelColumns;

static const LabelColumns SETS[] = {
    [SET_PREDICTED] = {COLUMN_INTENT, COLUMN_SLOT_LABEL, COLUMN_SLOT_START, COLUMN_SLOT_END},
    [SET_GOLD] = {COLUMN_GOLD_INTENT, COLUMN_GOLD_LABEL, COLUMN_GOLD_START, COLUMN_GOLD_END},
};

static int item_at(const Batch *batch, Column column, int row, int index) {
    const NumberList list = batch_list(batch, column, row);
    return index < list.count ? list.items[index] : 0;
}

Span batch_span(const Batch *batch, ColumnSet set, int row, int index) {
    const LabelColumns *columns = &SETS[set];
    return (Span){legend_name(batch->legend, NAMES_SLOTS, item_at(batch, columns->label, row, index)),
                  item_at(batch, columns->start, row, index), item_at(batch, columns->end, row, index),
                  set == SET_GOLD && item_at(batch, COLUMN_GOLD_LOOSE, row, index) != 0};
}

Labels batch_labels(const Batch *batch, ColumnSet set, int row, Arena *arena) {
    const int count = batch_span_count(batch, set, row);
    Span *spans = ARENA_ARRAY(arena, Span, count);
    for (int i = 0; i < count; i++)
        spans[i] = batch_span(batch, set, row, i);
    return (Labels){batch_intent(batch, set, row), spans, count};
}

void batch_set_labels(Batch *batch, ColumnSet set, int row, const Labels *labels) {
    const LabelColumns *columns = &SETS[set];
    const size_t count = (size_t)labels->span_count;
    batch_set_name(batch, columns->intent, row, labels->intent);
    int32_t *names = batch_place_items(batch, columns->label, row, count);
    int32_t *starts = batch_place_items(batch, columns->start, row, count);
    int32_t *ends = batch_place_items(batch, columns->end, row, count);
    int32_t *loose = set == SET_GOLD ? batch_place_items(batch, COLUMN_GOLD_LOOSE, row, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        names[i] = dict_add(&batch->legend->tables[NAMES_SLOTS], labels->spans[i].label);
        starts[i] = labels->spans[i].start;
        ends[i] = labels->spans[i].end;
        if (loose != NULL)
            loose[i] = labels->spans[i].loose;
    }
}

void batch_set_slot_lines(Batch *batch, Column column, int row, Str lines) {
    while (str_ends_with(lines, "\n"))
        lines.size--;
    batch_set_text(batch, column, row, lines);
}

void batch_keep_first_intent(Batch *batch) {
    for (int row = 0; row < batch->rows; row++) {
        const Str intent = batch_intent(batch, SET_GOLD, row);
        if (!str_starts_with(intent, "#"))
            batch_set_name(batch, COLUMN_GOLD_INTENT, row, str_slice(intent, 0, str_find(intent, '#')));
    }
}

uint64_t batch_hash_gold(const Batch *batch, uint64_t hash) {
    const size_t rows = (size_t)batch->rows;
    hash = str_hash(STR_OF(rows), hash);
    for (int row = 0; row < batch->rows; row++) {
        hash = str_hash(batch_text(batch, COLUMN_TEXT, row), hash + batch_knows_slots(batch, row));
        hash = str_hash(batch_intent(batch, SET_GOLD, row), hash);
        if (batch_in_call(batch, row) || batch_text(batch, COLUMN_SPEAKER, row).size > 0)
            hash = str_hash(batch_text(batch, COLUMN_SPEAKER, row),
                            hash + (uint64_t)batch_number(batch, COLUMN_TURN, row));
        if (batch_number(batch, COLUMN_GOLD_REASON, row) != NONE)
            hash = str_hash(batch_name(batch, COLUMN_GOLD_REASON, row), hash);
        for (int i = 0; i < batch_span_count(batch, SET_GOLD, row); i++) {
            const Span span = batch_span(batch, SET_GOLD, row, i);
            const int place[] = {span.start, span.end, span.loose};
            hash = str_hash(span.label, str_hash(STR_OF(place), hash));
        }
    }
    return hash;
}
