#include "train/pool.h"

#include "base/log.h"
#include "base/stop.h"
#include "batch/calls.h"
#include "batch/copy.h"
#include "read/calls.h"
#include "read/inputs.h"
#include "text/text.h"

/* Turns that are only context are hashed too, since they bear on the labels. */
static bool count_rows(Pool *pool, size_t file, Error *error) {
    ReadOptions options = pool->options;
    options.whole_calls = true;
    Reader *reader = reader_open(pool->paths.items[file].data, -1, &options, error);
    PoolFile *counts = &pool->files.items[file];
    uint64_t hash = 0;
    bool ok = reader != NULL;
    for (int64_t i = 1; ok && reader_next(reader, NULL); i++) {
        const RowMark mark = reader_mark(reader);
        counts->rows += !mark.is_context;
        counts->turns += !mark.is_context && mark.call_key != 0;
        hash = str_hash(STR_OF(mark.hash), hash);
        ok = i % 4096 != 0 || stop_check(error);
    }
    counts->checksum = (int64_t)hash;
    ok = ok && reader_check(reader, error);
    reader_close(reader);
    return ok;
}

static void sum_up(Pool *pool) {
    Buffer options = {0};
    read_options_describe(&pool->options, &options);
    pool->checksum = str_hash(buffer_str(&options), 0);
    for (size_t file = 0; file < pool->files.count; file++) {
        pool->total += pool->files.items[file].rows;
        pool->checksum = str_hash(STR_OF(pool->files.items[file]), pool->checksum);
    }
    VECTOR_FREE(options);
}

static bool agree(const Par *par, bool ok, Error *error) {
    if (!ok && error->status == STATUS_PARTIAL)
        error->status = STATUS_FAILED;
    return par_agree(par, ok, error);
}

bool pool_open(Pool *pool, const StrVector *names, const ReadOptions *options, const Par *par, Error *error) {
    pool->options = *options;
    pool->options.labelled = false;
    pool->options.bare = true;
    bool ok = inputs_expand(names, &pool->arena, &pool->paths, error);
    Buffer mine = {0};
    for (size_t file = 0; file < pool->paths.count; file++)
        buffer_append_bytes(&mine, pool->paths.items[file].data, pool->paths.items[file].size + 1);
    const bool same = par_is_as_first(par, buffer_str(&mine));
    ok = ok && (same || FAIL(error, "the ranks see different files under %s; run again, or name the files",
                             names->items[0].data));
    VECTOR_FREE(mine);
    VECTOR_ZERO(pool->files, pool->paths.count);
    for (size_t file = (size_t)par_rank(par); ok && file < pool->paths.count; file += (size_t)par_size(par))
        ok = count_rows(pool, file, error);
    if (!agree(par, ok, error))
        return false;
    par_sum(par, (void *)pool->files.items, pool->files.count * sizeof(PoolFile) / sizeof(int64_t));
    sum_up(pool);
    return true;
}

typedef struct {
    double share;
    Random random;
    Batch *sample;
    Text text;
} Sampler;

static bool draw(Sampler *sampler) {
    return (double)(random_next(&sampler->random) >> 11) * 0x1p-53 < sampler->share;
}

static bool is_usable(Sampler *sampler, const Batch *batch, int row) {
    if (batch_is_context(batch, row) || batch_is_rejected(batch, row) ||
        batch_text(batch, COLUMN_TEXT, row).size > SAMPLED_ROW_BYTES)
        return false;
    text_set(&sampler->text, batch_text(batch, COLUMN_TEXT, row));
    return text_length(&sampler->text) > 0;
}

/* Rows that are not drawn are only skimmed. */
static bool sample_lone_rows(const Pool *pool, size_t file, Sampler *sampler, Error *error) {
    Reader *reader = reader_open(pool->paths.items[file].data, -1, &pool->options, error);
    bool ok = reader != NULL;
    Batch row = {0};
    for (int64_t i = 0; ok && i < pool->files.items[file].rows; i++) {
        const bool chosen = draw(sampler);
        batch_clear(&row);
        ok = reader_next(reader, chosen ? &row : NULL) ||
             FAIL(error, "%s became shorter during training; run the command again",
                  pool->paths.items[file].data);
        ok = ok && (i % 4096 != 0 || stop_check(error));
        if (ok && chosen && is_usable(sampler, &row, 0))
            batch_append_all(sampler->sample, &row);
    }
    batch_free(&row);
    reader_close(reader);
    return ok;
}

static bool sample_calls(void *context, Batch *batch, Error *error) {
    Sampler *sampler = context;
    bool *chosen = NEW_ARRAY(bool, batch->rows);
    BATCH_EACH_CALL(call, batch) {
        const bool drawn = draw(sampler);
        for (int row = call.start; drawn && row < call.end; row++)
            chosen[row] = is_usable(sampler, batch, row);
    }
    batch_clear_column(batch, COLUMN_FILE);
    batch_select_turns(sampler->sample, batch, chosen);
    free(chosen);
    return stop_check(error);
}

/* Where calls span files, the first file stands for them all. */
static bool sample_file(const Pool *pool, size_t file, Sampler *sampler, Error *error) {
    if (pool->options.calls_span_files)
        return file > 0 || calls_read(&pool->paths, &pool->options, sample_calls, sampler, error);
    if (pool->files.items[file].turns == 0)
        return sample_lone_rows(pool, file, sampler, error);
    return calls_read(&(StrVector){.items = &pool->paths.items[file], .count = 1}, &pool->options,
                      sample_calls, sampler, error);
}

/* `all` has a packed batch for each file, rank by rank. They are put back in the files' order. */
static void unpack(const Pool *pool, Str all, size_t ranks, Batch *sample) {
    Str *by_file = NEW_ARRAY(Str, pool->paths.count);
    for (size_t rank = 0; rank < ranks; rank++)
        for (size_t file = rank; file < pool->paths.count; file += ranks) {
            PackedLayout layout;
            memcpy(&layout, all.data, sizeof layout);
            by_file[file] = all;
            all = str_after(all, packed_size(&layout));
        }
    for (size_t file = 0; file < pool->paths.count; file++) {
        const int first = sample->rows;
        batch_unpack(sample, &by_file[file]);
        for (int row = first; row < sample->rows; row++)
            batch_set_name(sample, COLUMN_FILE, row, pool->paths.items[file]);
    }
    free(by_file);
}

bool pool_sample(const Pool *pool, int64_t wanted, Random random, Batch *sample, const Par *par,
                 Error *error) {
    const double share = (double)wanted / (double)MAX(pool->total, 1);
    Buffer mine = {0};
    Buffer all = {0};
    bool ok = true;
    for (size_t file = (size_t)par_rank(par); ok && file < pool->paths.count; file += (size_t)par_size(par)) {
        Batch rows = {0};
        batch_legend(&rows);
        Sampler sampler = {.share = share, .random = random_fork(random, file), .sample = &rows};
        ok = sample_file(pool, file, &sampler, error);
        text_free(&sampler.text);
        batch_pack(&rows, &mine);
        batch_free(&rows);
    }
    ok = agree(par, ok, error);
    if (ok) {
        par_gather(par, buffer_str(&mine), &all);
        unpack(pool, buffer_str(&all), (size_t)par_size(par), sample);
    }
    VECTOR_FREE(mine);
    VECTOR_FREE(all);
    return ok &&
           (sample->rows > 0 ||
            FAIL(error,
                 "the unlabelled input has no rows with any text; check the path, the format and --where"));
}

void pool_free(Pool *pool) {
    VECTOR_FREE(pool->paths);
    VECTOR_FREE(pool->files);
    arena_free(&pool->arena);
}
