/* A sweep file holds no time, host, rank count or folder, so equal grids give equal bytes. */
#include "store/sweep.h"

const StoreFormat SWEEP_FORMAT = {"sweep", 1};

const char *const SWEEP_SCORE_NAMES[SCORE_COUNT] = {"intent_accuracy", "intent_macro_f1", "slot_f1",
                                                    "slot_macro_f1"};

/* A field of every cell, as one dataset. */
typedef struct {
    const char *name;
    size_t offset;
    ItemType type; /* of a number */
} CellField;

static const CellField TEXTS[] = {
    {.name = "cells/preset", .offset = offsetof(SweepCell, preset)},
    {.name = "cells/rules", .offset = offsetof(SweepCell, rules)},
    {.name = "cells/variant", .offset = offsetof(SweepCell, variant)},
    {.name = "cells/heads", .offset = offsetof(SweepCell, heads)},
    {.name = "cells/settings", .offset = offsetof(SweepCell, settings)},
};

static const CellField NUMBERS[] = {
    {"cells/shots", offsetof(SweepCell, shots), TYPE_INT64},
    {"cells/seed", offsetof(SweepCell, seed), TYPE_INT64},
    {"cells/diverged", offsetof(SweepCell, outcome.diverged), TYPE_INT64},
    {"cells/examples", offsetof(SweepCell, outcome.examples), TYPE_INT64},
    {"cells/intent_accuracy", offsetof(SweepCell, outcome.scores[SCORE_INTENT_ACCURACY]), TYPE_FLOAT64},
    {"cells/intent_macro_f1", offsetof(SweepCell, outcome.scores[SCORE_INTENT_MACRO_F1]), TYPE_FLOAT64},
    {"cells/slot_f1", offsetof(SweepCell, outcome.scores[SCORE_SLOT_F1]), TYPE_FLOAT64},
    {"cells/slot_macro_f1", offsetof(SweepCell, outcome.scores[SCORE_SLOT_MACRO_F1]), TYPE_FLOAT64},
};

static void *field_of(const Sweep *sweep, size_t cell, const CellField *field) {
    return (char *)&sweep->cells.items[cell] + field->offset;
}

static void put_texts(const Sweep *sweep, const CellField *field, Store *store) {
    StrVector texts = {0};
    for (size_t i = 0; i < sweep->cells.count; i++)
        VECTOR_PUSH(texts, *(const Str *)field_of(sweep, i, field));
    store_put_strings(store, field->name, &texts);
    VECTOR_FREE(texts);
}

static void get_texts(Sweep *sweep, const CellField *field, Store *store) {
    StrVector texts = {0};
    store_get_strings(store, field->name, &texts, &sweep->arena);
    if (texts.count != sweep->cells.count)
        store_reject(store, field->name);
    for (size_t i = 0; i < MIN(texts.count, sweep->cells.count); i++)
        *(Str *)field_of(sweep, i, field) = texts.items[i];
    VECTOR_FREE(texts);
}

static void put_numbers(const Sweep *sweep, const CellField *field, Store *store) {
    Buffer values = {0};
    for (size_t i = 0; i < sweep->cells.count; i++)
        buffer_append_bytes(&values, field_of(sweep, i, field), item_size(field->type));
    store_put_array(store, field->name, field->type, values.items, (int64_t)sweep->cells.count, 0);
    VECTOR_FREE(values);
}

static void get_numbers(Sweep *sweep, const CellField *field, Store *store) {
    const size_t size = item_size(field->type);
    char *values = memory_zeroed(sweep->cells.count, size);
    store_get_array(store, field->name, field->type, values, (int64_t)sweep->cells.count);
    for (size_t i = 0; i < sweep->cells.count; i++)
        memcpy(field_of(sweep, i, field), values + i * size, size);
    free(values);
}

bool sweep_save(const Sweep *sweep, const char *path, Error *error) {
    Store *store = store_create(path, &SWEEP_FORMAT, error);
    if (store == NULL)
        return false;
    store_put_text(store, "train", sweep->train);
    store_put_text(store, "dev", sweep->dev);
    store_put_text(store, "test", sweep->test);
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        put_texts(sweep, &TEXTS[i], store);
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        put_numbers(sweep, &NUMBERS[i], store);
    const bool ok = store_publish(store, error);
    store_close(store);
    return ok;
}

bool sweep_load(Sweep *sweep, const char *path, Error *error) {
    Store *store = store_open(path, &SWEEP_FORMAT, error);
    if (store == NULL)
        return false;
    sweep->train = store_get_text(store, "train", &sweep->arena);
    sweep->dev = store_get_text(store, "dev", &sweep->arena);
    sweep->test = store_get_text(store, "test", &sweep->arena);
    const int64_t count = store_length(store, TEXTS[0].name);
    VECTOR_ZERO(sweep->cells, count);
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        get_texts(sweep, &TEXTS[i], store);
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        get_numbers(sweep, &NUMBERS[i], store);
    const bool ok = store_check(store, error);
    store_close(store);
    return ok;
}

void sweep_free(Sweep *sweep) {
    VECTOR_FREE(sweep->cells);
    arena_free(&sweep->arena);
}
