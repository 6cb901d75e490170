#include "inspect/call_sample.h"

#include "batch/calls.h"
#include "batch/copy.h"
#include "inspect/ranking.h"

static int64_t weight_of(const CallSample *sample, const Batch *batch, Range call) {
    int64_t weight = 0;
    for (int row = call.start; row < call.end; row++)
        weight += 1 + (int64_t)(batch_text(batch, COLUMN_TEXT, row).size / (sample->row_bytes + 1));
    return weight;
}

void call_sample_finish(CallSample *sample) {
    Batch *calls = &sample->calls;
    Ranking ranking = {0};
    if (sample->weight <= sample->limit)
        return;
    BATCH_EACH_CALL(call, calls) {
        const Ranked ranked = {call.start, sample->lots.items[ranking.count]};
        VECTOR_PUSH(ranking, ranked);
    }
    ranking_sort(&ranking, SIZE_MAX);
    IntVector rows = {0};
    sample->weight = 0;
    sample->lots.count = 0;
    for (size_t i = 0; i < ranking.count && sample->weight < sample->limit; i++) {
        const Range call = batch_call(calls, ranking.items[i].id);
        for (int row = call.start; row < call.end; row++)
            VECTOR_PUSH(rows, row);
        sample->weight += weight_of(sample, calls, call);
        VECTOR_PUSH(sample->lots, sample->least_lot = ranking.items[i].score);
    }
    batch_gather(calls, &rows);
    VECTOR_FREE(rows);
    VECTOR_FREE(ranking);
}

void call_sample_offer(void *context, Batch *batch) {
    CallSample *sample = context;
    batch_legend(&sample->calls);
    BATCH_EACH_CALL(call, batch) {
        for (int row = call.start; row < call.end; row++) {
            const bool rejected = batch_is_rejected(batch, row);
            const bool too_long = !rejected && !batch_is_context(batch, row) &&
                                  batch_text(batch, COLUMN_TEXT, row).size > sample->row_bytes;
            sample->too_long += too_long;
            if (rejected || too_long)
                batch_set_integer(batch, COLUMN_CONTEXT, row, true);
        }
        const int chosen = batch_count_chosen(batch, call);
        const double lot = (double)(random_next(&sample->random) >> 11);
        sample->seen += chosen;
        if (chosen == 0 || lot < sample->least_lot)
            continue;
        batch_append(&sample->calls, batch, call);
        VECTOR_PUSH(sample->lots, lot);
        sample->weight += weight_of(sample, batch, call);
        if (sample->weight > sample->limit + sample->limit / 4)
            call_sample_finish(sample);
    }
}

void call_sample_free(CallSample *sample) {
    batch_free(&sample->calls);
    VECTOR_FREE(sample->lots);
}
