#include "train/pool.h"

#include "base/log.h"
#include "base/stop.h"
#include "batch/copy.h"
#include "read/inputs.h"
#include "read/reader.h"
#include "text/text.h"

static bool count_rows(Pool *pool, size_t file, Error *error) {
    Reader *reader = reader_open(pool->paths.items[file].data, -1, &pool->options, error);
    bool ok = reader != NULL;
    while (ok && reader_next(reader, NULL))
        ok = ++pool->rows.items[file] % 4096 != 0 || stop_check(error);
    ok = ok && reader_check(reader, error);
    reader_close(reader);
    return ok;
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
    Buffer first = {0};
    for (size_t file = 0; file < pool->paths.count; file++)
        buffer_append_bytes(&mine, pool->paths.items[file].data, pool->paths.items[file].size + 1);
    buffer_append(&first, buffer_str(&mine));
    par_broadcast(par, &first);
    ok = ok && (str_equal(buffer_str(&mine), buffer_str(&first)) ||
                FAIL(error, "the ranks see different files under %s; run again, or name the files",
                     names->items[0].data));
    VECTOR_FREE(mine);
    VECTOR_FREE(first);
    VECTOR_ZERO(pool->rows, pool->paths.count);
    for (size_t file = (size_t)par_rank(par); ok && file < pool->paths.count; file += (size_t)par_size(par))
        ok = count_rows(pool, file, error);
    if (!agree(par, ok, error))
        return false;
    par_sum(par, pool->rows.items, pool->rows.count);
    for (size_t file = 0; file < pool->rows.count; file++)
        pool->total += pool->rows.items[file];
    return true;
}

static bool sample_file(const Pool *pool, size_t file, double share, Random random, Batch *sample,
                        Error *error) {
    Reader *reader = reader_open(pool->paths.items[file].data, -1, &pool->options, error);
    bool ok = reader != NULL;
    Batch row = {0};
    Text text = {0};
    for (int64_t i = 0; ok && i < pool->rows.items[file]; i++) {
        const bool chosen = (double)(random_next(&random) >> 11) * 0x1p-53 < share;
        batch_clear(&row);
        ok = reader_next(reader, chosen ? &row : NULL) ||
             FAIL(error, "%s became shorter during training; run the command again",
                  pool->paths.items[file].data);
        ok = ok && (i % 4096 != 0 || stop_check(error));
        if (!ok || !chosen || batch_is_rejected(&row, 0) ||
            batch_text(&row, COLUMN_TEXT, 0).size > SAMPLED_ROW_BYTES)
            continue;
        text_set(&text, batch_text(&row, COLUMN_TEXT, 0));
        if (text_length(&text) > 0)
            batch_append_all(sample, &row);
    }
    text_free(&text);
    batch_free(&row);
    reader_close(reader);
    return ok;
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
        ok = sample_file(pool, file, share, random_fork(random, file), &rows, error);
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
    VECTOR_FREE(pool->rows);
    arena_free(&pool->arena);
}
