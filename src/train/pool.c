#include "train/pool.h"

#include "base/log.h"
#include "base/stop.h"
#include "read/inputs.h"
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

/* Goes before a row's text on the way to the other ranks. */
typedef struct {
    int64_t file, line, size;
} SampledRowHead;

static bool sample_file(const Pool *pool, size_t file, double share, Random random, Buffer *rows,
                        Error *error) {
    Reader *reader = reader_open(pool->paths.items[file].data, -1, &pool->options, error);
    bool ok = reader != NULL;
    Text text = {0};
    for (int64_t i = 0; ok && i < pool->rows.items[file]; i++) {
        Row row;
        const bool chosen = (double)(random_next(&random) >> 11) * 0x1p-53 < share;
        ok = reader_next(reader, chosen ? &row : NULL) ||
             FAIL(error, "%s became shorter during training; run the command again",
                  pool->paths.items[file].data);
        ok = ok && (i % 4096 != 0 || stop_check(error));
        if (!ok || !chosen || row.reason.size > 0 || row.text.size > SAMPLED_ROW_BYTES)
            continue;
        text_set(&text, row.text);
        const SampledRowHead header = {(int64_t)file, row.line, (int64_t)row.text.size};
        if (text_length(&text) > 0) {
            buffer_append(rows, STR_OF(header));
            buffer_append(rows, row.text);
        }
    }
    text_free(&text);
    reader_close(reader);
    return ok;
}

static SampledRowHead take_row(Str *rest, Str *text) {
    SampledRowHead header;
    memcpy(&header, rest->data, sizeof header);
    *text = (Str){rest->data + sizeof header, (size_t)header.size};
    *rest = str_after(*rest, sizeof header + text->size);
    return header;
}

/* Each file's rows stand together, and the files are put back in order. */
static void unpack(const Pool *pool, Str all, Dataset *sample) {
    Str *by_file = NEW_ARRAY(Str, pool->paths.count);
    for (Str text; all.size > 0;) {
        const char *start = all.data;
        Str *own = &by_file[take_row(&all, &text).file];
        own->data = own->size > 0 ? own->data : start;
        own->size = (size_t)(all.data - own->data);
    }
    for (size_t file = 0; file < pool->paths.count; file++)
        for (Str text; by_file[file].size > 0;) {
            const int64_t line = take_row(&by_file[file], &text).line;
            VECTOR_PUSH(sample->examples, (Example){.text = arena_str(&sample->arena, text),
                                                    .path = pool->paths.items[file].data,
                                                    .line = line});
        }
    free(by_file);
}

bool pool_sample(const Pool *pool, int64_t wanted, Random random, Dataset *sample, const Par *par,
                 Error *error) {
    const double share = (double)wanted / (double)MAX(pool->total, 1);
    Buffer mine = {0};
    Buffer all = {0};
    bool ok = true;
    for (size_t file = (size_t)par_rank(par); ok && file < pool->paths.count; file += (size_t)par_size(par))
        ok = sample_file(pool, file, share, random_fork(random, file), &mine, error);
    ok = agree(par, ok, error);
    if (ok) {
        par_gather(par, buffer_str(&mine), &all);
        unpack(pool, buffer_str(&all), sample);
    }
    VECTOR_FREE(mine);
    VECTOR_FREE(all);
    return ok &&
           (sample->examples.count > 0 ||
            FAIL(error,
                 "the unlabelled input has no rows with any text; check the path, the format and --where"));
}

void pool_free(Pool *pool) {
    VECTOR_FREE(pool->paths);
    VECTOR_FREE(pool->rows);
    arena_free(&pool->arena);
}
