#include "store/result.h"

const StoreFormat RESULT_FORMAT = {"result", 1};

typedef struct {
    const char *name;
    size_t offset;
} Member;

#define MEMBER(name, member) \
    { name, offsetof(ResultHeader, member) }
#define MEMBER_OF(header, member, type) ((type *)(void *)((char *)(header) + (member).offset))
#define CONST_MEMBER_OF(header, member, type) \
    ((const type *)(const void *)((const char *)(header) + (member).offset))

static const Member TEXTS[] = {MEMBER("model", model), MEMBER("model_checksum", model_checksum),
                               MEMBER("options", options)};

static const Member STRING_TABLES[] = {
    MEMBER("rules/name", rule_names),           MEMBER("rules/source", rule_sources),
    MEMBER("rule_files/name", rule_file_names), MEMBER("rule_files/content", rule_file_contents),
    MEMBER("inputs/path", input_paths),         MEMBER("inputs/checksum", input_checksums),
    MEMBER("inputs/error", input_errors),
};

static const Member COUNT_TABLES[] = {
    MEMBER("inputs/size", input_sizes),      MEMBER("inputs/rows", input_rows),
    MEMBER("counts/intents", intent_counts), MEMBER("counts/slots", slot_counts),
    MEMBER("counts/rules", fired_counts),    MEMBER("counts/gave_up", gave_up_counts),
    MEMBER("units/hash", unit_hashes),       MEMBER("units/rows", unit_rows),
    MEMBER("units/line", unit_lines),
};

void result_header_write(const ResultHeader *header, Store *store) {
    Str statuses[ROW_STATUS_COUNT];
    for (int status = 0; status < ROW_STATUS_COUNT; status++)
        statuses[status] = str_from(ROW_STATUS_NAMES[status]);
    store_put_strings(store, "labels/status", &(StrVector){statuses, ROW_STATUS_COUNT, 0});
    store_put_strings(store, "labels/intents", &header->intents.keys);
    store_put_strings(store, "labels/slots", &header->slots.keys);
    store_put_array(store, "counts/status", TYPE_INT64, header->status_counts, ROW_STATUS_COUNT, 0);
    store_put_integer(store, "repaired_rows", header->repaired);
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        store_put_text(store, TEXTS[i].name, *CONST_MEMBER_OF(header, TEXTS[i], Str));
    for (size_t i = 0; i < COUNT_OF(STRING_TABLES); i++)
        store_put_strings(store, STRING_TABLES[i].name, CONST_MEMBER_OF(header, STRING_TABLES[i], StrVector));
    for (size_t i = 0; i < COUNT_OF(COUNT_TABLES); i++) {
        const CountVector *counts = CONST_MEMBER_OF(header, COUNT_TABLES[i], CountVector);
        store_put_array(store, COUNT_TABLES[i].name, TYPE_INT64, counts->items, (int64_t)counts->count, 0);
    }
}

static bool tables_agree(const ResultHeader *h) {
    const size_t inputs = h->input_paths.count;
    const size_t rules = h->rule_names.count;
    return h->input_checksums.count == inputs && h->input_errors.count == inputs &&
           h->input_sizes.count == inputs && h->input_rows.count == inputs &&
           h->rule_sources.count == rules && h->fired_counts.count == rules &&
           h->gave_up_counts.count == rules && h->rule_file_names.count == h->rule_file_contents.count &&
           h->intent_counts.count == h->intents.keys.count && h->slot_counts.count == h->slots.keys.count;
}

static bool sums_to(const CountVector *counts, int64_t total, int64_t most) {
    for (size_t i = 0; i < counts->count; total -= counts->items[i++])
        if (counts->items[i] < 0 || counts->items[i] > MIN(total, most))
            return false;
    return total == 0;
}

static bool units_agree(const ResultHeader *h) {
    const int64_t rows = result_header_rows(h);
    return h->unit_hashes.count == h->unit_rows.count && h->unit_lines.count == h->unit_rows.count &&
           sums_to(&h->unit_rows, rows, INT32_MAX) && sums_to(&h->input_rows, rows, rows);
}

static void read_header(ResultHeader *header, Store *store) {
    header->version = store_get_text(store, "retag_version", &header->arena);
    store_get_dict(store, "labels/intents", &header->intents);
    store_get_dict(store, "labels/slots", &header->slots);
    store_get_array(store, "counts/status", TYPE_INT64, header->status_counts, ROW_STATUS_COUNT);
    header->repaired = store_get_integer(store, "repaired_rows");
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        *MEMBER_OF(header, TEXTS[i], Str) = store_get_text(store, TEXTS[i].name, &header->arena);
    for (size_t i = 0; i < COUNT_OF(STRING_TABLES); i++)
        store_get_strings(store, STRING_TABLES[i].name, MEMBER_OF(header, STRING_TABLES[i], StrVector),
                          &header->arena);
    for (size_t i = 0; i < COUNT_OF(COUNT_TABLES); i++) {
        CountVector *counts = MEMBER_OF(header, COUNT_TABLES[i], CountVector);
        const int64_t length = store_length(store, COUNT_TABLES[i].name);
        VECTOR_ZERO(*counts, length);
        store_get_array(store, COUNT_TABLES[i].name, TYPE_INT64, counts->items, length);
    }
    if (!tables_agree(header) || !units_agree(header) ||
        store_length(store, COLUMNS[COLUMN_STATUS].name) != result_header_rows(header))
        store_reject(store, "a table's length");
}

void result_header_free(ResultHeader *header) {
    dict_free(&header->intents);
    dict_free(&header->slots);
    for (size_t i = 0; i < COUNT_OF(STRING_TABLES); i++)
        VECTOR_FREE(*MEMBER_OF(header, STRING_TABLES[i], StrVector));
    for (size_t i = 0; i < COUNT_OF(COUNT_TABLES); i++)
        VECTOR_FREE(*MEMBER_OF(header, COUNT_TABLES[i], CountVector));
    arena_free(&header->arena);
}

int64_t result_header_rows(const ResultHeader *header) {
    int64_t rows = 0;
    for (int status = 0; status < ROW_STATUS_COUNT; status++)
        rows += header->status_counts[status];
    return rows;
}

bool result_header_is_redacted(const ResultHeader *header) {
    return str_starts_with(header->options, RESULT_REDACTED) ||
           str_search(header->options, "\n" RESULT_REDACTED) < header->options.size;
}

static Result *read_result(Store *store, Error *error) {
    if (store == NULL)
        return NULL;
    Result *result = NEW(Result);
    result->store = store;
    read_header(&result->header, store);
    if (store_check(store, error))
        return result;
    result_close(result);
    return NULL;
}

Result *result_open(const char *path, Error *error) {
    return read_result(store_open(path, &RESULT_FORMAT, error), error);
}

Result *result_reopen(const char *path, uint64_t checksum, Error *error) {
    return read_result(store_reopen(path, &RESULT_FORMAT, checksum, error), error);
}

void result_close(Result *result) {
    if (result == NULL)
        return;
    store_close(result->store);
    result_header_free(&result->header);
    block_free(&result->block);
    free(result);
}

enum { BLOCK_ROWS = 8192, BLOCK_VALUES = 16 << 20 };

static int64_t *read_slice(Result *result, Column column, int64_t first, int64_t count) {
    Buffer *buffer = &result->block.columns[column];
    VECTOR_ZERO(*buffer, (size_t)count * store_type_size(COLUMNS[column].type));
    store_get_column(result->store, COLUMNS[column].name, COLUMNS[column].type, buffer->items, first, count);
    return (int64_t *)(void *)buffer->items;
}

/* Reads every offsets column, and returns how many of the rows fit in a block. */
static int64_t read_offsets(Result *result, int64_t first, int64_t rows) {
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        if (COLUMNS[column].shape != SHAPE_OFFSETS)
            continue;
        const int64_t *offsets = read_slice(result, column, first, rows + 1);
        for (int64_t i = 0; i < rows; i++) {
            if (offsets[i] < 0 || offsets[i + 1] < offsets[i] || offsets[i + 1] - offsets[i] > INT32_MAX) {
                store_reject(result->store, COLUMNS[column].name);
                return 0;
            }
            if (offsets[i + 1] - offsets[0] > BLOCK_VALUES)
                rows = i + 1;
        }
    }
    return rows;
}

static void read_block(Result *result, int64_t first) {
    const int64_t rows =
        read_offsets(result, first, MIN(BLOCK_ROWS, result_header_rows(&result->header) - first));
    int64_t start = 0;
    int64_t count = 0;
    result->block_start = first;
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        Buffer *buffer = &result->block.columns[column];
        if (COLUMNS[column].shape == SHAPE_ROW) {
            read_slice(result, column, first, rows);
        } else if (COLUMNS[column].shape == SHAPE_VALUES) {
            read_slice(result, column, start, count);
        } else if (rows > 0) {
            int64_t *offsets = (int64_t *)(void *)buffer->items;
            start = offsets[0];
            count = offsets[rows] - start;
            for (int64_t i = 0; i < rows; i++)
                offsets[i] = offsets[i + 1] - start;
            buffer->count = (size_t)rows * sizeof *offsets;
        }
    }
}

static bool all_below(const int32_t *values, int count, size_t limit) {
    for (int i = 0; i < count; i++)
        if (values[i] < 0 || (size_t)values[i] >= limit)
            return false;
    return true;
}

static bool is_valid(const ResultRow *row, const ResultHeader *header) {
    for (int i = 0; i < row->slot_count; i++)
        if (row->slot_starts[i] < (i > 0 ? row->slot_ends[i - 1] : 0) ||
            row->slot_ends[i] <= row->slot_starts[i])
            return false;
    return row->status < ROW_STATUS_COUNT && all_below(&row->file, 1, header->input_paths.count) &&
           all_below(&row->intent, row->intent != NONE, header->intents.keys.count) &&
           all_below(row->slot_labels, row->slot_count, header->slots.keys.count) &&
           all_below(row->fired, row->fired_count, header->rule_names.count) &&
           all_below(row->gave_up, row->gave_up_count, header->rule_names.count) &&
           all_below(row->constraints, row->constraint_count, header->rule_names.count);
}

bool result_row(Result *result, int64_t index, ResultRow *row, Error *error) {
    if (index < result->block_start || index >= result->block_start + block_rows(&result->block))
        read_block(result, index);
    if (!store_check(result->store, error))
        return false;
    *row = block_row(&result->block, (int)(index - result->block_start));
    if (!is_valid(row, &result->header))
        store_reject(result->store, "a row");
    return store_check(result->store, error);
}
