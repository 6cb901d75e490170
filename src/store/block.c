#include "store/block.h"

const char *const ROW_STATUS_NAMES[ROW_STATUS_COUNT] = {"labelled", "empty", "rejected"};

const ColumnSpec COLUMNS[COLUMN_COUNT] = {
    [COLUMN_STATUS] = {"rows/status", TYPE_UINT8, SHAPE_ROW},
    [COLUMN_FLAGS] = {"rows/flags", TYPE_UINT8, SHAPE_ROW},
    [COLUMN_FILE] = {"rows/file", TYPE_INT32, SHAPE_ROW},
    [COLUMN_LINE] = {"rows/line", TYPE_INT64, SHAPE_ROW},
    [COLUMN_INTENT] = {"rows/intent", TYPE_INT32, SHAPE_ROW},
    [COLUMN_CONFIDENCE] = {"rows/confidence", TYPE_FLOAT32, SHAPE_ROW},
    [COLUMN_TEXT_OFFSETS] = {"rows/text/offsets", TYPE_INT64, SHAPE_OFFSETS},
    [COLUMN_TEXT] = {"rows/text/values", TYPE_UINT8, SHAPE_VALUES},
    [COLUMN_ID_OFFSETS] = {"rows/id/offsets", TYPE_INT64, SHAPE_OFFSETS},
    [COLUMN_ID] = {"rows/id/values", TYPE_UINT8, SHAPE_VALUES},
    [COLUMN_REASON_OFFSETS] = {"rows/reason/offsets", TYPE_INT64, SHAPE_OFFSETS},
    [COLUMN_REASON] = {"rows/reason/values", TYPE_UINT8, SHAPE_VALUES},
    [COLUMN_EXTRA_OFFSETS] = {"rows/columns/offsets", TYPE_INT64, SHAPE_OFFSETS},
    [COLUMN_EXTRA] = {"rows/columns/values", TYPE_UINT8, SHAPE_VALUES},
    [COLUMN_SLOT_OFFSETS] = {"rows/slots/offsets", TYPE_INT64, SHAPE_OFFSETS},
    [COLUMN_SLOT_LABEL] = {"rows/slots/label", TYPE_INT32, SHAPE_VALUES},
    [COLUMN_SLOT_START] = {"rows/slots/start", TYPE_INT32, SHAPE_VALUES},
    [COLUMN_SLOT_END] = {"rows/slots/end", TYPE_INT32, SHAPE_VALUES},
    [COLUMN_VALUE_OFFSETS] = {"rows/slot_values/offsets", TYPE_INT64, SHAPE_OFFSETS},
    [COLUMN_VALUE] = {"rows/slot_values/values", TYPE_UINT8, SHAPE_VALUES},
    [COLUMN_FIRED_OFFSETS] = {"rows/rules/offsets", TYPE_INT64, SHAPE_OFFSETS},
    [COLUMN_FIRED] = {"rows/rules/values", TYPE_INT32, SHAPE_VALUES},
    [COLUMN_GAVE_UP_OFFSETS] = {"rows/gave_up/offsets", TYPE_INT64, SHAPE_OFFSETS},
    [COLUMN_GAVE_UP] = {"rows/gave_up/values", TYPE_INT32, SHAPE_VALUES},
    [COLUMN_CONSTRAINT_OFFSETS] = {"rows/constraints/offsets", TYPE_INT64, SHAPE_OFFSETS},
    [COLUMN_CONSTRAINT] = {"rows/constraints/values", TYPE_INT32, SHAPE_VALUES},
};

#define ADD_VALUE(block, column, value) \
    buffer_append_bytes(&(block)->columns[column], &(value), sizeof(value))
#define VALUES(block, column, type) ((const type *)(const void *)buffer_str(&(block)->columns[column]).data)

static inline void add_text(Block *block, Column offsets, Str text) {
    buffer_append(&block->columns[offsets + 1], text);
    const int64_t end = (int64_t)block->columns[offsets + 1].count;
    ADD_VALUE(block, offsets, end);
}

static inline void add_numbers(Block *block, Column offsets, const int32_t *values, int count) {
    buffer_append_bytes(&block->columns[offsets + 1], values, (size_t)count * sizeof *values);
    const int64_t end = (int64_t)(block->columns[offsets + 1].count / sizeof *values);
    ADD_VALUE(block, offsets, end);
}

void block_add_input(Block *block, const ResultRow *row) {
    ADD_VALUE(block, COLUMN_FLAGS, row->flags);
    ADD_VALUE(block, COLUMN_FILE, row->file);
    ADD_VALUE(block, COLUMN_LINE, row->line);
    add_text(block, COLUMN_TEXT_OFFSETS, row->text);
    add_text(block, COLUMN_ID_OFFSETS, row->id);
    add_text(block, COLUMN_REASON_OFFSETS, row->reason);
    add_text(block, COLUMN_EXTRA_OFFSETS, row->extra);
}

void block_add_labels(Block *block, const ResultRow *row) {
    ADD_VALUE(block, COLUMN_STATUS, row->status);
    ADD_VALUE(block, COLUMN_INTENT, row->intent);
    ADD_VALUE(block, COLUMN_CONFIDENCE, row->confidence);
    add_numbers(block, COLUMN_SLOT_OFFSETS, row->slot_labels, row->slot_count);
    buffer_append_bytes(&block->columns[COLUMN_SLOT_START], row->slot_starts,
                        (size_t)row->slot_count * sizeof(int32_t));
    buffer_append_bytes(&block->columns[COLUMN_SLOT_END], row->slot_ends,
                        (size_t)row->slot_count * sizeof(int32_t));
    add_text(block, COLUMN_VALUE_OFFSETS, row->slot_values);
    add_numbers(block, COLUMN_FIRED_OFFSETS, row->fired, row->fired_count);
    add_numbers(block, COLUMN_GAVE_UP_OFFSETS, row->gave_up, row->gave_up_count);
    add_numbers(block, COLUMN_CONSTRAINT_OFFSETS, row->constraints, row->constraint_count);
}

static size_t row_start(const Block *block, Column offsets, int index) {
    return index > 0 ? (size_t)VALUES(block, offsets, int64_t)[index - 1] : 0;
}

static int row_length(const Block *block, Column offsets, int index) {
    return (int)(row_start(block, offsets, index + 1) - row_start(block, offsets, index));
}

static Str row_text(const Block *block, Column offsets, int index) {
    return str_slice(buffer_str(&block->columns[offsets + 1]), row_start(block, offsets, index),
                     row_start(block, offsets, index + 1));
}

Str block_text(const Block *block, int index) {
    return row_text(block, COLUMN_TEXT_OFFSETS, index);
}

ResultRow block_row(const Block *block, int index) {
    const size_t first_slot = row_start(block, COLUMN_SLOT_OFFSETS, index);
    return (ResultRow){
        .status = VALUES(block, COLUMN_STATUS, uint8_t)[index],
        .flags = VALUES(block, COLUMN_FLAGS, uint8_t)[index],
        .file = VALUES(block, COLUMN_FILE, int32_t)[index],
        .line = VALUES(block, COLUMN_LINE, int64_t)[index],
        .intent = VALUES(block, COLUMN_INTENT, int32_t)[index],
        .confidence = VALUES(block, COLUMN_CONFIDENCE, float)[index],
        .text = row_text(block, COLUMN_TEXT_OFFSETS, index),
        .id = row_text(block, COLUMN_ID_OFFSETS, index),
        .reason = row_text(block, COLUMN_REASON_OFFSETS, index),
        .extra = row_text(block, COLUMN_EXTRA_OFFSETS, index),
        .slot_count = row_length(block, COLUMN_SLOT_OFFSETS, index),
        .slot_labels = VALUES(block, COLUMN_SLOT_LABEL, int32_t) + first_slot,
        .slot_starts = VALUES(block, COLUMN_SLOT_START, int32_t) + first_slot,
        .slot_ends = VALUES(block, COLUMN_SLOT_END, int32_t) + first_slot,
        .slot_values = row_text(block, COLUMN_VALUE_OFFSETS, index),
        .fired_count = row_length(block, COLUMN_FIRED_OFFSETS, index),
        .fired = VALUES(block, COLUMN_FIRED, int32_t) + row_start(block, COLUMN_FIRED_OFFSETS, index),
        .gave_up_count = row_length(block, COLUMN_GAVE_UP_OFFSETS, index),
        .gave_up = VALUES(block, COLUMN_GAVE_UP, int32_t) + row_start(block, COLUMN_GAVE_UP_OFFSETS, index),
        .constraint_count = row_length(block, COLUMN_CONSTRAINT_OFFSETS, index),
        .constraints =
            VALUES(block, COLUMN_CONSTRAINT, int32_t) + row_start(block, COLUMN_CONSTRAINT_OFFSETS, index),
    };
}

void block_clear(Block *block) {
    for (int column = 0; column < COLUMN_COUNT; column++)
        block->columns[column].count = 0;
}

void block_free(Block *block) {
    for (int column = 0; column < COLUMN_COUNT; column++)
        VECTOR_FREE(block->columns[column]);
}
