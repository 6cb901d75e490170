#include "read/unit_walk.h"

#include "base/stop.h"
#include "batch/calls.h"

bool unit_walk_read(UnitWalk *walk, const UnitCard *card, TurnCarrier *carry, void *target, Error *error) {
    Batch *batch = &walk->batch;
    if (!stop_check(error) || !unit_read(&walk->reader, card, batch, error))
        return false;
    if (card->unit.is_open)
        return regrouper_wrap(batch, true, carry, target, error);
    batch_group_calls(batch);
    batch_drop_unchosen_calls(batch);
    return batch->rows == 0 || walk->visit(walk->context, batch, error);
}

bool unit_walk_finish(UnitWalk *walk, Error *error) {
    Batch *batch = &walk->batch;
    bool ok = true;
    unit_reader_close(&walk->reader);
    while (ok && (ok = stop_check(error) && regrouper_take(&walk->regrouper, batch, error)) &&
           batch->rows > 0)
        ok = walk->visit(walk->context, batch, error);
    regrouper_free(&walk->regrouper);
    return ok;
}

void unit_walk_free(UnitWalk *walk) {
    unit_reader_close(&walk->reader);
    regrouper_free(&walk->regrouper);
    batch_free(&walk->batch);
}
