#include "store/result.h"

const StoreFormat RESULT_FORMAT = {"result", 2};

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
    MEMBER("rules/source", rule_sources),
    MEMBER("rule_files/name", rule_file_names),
    MEMBER("rule_files/content", rule_file_contents),
    MEMBER("inputs/checksum", input_checksums),
    MEMBER("inputs/error", input_errors),
};

static const Member COUNT_TABLES[] = {
    MEMBER("inputs/size", input_sizes), MEMBER("inputs/rows", input_rows), MEMBER("units/hash", unit_hashes),
    MEMBER("units/rows", unit_rows),    MEMBER("units/line", unit_lines),
};

static bool in_one_group(const char *a, const char *b) {
    return strncmp(a, b, str_find(str_from(a), '/') + 1) == 0;
}

static void put_counts(Store *store, const char *name, const CountVector *counts) {
    store_put_array(store, name, TYPE_INT64, counts->items, (int64_t)counts->count, 0);
}

static void write_group(const ResultHeader *header, Store *store, const char *group) {
    for (NameTable table = NAMES_NONE + 1; table < NAME_TABLE_COUNT; table++)
        if (in_one_group(NAME_TABLES[table].path, group))
            store_put_strings(store, NAME_TABLES[table].path, result_names(header, table));
    for (size_t i = 0; i < COUNT_OF(STRING_TABLES); i++)
        if (in_one_group(STRING_TABLES[i].name, group))
            store_put_strings(store, STRING_TABLES[i].name,
                              CONST_MEMBER_OF(header, STRING_TABLES[i], StrVector));
    for (size_t i = 0; i < COUNT_OF(COUNT_TABLES); i++)
        if (in_one_group(COUNT_TABLES[i].name, group))
            put_counts(store, COUNT_TABLES[i].name, CONST_MEMBER_OF(header, COUNT_TABLES[i], CountVector));
}

void result_header_write(const ResultHeader *header, Store *store) {
    write_group(header, store, "labels/");
    store_put_array(store, "counts/status", TYPE_INT64, header->status_counts, ROW_STATUS_COUNT, 0);
    store_put_integer(store, "repaired_rows", header->repaired);
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        store_put_text(store, TEXTS[i].name, *CONST_MEMBER_OF(header, TEXTS[i], Str));
    store_put_text(store, "topics", header->topics);
    write_group(header, store, "rules/");
    write_group(header, store, "rule_files/");
    write_group(header, store, "inputs/");
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (COLUMNS[column].counts != NULL)
            put_counts(store, COLUMNS[column].counts, &header->counts[column]);
    write_group(header, store, "units/");
    put_counts(store, "units/calls", &header->unit_calls);
}

static bool tables_agree(const ResultHeader *h) {
    const size_t inputs = result_names(h, NAMES_FILES)->count;
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (COLUMNS[column].counts != NULL &&
            h->counts[column].count != result_names(h, COLUMNS[column].names)->count)
            return false;
    return h->input_checksums.count == inputs && h->input_errors.count == inputs &&
           h->input_sizes.count == inputs && h->input_rows.count == inputs &&
           h->rule_sources.count == result_names(h, NAMES_RULES)->count &&
           h->rule_file_names.count == h->rule_file_contents.count;
}

static bool sums_to(const CountVector *counts, int64_t total, int64_t most) {
    for (size_t i = 0; i < counts->count; total -= counts->items[i++])
        if (counts->items[i] < 0 || counts->items[i] > MIN(total, most))
            return false;
    return total == 0;
}

static bool units_agree(const ResultHeader *h, int64_t calls) {
    const int64_t rows = result_header_rows(h);
    return h->unit_hashes.count == h->unit_rows.count && h->unit_lines.count == h->unit_rows.count &&
           h->unit_calls.count == h->unit_rows.count && sums_to(&h->unit_calls, calls, INT32_MAX) &&
           sums_to(&h->unit_rows, rows, INT32_MAX) && sums_to(&h->input_rows, rows, rows);
}

static void get_counts(Store *store, const char *name, CountVector *counts) {
    const int64_t length = store_length(store, name);
    VECTOR_ZERO(*counts, length);
    store_get_array(store, name, TYPE_INT64, counts->items, length);
}

static bool is_wanted(const char *name, bool whole) {
    return whole || !(in_one_group(name, "inputs/") || in_one_group(name, "units/"));
}

static void read_legend(ResultHeader *header, Store *store, bool whole) {
    StrVector names = {0};
    for (NameTable table = NAMES_STATUSES + 1; table < NAME_TABLE_COUNT; table++) {
        names.count = 0;
        if (NAME_TABLES[table].since <= store_version(store) && is_wanted(NAME_TABLES[table].path, whole))
            store_get_strings(store, NAME_TABLES[table].path, &names, &header->arena);
        for (size_t i = 0; i < names.count; i++)
            dict_append(&header->legend.tables[table], names.items[i]);
    }
    VECTOR_FREE(names);
}

/* Returns the number of calls. */
static int64_t read_header(ResultHeader *header, Store *store, bool whole) {
    header->version = store_get_text(store, "retag_version", &header->arena);
    read_legend(header, store, whole);
    store_get_array(store, "counts/status", TYPE_INT64, header->status_counts, ROW_STATUS_COUNT);
    header->repaired = store_get_integer(store, "repaired_rows");
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        *MEMBER_OF(header, TEXTS[i], Str) = store_get_text(store, TEXTS[i].name, &header->arena);
    for (size_t i = 0; i < COUNT_OF(STRING_TABLES); i++)
        if (is_wanted(STRING_TABLES[i].name, whole))
            store_get_strings(store, STRING_TABLES[i].name, MEMBER_OF(header, STRING_TABLES[i], StrVector),
                              &header->arena);
    for (size_t i = 0; i < COUNT_OF(COUNT_TABLES); i++)
        if (is_wanted(COUNT_TABLES[i].name, whole))
            get_counts(store, COUNT_TABLES[i].name, MEMBER_OF(header, COUNT_TABLES[i], CountVector));
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (COLUMNS[column].counts != NULL && COLUMNS[column].since <= store_version(store))
            get_counts(store, COLUMNS[column].counts, &header->counts[column]);
    int64_t calls = 0;
    VECTOR_ZERO(header->unit_calls, header->unit_rows.count);
    if (store_version(store) >= COLUMNS[COLUMN_CALL_ROW].since) {
        header->topics = store_get_text(store, "topics", &header->arena);
        if (whole)
            get_counts(store, "units/calls", &header->unit_calls);
        calls = store_length(store, COLUMNS[COLUMN_CALL_ROW].path);
        header->has_turns = store_length(store, COLUMNS[COLUMN_TURN].path) > 0;
    }
    if (!tables_agree(header) || (whole && !units_agree(header, calls)) ||
        store_length(store, COLUMNS[COLUMN_STATUS].path) != result_header_rows(header))
        store_reject(store, "a table's length");
    return calls;
}

void result_header_free(ResultHeader *header) {
    legend_free(&header->legend);
    for (Column column = 0; column < COLUMN_COUNT; column++)
        VECTOR_FREE(header->counts[column]);
    for (size_t i = 0; i < COUNT_OF(STRING_TABLES); i++)
        VECTOR_FREE(*MEMBER_OF(header, STRING_TABLES[i], StrVector));
    for (size_t i = 0; i < COUNT_OF(COUNT_TABLES); i++)
        VECTOR_FREE(*MEMBER_OF(header, COUNT_TABLES[i], CountVector));
    VECTOR_FREE(header->unit_calls);
    arena_free(&header->arena);
}

int64_t result_header_rows(const ResultHeader *header) {
    int64_t rows = 0;
    for (int status = 0; status < ROW_STATUS_COUNT; status++)
        rows += header->status_counts[status];
    return rows;
}

int64_t result_header_calls(const ResultHeader *header) {
    int64_t calls = 0;
    for (size_t i = 0; i < header->unit_calls.count; i++)
        calls += header->unit_calls.items[i];
    return calls;
}

bool result_header_is_redacted(const ResultHeader *header) {
    return str_starts_with(header->options, RESULT_REDACTED) ||
           str_search(header->options, "\n" RESULT_REDACTED) < header->options.size;
}

static Result *read_result(Store *store, bool whole, Error *error) {
    if (store == NULL)
        return NULL;
    Result *result = NEW(Result);
    result->store = store;
    result->batch.legend = result->calls.legend = &result->header.legend;
    result->call_count = read_header(&result->header, store, whole);
    result->file_count = store_length(store, NAME_TABLES[NAMES_FILES].path);
    if (store_check(store, error))
        return result;
    result_close(result);
    return NULL;
}

Result *result_open(const char *path, Error *error) {
    return read_result(store_open(path, &RESULT_FORMAT, error), true, error);
}

Result *result_reopen(const char *path, uint64_t checksum, Error *error) {
    return read_result(store_reopen(path, &RESULT_FORMAT, checksum, error), true, error);
}

Result *result_reopen_rows(const char *path, uint64_t checksum, Error *error) {
    return read_result(store_reopen(path, &RESULT_FORMAT, checksum, error), false, error);
}

void result_close(Result *result) {
    if (result == NULL)
        return;
    store_close(result->store);
    result_header_free(&result->header);
    batch_free(&result->batch);
    batch_free(&result->calls);
    free(result);
}
