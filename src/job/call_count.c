#include "job/call_count.h"

#include "base/stop.h"
#include "par/post.h"
#include "read/census.h"

enum { LETTERS_A_ROUND = 1 << 15 };

typedef struct {
    FirstPass *pass;
    int ranks;
    Sorter received;
    CallCensus of_calls, of_units; /* those that come to this rank */
} CallCount;

static bool send_pieces(void *context, Post *post, bool *more, Error *error) {
    const CallCount *count = context;
    SortRecord piece;
    for (int i = 0; i < LETTERS_A_ROUND && (*more = sorter_next(&count->pass->pieces, &piece)); i++) {
        const int first = count->pass->first_units.items[piece.load[PIECE_STRETCH] / (uint64_t)count->ranks];
        piece.place += first;
        if (first != NONE)
            post_send(post, piece.key >> 1, STR_OF(piece));
    }
    return stop_check(error) && sorter_check(&count->pass->pieces, error);
}

static bool receive_piece(void *context, Str letter, Error *error) {
    Sorter *received = &((CallCount *)context)->received;
    SortRecord piece;
    memcpy(&piece, letter.data, sizeof piece);
    sorter_add(received, piece);
    return sorter_check(received, error);
}

static bool send_tallies(void *context, Post *post, bool *more, Error *error) {
    CallCount *count = context;
    CallCensus *census = &count->of_calls;
    const bool ok = census_take(census, &count->received, LETTERS_A_ROUND, error);
    for (size_t i = 0; i < census->tallies.count; i++)
        post_send(post, (uint64_t)census->tallies.items[i].unit, STR_OF(census->tallies.items[i]));
    census_drop_tallies(census);
    *more = !census_is_complete(census);
    return ok;
}

static bool receive_tally(void *context, Str letter, Error *error) {
    (void)error;
    UnitTally tally;
    memcpy(&tally, letter.data, sizeof tally);
    census_add(&((CallCount *)context)->of_units, tally);
    return true;
}

/* Leaves the whole census on rank 0, and an empty one elsewhere. */
static void collect_census(CallCensus *whole, const CallCount *count, const Par *par) {
    Buffer bytes = {0};
    buffer_append_bytes(&bytes, count->of_units.tallies.items,
                        count->of_units.tallies.count * sizeof(UnitTally));
    par_collect(par, &bytes);
    VECTOR_APPEND(whole->tallies, bytes.items, bytes.count / sizeof(UnitTally));
    bytes.count = 0;
    buffer_append_bytes(&bytes, count->of_calls.long_calls.items,
                        count->of_calls.long_calls.count * sizeof(LongCall));
    par_collect(par, &bytes);
    VECTOR_APPEND(whole->long_calls, bytes.items, bytes.count / sizeof(LongCall));
    VECTOR_FREE(bytes);
}

static void share_dissolved(Dict *dissolved, const Par *par) {
    Buffer keys = {0};
    int64_t key = 0;
    for (int i = 0; i < dict_count(dissolved); i++)
        buffer_append(&keys, dict_key(dissolved, i));
    par_broadcast(par, &keys);
    for (Str rest = buffer_str(&keys); STR_NEXT(&rest, key);)
        dict_add(dissolved, STR_OF(key));
    VECTOR_FREE(keys);
}

bool call_count_run(Plan *plan, FirstPass *pass, const ReadOptions *options, const Par *par, Error *error) {
    CallCount count = {pass, .ranks = par_size(par)};
    CallCensus whole = {0};
    bool ok = post_run(&(Correspondent){send_pieces, receive_piece, &count}, par, error) &&
              post_run(&(Correspondent){send_tallies, receive_tally, &count}, par, error);
    if (ok) {
        collect_census(&whole, &count, par);
        ok = par_agree(
            par, census_apply(&whole, &plan->units, plan->files.items, options, &plan->dissolved, error),
            error);
        share_dissolved(&plan->dissolved, par);
    }
    census_free(&whole);
    census_free(&count.of_calls);
    census_free(&count.of_units);
    sorter_free(&count.received);
    return ok;
}
