/* Turns units into batches of whole calls. A closed unit's calls are visited as it is read. An open unit's
 * rows go to some walk's regrouper, and their calls are visited when that walk finishes. */
#ifndef RETAG_READ_UNIT_WALK_H
#define RETAG_READ_UNIT_WALK_H

#include "read/regroup.h"
#include "read/units.h"

/* Set the first three; the rest start as zeros. */
typedef struct {
    UnitReader reader;
    bool (*visit)(void *context, Batch *batch, Error *error); /* a CallVisitor */
    void *context;
    Regrouper regrouper;
    Batch batch;
} UnitWalk;

bool unit_walk_read(UnitWalk *walk, const UnitCard *card, TurnCarrier *carry, void *target, Error *error);
bool unit_walk_finish(UnitWalk *walk, Error *error); /* after a success, it can take further units */
void unit_walk_free(UnitWalk *walk);

#endif
