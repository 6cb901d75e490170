#include "read/census.h"

#include "base/stop.h"
#include "batch/calls.h"

void census_add(CallCensus *census, UnitTally tally) {
    const size_t id = (size_t)dict_add(&census->units, STR_OF(tally.unit));
    if (id == census->tallies.count)
        VECTOR_PUSH(census->tallies, (UnitTally){.unit = tally.unit});
    census->tallies.items[id].open += tally.open;
    census->tallies.items[id].outside += tally.outside;
}

void census_drop_tallies(CallCensus *census) {
    dict_clear(&census->units);
    census->tallies.count = 0;
}

/* A unit's rows also depend on which of the call's pieces is theirs. The hashes leave room to be summed. */
static void count_call(CallCensus *census) {
    const SortRecord *pieces = census->call.items;
    const size_t count = census->call.count;
    uint64_t hash = 0;
    uint64_t turns = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        hash = str_hash(STR_OF(pieces[i].load[PIECE_HASH]), hash);
        turns += pieces[i].load[PIECE_TURNS];
        bytes += pieces[i].load[PIECE_BYTES];
    }
    const bool too_long = call_is_too_long(turns, bytes);
    if (too_long)
        VECTOR_PUSH(census->long_calls, (LongCall){(int64_t)pieces[0].key, pieces[0].place});
    for (size_t i = 0; i < count && (too_long || count > 1); i++)
        census_add(census,
                   (UnitTally){(int)pieces[i].place, !too_long,
                               too_long ? 1 : (int64_t)(str_hash(STR_OF(i), hash) >> (UNIT_PLACE_BITS + 1))});
    census->call.count = 0;
}

bool census_take(CallCensus *census, Sorter *pieces, size_t limit, Error *error) {
    for (SortRecord piece; sorter_next(pieces, &piece);) {
        if (census->call.count > 0 && census->call.items[0].key != piece.key)
            count_call(census);
        VECTOR_PUSH(census->call, piece);
        if (!stop_check(error))
            return false;
        if (census->tallies.count >= limit)
            return true;
    }
    count_call(census);
    return sorter_check(pieces, error);
}

static int compare_long_calls(const void *a, const void *b) {
    return COMPARE(((const LongCall *)a)->unit, ((const LongCall *)b)->unit);
}

bool census_apply(CallCensus *census, Units *units, const InputFile *files, const ReadOptions *options,
                  Dict *dissolved, Error *error) {
    for (size_t i = 0; i < census->tallies.count; i++) {
        const UnitTally *tally = &census->tallies.items[i];
        Unit *unit = &units->items[tally->unit];
        unit->is_open = tally->open > 0;
        if (tally->outside != 0)
            unit->hash = str_hash(STR_OF(tally->outside), unit->hash);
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
    dict_free(&census->units);
    VECTOR_FREE(census->tallies);
    VECTOR_FREE(census->call);
    VECTOR_FREE(census->long_calls);
}
