#include "read/regroup.h"

#include "base/stop.h"
#include "batch/calls.h"
#include "batch/carried.h"
#include "batch/copy.h"

enum { TAKEN_ROWS = 4096, TAKEN_BYTES = 2 << 20 };
enum { LOAD_OFFSET, LOAD_SIZE, LOAD_WANTED };

typedef struct {
    uint64_t key; /* odd for a call, and even for a row that stands alone */
    int64_t place, wanted;
} Wrapping;

bool regrouper_wrap(Batch *batch, bool wanted, TurnCarrier *carry, void *target, Error *error) {
    Buffer bytes = {0};
    bool ok = true;
    batch_print_fields(batch);
    for (int row = 0; ok && row < batch->rows; row++, bytes.count = 0) {
        const int64_t place = batch_integer(batch, COLUMN_PLACE, row);
        const int64_t key =
            batch_in_call(batch, row) ? batch_integer(batch, COLUMN_CALL_KEY, row) : 2 * place;
        const Wrapping wrapping = {(uint64_t)key, place, wanted && !batch_is_context(batch, row)};
        buffer_append(&bytes, STR_OF(wrapping));
        batch_pack_row(batch, row, &bytes);
        ok = carry(target, wrapping.key >> 1, buffer_str(&bytes), error);
    }
    VECTOR_FREE(bytes);
    return ok;
}

bool regrouper_add(Regrouper *regrouper, Str wrapped, Error *error) {
    Wrapping wrapping;
    const Str row = str_after(wrapped, sizeof wrapping);
    memcpy(&wrapping, wrapped.data, sizeof wrapping);
    sorter_add(&regrouper->by_call, (SortRecord){wrapping.key,
                                                 wrapping.place,
                                                 {[LOAD_OFFSET] = (uint64_t)regrouper->rows.size,
                                                  [LOAD_SIZE] = row.size,
                                                  [LOAD_WANTED] = (uint64_t)wrapping.wanted}});
    return spill_append(&regrouper->rows, row, error);
}

static bool order_calls(Regrouper *regrouper, Error *error) {
    VECTOR(SortRecord) call = {0};
    SortRecord turn;
    bool ok = true;
    for (bool more = sorter_next(&regrouper->by_call, &turn); more && (ok = stop_check(error));) {
        bool wanted = false;
        for (call.count = 0; more && (call.count == 0 || turn.key == call.items[0].key);
             more = sorter_next(&regrouper->by_call, &turn)) {
            VECTOR_PUSH(call, turn);
            wanted |= turn.load[LOAD_WANTED] != 0;
        }
        for (size_t i = 0; wanted && i < call.count; i++) {
            call.items[i].key = (uint64_t)call.items[0].place;
            sorter_add(&regrouper->by_start, call.items[i]);
        }
    }
    VECTOR_FREE(call);
    ok = ok && sorter_check(&regrouper->by_call, error);
    sorter_free(&regrouper->by_call);
    regrouper->is_taking = true;
    regrouper->has_next = sorter_next(&regrouper->by_start, &regrouper->next);
    return ok;
}

bool regrouper_take(Regrouper *regrouper, Batch *batch, Error *error) {
    const SortRecord *next = &regrouper->next;
    batch_clear(batch);
    if (!regrouper->is_taking && !order_calls(regrouper, error))
        return false;
    for (uint64_t call = 0, bytes = 0;
         regrouper->has_next && ((batch->rows < TAKEN_ROWS && bytes < TAKEN_BYTES) || next->key == call);
         regrouper->has_next = sorter_next(&regrouper->by_start, &regrouper->next)) {
        call = next->key;
        bytes += next->load[LOAD_SIZE];
        VECTOR_RESIZE(regrouper->bytes, next->load[LOAD_SIZE]);
        Str row = buffer_str(&regrouper->bytes);
        if (!spill_read(&regrouper->rows, regrouper->bytes.items, row.size, (int64_t)next->load[LOAD_OFFSET],
                        error))
            return false;
        batch_unpack_row(batch, &row);
    }
    batch_group_calls(batch);
    return sorter_check(&regrouper->by_start, error);
}

void regrouper_free(Regrouper *regrouper) {
    spill_free(&regrouper->rows);
    sorter_free(&regrouper->by_call);
    sorter_free(&regrouper->by_start);
    VECTOR_FREE(regrouper->bytes);
    *regrouper = (Regrouper){0};
}
