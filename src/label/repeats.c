#include "label/repeats.h"

#include "batch/copy.h"

enum { KEY_BYTES = 256, KEY_LIMIT = 1 << 15, LABEL_BYTES = 16 << 20, MET_PLACES = 1 << 16 };

void repeats_make_room(Repeats *repeats) {
    memory_prefetch(repeats->met.items, repeats->met.count * sizeof *repeats->met.items);
    size_t bytes = 0;
    for (Column column = 0; column < COLUMN_COUNT; column++)
        bytes += repeats->labels.columns[column].items.count;
    if (dict_count(&repeats->keys) < KEY_LIMIT && bytes < LABEL_BYTES)
        return;
    dict_clear(&repeats->keys);
    batch_clear(&repeats->labels);
    batch_clear(&repeats->matches);
}

static bool has_come_before(Repeats *repeats, Str key) {
    if (repeats->met.count == 0)
        VECTOR_ZERO(repeats->met, MET_PLACES);
    const uint64_t hash = str_hash(key, 0);
    uint16_t *place = &repeats->met.items[hash % MET_PLACES];
    const uint16_t before = *place;
    *place = (uint16_t)(hash / MET_PLACES);
    return *place == before;
}

int repeats_note(Repeats *repeats, Str key, bool *is_repeat) {
    const int known = dict_count(&repeats->keys);
    const int number =
        key.size <= KEY_BYTES && has_come_before(repeats, key) ? dict_add(&repeats->keys, key) : NONE;
    *is_repeat = number != NONE && number < known;
    return number;
}

void repeats_remember_fired(Repeats *repeats, int number, NumberList fired) {
    if (number != NONE)
        batch_set_list(&repeats->matches, COLUMN_FIRED, batch_add_row(&repeats->matches), fired.items,
                       (size_t)fired.count);
}

NumberList repeats_recall_fired(const Repeats *repeats, int number) {
    return batch_list(&repeats->matches, COLUMN_FIRED, number);
}

void repeats_remember(Repeats *repeats, int number, const Batch *batch, int row) {
    if (number != NONE)
        batch_copy_set(&repeats->labels, batch_add_row(&repeats->labels), batch, row, SET_PREDICTED);
}

void repeats_recall(const Repeats *repeats, int number, Batch *batch, int row) {
    batch_copy_set(batch, row, &repeats->labels, number, SET_PREDICTED);
}

void repeats_free(Repeats *repeats) {
    VECTOR_FREE(repeats->met);
    dict_free(&repeats->keys);
    batch_free(&repeats->labels);
    batch_free(&repeats->matches);
}
