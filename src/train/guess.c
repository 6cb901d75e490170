#include "train/guess.h"

#include "base/pulse.h"
#include "batch/copy.h"

static int share_start(const Batch *batch, int64_t rank, int ranks) {
    const int row = (int)(batch->rows * rank / ranks);
    return row < batch->rows ? batch_call(batch, row).start : row;
}

Range guess_share(const Batch *batch, const Par *par) {
    return (Range){share_start(batch, par_rank(par), par_size(par)),
                   share_start(batch, par_rank(par) + 1, par_size(par))};
}

/* The batch may share a legend that differs between ranks, so labels travel in one that the options alone
 * make. */
void guess_labels(Batch *batch, const LabelOptions *options, const Par *par) {
    Legend legend = {0};
    Batch part = {.legend = &legend};
    Buffer mine = {0};
    Buffer all = {0};
    label_options_fill_legend(options, &legend);
    batch_clear_set(batch, SET_GOLD);
    batch_append(&part, batch, guess_share(batch, par));
    Labeller *labeller = labeller_create(options);
    for (Range rows = {0}; labeller_step(labeller, &part, &rows);)
        pulse_beat();
    labeller_destroy(labeller);
    batch_clear_set(&part, SET_INPUT);
    batch_pack(&part, &mine);
    par_gather(par, buffer_str(&mine), &all);

    batch_clear(&part);
    for (Str rest = buffer_str(&all); rest.size > 0;)
        batch_unpack(&part, &rest);
    for (int row = 0; row < batch->rows; row++) {
        const Labels labels = batch_labels(&part, SET_PREDICTED, row, &part.arena);
        batch_set_labels(batch, SET_GOLD, row, &labels);
        batch_set_integer(batch, COLUMN_SLOTS_KNOWN, row, legend_count(&legend, NAMES_SLOTS) > 0);
    }
    batch_free(&part);
    legend_free(&legend);
    VECTOR_FREE(mine);
    VECTOR_FREE(all);
}
