/* Holds a result against its layout, and its counts against its rows. */
#include "base/stop.h"
#include "base/utf8.h"
#include "store/result.h"

static void check_columns(Store *store, int64_t rows) {
    int64_t values = 0; /* as the last offsets column has it */
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        const ColumnSpec *spec = &COLUMNS[column];
        int64_t first = 0;
        if (!store_has_type(store, spec->name, spec->type) ||
            store_length(store, spec->name) !=
                (spec->shape == SHAPE_VALUES ? values : rows + (spec->shape == SHAPE_OFFSETS)))
            store_reject(store, spec->name);
        if (spec->shape != SHAPE_OFFSETS)
            continue;
        store_get_slice(store, spec->name, TYPE_INT64, &first, 0, 1);
        store_get_slice(store, spec->name, TYPE_INT64, &values, rows, 1);
        if (first != 0)
            store_reject(store, spec->name);
    }
}

static bool is_well_formed(const ResultRow *row) {
    const Str texts[] = {row->text, row->id, row->reason, row->extra, row->slot_values};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (utf8_valid_prefix(texts[i]) != texts[i].size)
            return false;
    return row->slot_count == 0 || row->slot_ends[row->slot_count - 1] <= utf8_length(row->text);
}

/* A table of counts as the file states it, and as the rows bear it out. */
typedef struct {
    const char *name;
    const int64_t *stated;
    size_t size;
    int64_t *seen;
} Recount;

enum { OF_STATUS, OF_INPUTS, OF_INTENTS, OF_SLOTS, OF_FIRED, OF_GAVE_UP, RECOUNTS };

static Recount start_recount(const char *name, const int64_t *stated, size_t size) {
    return (Recount){name, stated, size, NEW_ARRAY(int64_t, size)};
}

static void count_values(const Recount *recount, const int32_t *values, int count) {
    for (int i = 0; i < count; i++)
        recount->seen[values[i]]++;
}

static void count_row(const Recount recounts[RECOUNTS], const ResultRow *row) {
    recounts[OF_STATUS].seen[row->status]++;
    count_values(&recounts[OF_INPUTS], &row->file, 1);
    count_values(&recounts[OF_INTENTS], &row->intent, row->intent != NONE);
    count_values(&recounts[OF_SLOTS], row->slot_labels, row->slot_count);
    count_values(&recounts[OF_FIRED], row->fired, row->fired_count);
    count_values(&recounts[OF_GAVE_UP], row->gave_up, row->gave_up_count);
}

bool result_verify(Result *result, Error *error) {
    const ResultHeader *h = &result->header;
    const int64_t rows = result_header_rows(h);
    const Recount recounts[RECOUNTS] = {
        start_recount("counts/status", h->status_counts, ROW_STATUS_COUNT),
        start_recount("inputs/rows", h->input_rows.items, h->input_rows.count),
        start_recount("counts/intents", h->intent_counts.items, h->intent_counts.count),
        start_recount("counts/slots", h->slot_counts.items, h->slot_counts.count),
        start_recount("counts/rules", h->fired_counts.items, h->fired_counts.count),
        start_recount("counts/gave_up", h->gave_up_counts.items, h->gave_up_counts.count),
    };
    check_columns(result->store, rows);
    bool ok = true;
    ResultRow row;
    for (int64_t i = 0; i < rows && (ok = stop_check(error) && result_row(result, i, &row, error)); i++) {
        count_row(recounts, &row);
        if (!is_well_formed(&row))
            store_reject(result->store, "a row");
    }
    for (const Recount *recount = recounts; recount < recounts + RECOUNTS; recount++) {
        for (size_t i = 0; ok && i < recount->size; i++)
            if (recount->seen[i] != recount->stated[i])
                store_reject(result->store, recount->name);
        free(recount->seen);
    }
    return ok && store_check(result->store, error);
}
