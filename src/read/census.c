#include "read/census.h"

#include "base/stop.h"
#include "batch/calls.h"

typedef VECTOR(SortRecord) Pieces;

/* A unit's rows also depend on which of the call's pieces is theirs. The hashes leave room to be summed. */
static void count_call(CallCensus *census, const Pieces *call) {
    uint64_t hash = 0;
    uint64_t turns = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < call->count; i++) {
        hash = str_hash(STR_OF(call->items[i].load[PIECE_HASH]), hash);
        turns += call->items[i].load[PIECE_TURNS];
        bytes += call->items[i].load[PIECE_BYTES];
    }
    const bool too_long = call_is_too_long(turns, bytes);
    if (too_long)
        VECTOR_PUSH(census->long_calls, (LongCall){(int64_t)call->items[0].key, call->items[0].place});
    for (size_t i = 0; i < call->count && (too_long || call->count > 1); i++) {
        const int64_t unit = call->items[i].place;
        census->outside.items[unit] +=
            too_long ? 1 : (int64_t)(str_hash(STR_OF(i), hash) >> (UNIT_PLACE_BITS + 1));
        census->open.items[unit] += !too_long;
    }
}

bool census_take(CallCensus *census, Sorter *pieces, size_t units, Error *error) {
    Pieces call = {0};
    bool ok = true;
    VECTOR_ZERO(census->outside, units);
    VECTOR_ZERO(census->open, units);
    for (SortRecord piece; sorter_next(pieces, &piece) && (ok = stop_check(error));) {
        if (call.count > 0 && call.items[0].key != piece.key) {
            count_call(census, &call);
            call.count = 0;
        }
        VECTOR_PUSH(call, piece);
    }
    count_call(census, &call);
    VECTOR_FREE(call);
    return ok && sorter_check(pieces, error);
}

static int compare_long_calls(const void *a, const void *b) {
    return COMPARE(((const LongCall *)a)->unit, ((const LongCall *)b)->unit);
}

bool census_apply(CallCensus *census, Units *units, const InputFile *files, const ReadOptions *options,
                  Dict *dissolved, Error *error) {
    for (size_t i = 0; i < census->outside.count; i++) {
        Unit *unit = &units->items[i];
        unit->is_open = census->open.items[i] > 0;
        if (census->outside.items[i] != 0)
            unit->hash = str_hash(STR_OF(census->outside.items[i]), unit->hash);
    }
    VECTOR_SORT(census->long_calls, compare_long_calls);
    for (size_t i = 0; i < census->long_calls.count; i++) {
        const LongCall *call = &census->long_calls.items[i];
        const Unit *unit = &units->items[call->unit];
        if (!call_judge_too_long(call->key, files[unit->file].path, unit->start.line, options, dissolved,
                                 error))
            return false;
    }
    return true;
}

void census_free(CallCensus *census) {
    VECTOR_FREE(census->outside);
    VECTOR_FREE(census->open);
    VECTOR_FREE(census->long_calls);
}
