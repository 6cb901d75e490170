#include "job/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/stop.h"

typedef struct {
    const char *name;
    ItemType type;
    int64_t length;
} SpooledDataset;

typedef struct {
    int64_t address, offset; /* in the result; in its builder's file */
    int size, builder;
} SpooledChunk;

struct Spool {
    const Par *par;
    const char *folder, *output;
    VECTOR(SpooledDataset) datasets;
    VECTOR(SpooledChunk) chunks; /* of all ranks, by dataset; by address once they are laid out */
    CountVector sizes;           /* by chunk; 0 for those of other ranks, until the layout */
    int next_builder;
    int descriptor, owner; /* of the file that is open, or NONE */
    char *path;            /* of that file */
};

Spool *spool_open(const char *folder, const char *output, const Par *par) {
    Spool *spool = NEW(Spool);
    *spool = (Spool){par, folder, output, .descriptor = NONE, .owner = NONE};
    return spool;
}

/* Named as a draft, so that the next run removes one that a dead run left. */
static char *file_of(const Spool *spool, int rank) {
    return str_format("%s/chunks-%d.draft", spool->folder, rank);
}

static bool close_file(Spool *spool) {
    const bool closed = spool->descriptor < 0 || close(spool->descriptor) == 0;
    spool->descriptor = spool->owner = NONE;
    return closed;
}

static bool turn_to_file(Spool *spool, int rank, int flags) {
    if (spool->owner != rank) {
        close_file(spool);
        free(spool->path);
        spool->path = file_of(spool, rank);
        spool->descriptor = open(spool->path, flags | O_CLOEXEC, 0666);
        spool->owner = rank;
    }
    return spool->descriptor >= 0;
}

void spool_close(Spool *spool) {
    char *own = file_of(spool, par_rank(spool->par));
    close_file(spool);
    unlink(own);
    free(own);
    free(spool->path);
    VECTOR_FREE(spool->datasets);
    VECTOR_FREE(spool->chunks);
    VECTOR_FREE(spool->sizes);
    free(spool);
}

Range spool_declare(Spool *spool, const char *name, ItemType type, int64_t length) {
    const int ranks = par_size(spool->par);
    const int64_t count = length > 0 ? (length - 1) / store_chunk_length(type, length) + 1 : 0;
    const int64_t builders = MIN(count, ranks);
    const int first = (int)spool->chunks.count;
    VECTOR_PUSH(spool->datasets, (SpooledDataset){name, type, length});
    for (int number = 0; number < count; number++) {
        const int builder = (int)((spool->next_builder + number * builders / count) % ranks);
        VECTOR_PUSH(spool->chunks, (SpooledChunk){.builder = builder});
        VECTOR_PUSH(spool->sizes, 0);
    }
    spool->next_builder = (int)((spool->next_builder + builders) % ranks);
    return (Range){first, (int)spool->chunks.count};
}

int spool_builder(const Spool *spool, int chunk) {
    return spool->chunks.items[chunk].builder;
}

bool spool_give(Spool *spool, int chunk, Str compressed, Error *error) {
    spool->sizes.items[chunk] = (int64_t)compressed.size;
    return (turn_to_file(spool, par_rank(spool->par), O_WRONLY | O_CREAT | O_TRUNC) ||
            FAIL_FILE(error, "write", spool->path)) &&
           file_write_all(spool->descriptor, compressed, spool->path, error);
}

static void reserve_chunks(const Spool *spool, Store *store, int64_t *addresses) {
    size_t chunk = 0;
    for (size_t i = 0; i < spool->datasets.count; i++) {
        const SpooledDataset *dataset = &spool->datasets.items[i];
        const int64_t step = store_chunk_length(dataset->type, dataset->length);
        store_put_column(store, dataset->name, dataset->type, dataset->length);
        for (int64_t first = 0; first < dataset->length; first += step, chunk++)
            addresses[chunk] =
                store_reserve_chunk(store, dataset->name, first, (size_t)spool->sizes.items[chunk]);
    }
}

static int compare_addresses(const void *a, const void *b) {
    return COMPARE(((const SpooledChunk *)a)->address, ((const SpooledChunk *)b)->address);
}

/* On NFS, closing is what makes the bytes visible to other nodes, and what reports a full disk. */
bool spool_lay_out(Spool *spool, Store *store, Error *error) {
    const Par *par = spool->par;
    if (!par_agree(par, close_file(spool) || FAIL_FILE(error, "write", spool->path), error))
        return false;
    int64_t *addresses = NEW_ARRAY(int64_t, spool->chunks.count);
    int64_t *ends = NEW_ARRAY(int64_t, par_size(par)); /* of each rank's file */
    par_sum(par, spool->sizes.items, spool->sizes.count);
    if (store != NULL)
        reserve_chunks(spool, store, addresses);
    par_sum(par, addresses, spool->chunks.count);
    for (size_t i = 0; i < spool->chunks.count; i++) {
        SpooledChunk *chunk = &spool->chunks.items[i];
        *chunk =
            (SpooledChunk){addresses[i], ends[chunk->builder], (int)spool->sizes.items[i], chunk->builder};
        ends[chunk->builder] += chunk->size;
    }
    VECTOR_SORT(spool->chunks, compare_addresses);
    free(addresses);
    free(ends);
    return true;
}

/* Copies into `bytes` what the chunks from `*next` on have in that part, and passes those that end there. */
static bool fill_part(Spool *spool, StorePart part, char *bytes, size_t *next, Error *error) {
    const int64_t end = part.offset + (int64_t)part.size;
    for (; *next < spool->chunks.count; ++*next) {
        const SpooledChunk *chunk = &spool->chunks.items[*next];
        const int64_t from = MAX(chunk->address, part.offset);
        const int64_t to = MIN(chunk->address + chunk->size, end);
        if (from < to &&
            !((turn_to_file(spool, chunk->builder, O_RDONLY) || FAIL_FILE(error, "read", spool->path)) &&
              file_read_at(spool->descriptor, bytes + (from - part.offset), (size_t)(to - from),
                           chunk->offset + from - chunk->address, spool->path, error)))
            return false;
        if (chunk->address + chunk->size > end)
            break;
    }
    return true;
}

/* What HDF5 wrote between the chunks is read and written back. */
static bool write_parts(Spool *spool, const char *draft, int64_t file_size, Range parts, uint64_t *hashes,
                        Error *error) {
    const char *output = spool->output;
    const int descriptor = open(draft, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_FILE(error, "write", output);
    char *bytes = memory_resize(NULL, STORE_PART_BYTES, 1);
    size_t next = 0;
    bool ok = true;
    for (int number = parts.start; ok && number < parts.end; number++) {
        const StorePart part = store_part(file_size, number);
        ok = stop_check(error) && file_read_at(descriptor, bytes, part.size, part.offset, output, error) &&
             fill_part(spool, part, bytes, &next, error) &&
             file_write_at(descriptor, (Str){bytes, part.size}, part.offset, output, error);
        hashes[number] = store_hash_part((Str){bytes, ok ? part.size : 0});
        sync_file_range(descriptor, part.offset, (off_t)part.size, SYNC_FILE_RANGE_WRITE);
    }
    free(bytes);
    ok = ok && file_flush(descriptor, output, error);
    const bool closed = close(descriptor) == 0;
    return ok && (closed || FAIL_FILE(error, "write", output));
}

bool spool_publish(Spool *spool, Store *store, Error *error) {
    const Par *par = spool->par;
    int64_t file_size = 0;
    const char *draft = store != NULL ? store_end_layout(store, &file_size, error) : "";
    if (!par_agree(par, draft != NULL, error))
        return false;
    Buffer path = {0};
    buffer_append(&path, str_from(draft));
    par_broadcast(par, &path);
    par_sum(par, &file_size, 1);

    const int64_t count = store_count_parts(file_size);
    const int64_t rank = par_rank(par);
    const int64_t ranks = par_size(par);
    const Range mine = {(int)((rank * count + ranks - 1) / ranks),
                        (int)(((rank + 1) * count + ranks - 1) / ranks)};
    uint64_t *hashes = NEW_ARRAY(uint64_t, count);
    bool ok = mine.start == mine.end ||
              write_parts(spool, buffer_terminated(&path), file_size, mine, hashes, error);
    par_rest(par);
    ok = par_agree(par, ok, error);
    par_union(par, hashes, (int)count);
    ok = ok && (store == NULL || store_publish_parts(store, hashes, error));
    VECTOR_FREE(path);
    free(hashes);
    par_rest(par);
    return par_agree(par, ok, error);
}
