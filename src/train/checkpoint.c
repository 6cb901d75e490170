#include "train/checkpoint.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"
#include "base/version.h"

/* Private to one release, so its content is simply memory: a CheckpointHead, then the parts. */
static const StoreFormat CHECKPOINT_FORMAT = {"checkpoint", 1};

typedef struct {
    int64_t steps, epochs, best_epoch, best_count, improved;
    double best_score;
    Epoch epoch;
} CheckpointHead;

typedef struct {
    void *data;
    size_t size;
} Part;

enum { PART_COUNT = 5 };

static void list_parts(const Checkpoint *checkpoint, Part parts[PART_COUNT]) {
    const Model *model = checkpoint->model;
    const size_t weights = model->parameters.count * sizeof(float);
    parts[0] = (Part){model->parameters.values, weights};
    parts[1] = (Part){checkpoint->optimiser->mean, weights};
    parts[2] = (Part){checkpoint->optimiser->variance, weights};
    parts[3] = (Part){checkpoint->standing->best.items, checkpoint->standing->best.count * sizeof(float)};
    parts[4] = (Part){model->history.items, model->history.count * sizeof(Epoch)};
}

uint64_t checkpoint_fingerprint(const TrainJob *job, const Model *model) {
    Buffer text = {0};
    buffer_printf(&text, "%s %" PRId64 " %d\n", RETAG_VERSION, job->seed, job->shots);
    settings_write(&job->settings, &text);
    uint64_t hash = str_hash(buffer_str(&text), ruleset_hash(job->rules));
    VECTOR_FREE(text);
    hash = batch_hash_gold(job->dev, batch_hash_gold(job->train, hash));
    return str_hash((Str){(const char *)model->parameters.values, model->parameters.count * sizeof(float)},
                    hash);
}

static bool write_file(const Checkpoint *checkpoint, Error *error) {
    Store *store = store_create(checkpoint->path, &CHECKPOINT_FORMAT, error);
    if (store == NULL)
        return false;
    const Standing *standing = checkpoint->standing;
    const CheckpointHead summary = {checkpoint->optimiser->steps,
                                    (int64_t)checkpoint->model->history.count,
                                    checkpoint->model->best_epoch,
                                    (int64_t)standing->best.count,
                                    standing->improved,
                                    standing->best_score,
                                    standing->epoch};
    Buffer state = {0};
    Part parts[PART_COUNT];
    list_parts(checkpoint, parts);
    buffer_append(&state, STR_OF(summary));
    for (int i = 0; i < PART_COUNT; i++)
        buffer_append_bytes(&state, parts[i].data, parts[i].size);
    store_put_integer(store, "fingerprint", (int64_t)checkpoint->fingerprint);
    store_put_array(store, "state", TYPE_UINT8, state.items, (int64_t)state.count, 0);
    VECTOR_FREE(state);
    const bool ok = store_publish(store, error);
    store_close(store);
    return ok;
}

bool checkpoint_save(const Checkpoint *checkpoint, const Par *par, Error *error) {
    return par_agree(par, par_rank(par) != 0 || write_file(checkpoint, error), error);
}

/* Leaves `state` empty if there is none to use. */
static void read_file(const Checkpoint *checkpoint, Buffer *state) {
    Error error;
    Store *store = store_open(checkpoint->path, &CHECKPOINT_FORMAT, &error);
    if (store != NULL && (uint64_t)store_get_integer(store, "fingerprint") == checkpoint->fingerprint) {
        const int64_t size = store_length(store, "state");
        VECTOR_RESIZE(*state, size);
        store_get_array(store, "state", TYPE_UINT8, state->items, size);
    }
    if (store == NULL || !store_check(store, &error)) {
        log_warning("training starts afresh, since %s", error.message);
        state->count = 0;
    } else if (state->count == 0) {
        log_info(
            "training starts afresh, since the data, rules, settings or seed changed after the checkpoint");
    }
    store_close(store);
}

static void apply(const Checkpoint *checkpoint, Str state) {
    Standing *standing = checkpoint->standing;
    CheckpointHead summary;
    memcpy(&summary, state.data, sizeof summary);
    checkpoint->optimiser->steps = summary.steps;
    checkpoint->model->best_epoch = summary.best_epoch;
    standing->improved = (int)summary.improved;
    standing->best_score = summary.best_score;
    standing->epoch = summary.epoch;
    VECTOR_RESIZE(checkpoint->model->history, summary.epochs);
    VECTOR_RESIZE(standing->best, summary.best_count);
    Part parts[PART_COUNT];
    list_parts(checkpoint, parts);
    state = str_after(state, sizeof summary);
    for (int i = 0; i < PART_COUNT; i++) {
        memory_copy(parts[i].data, state.data, parts[i].size);
        state = str_after(state, parts[i].size);
    }
    log_info("continuing from the checkpoint after step %" PRId64, summary.steps);
}

void checkpoint_restore(const Checkpoint *checkpoint, const Par *par) {
    Buffer state = {0};
    if (par_rank(par) == 0 && path_exists(checkpoint->path))
        read_file(checkpoint, &state);
    par_broadcast(par, &state);
    if (state.count > 0)
        apply(checkpoint, buffer_str(&state));
    VECTOR_FREE(state);
}
