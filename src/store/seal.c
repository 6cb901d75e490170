/* The checksum over a whole file. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/file.h"
#include "store/internal.h"

int64_t store_count_parts(int64_t file_size) {
    return MAX((file_size + STORE_PART_BYTES - 1) / STORE_PART_BYTES, 1);
}

StorePart store_part(int64_t file_size, int64_t number) {
    const int64_t offset = MAX(number * STORE_PART_BYTES, SEAL_BYTES);
    return (StorePart){offset, (size_t)MAX(MIN((number + 1) * STORE_PART_BYTES, file_size) - offset, 0)};
}

uint64_t store_hash_part(Str bytes) {
    return XXH3_64bits(bytes.data, bytes.size);
}

static uint64_t join_hashes(const uint64_t *hashes, int64_t count) {
    return count == 1 ? hashes[0] : XXH3_64bits(hashes, (size_t)count * sizeof *hashes);
}

static bool read_and_hash(int descriptor, StorePart part, uint64_t *hash, const char *path, Error *error) {
    enum { PIECE = 1 << 18 };
    char *piece = memory_aligned(PIECE, 1);
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    bool ok = true;
    for (size_t done = 0; ok && done < part.size; done += PIECE) {
        const size_t bytes = MIN(part.size - done, PIECE);
        ok = file_read_at(descriptor, piece, bytes, part.offset + (int64_t)done, path, error);
        XXH3_64bits_update(&state, piece, ok ? bytes : 0);
    }
    *hash = XXH3_64bits_digest(&state);
    free(piece);
    return ok;
}

static bool hash_content(Seal *seal, int descriptor, const char *path, Error *error) {
    if (!seal->in_parts)
        return read_and_hash(descriptor, (StorePart){SEAL_BYTES, (size_t)MAX(seal->size - SEAL_BYTES, 0)},
                             &seal->checksum, path, error);
    const int64_t count = store_count_parts(seal->size);
    uint64_t *hashes = NEW_ARRAY(uint64_t, count);
    bool ok = true;
    for (int64_t part = 0; ok && part < count; part++)
        ok = read_and_hash(descriptor, store_part(seal->size, part), &hashes[part], path, error);
    seal->checksum = join_hashes(hashes, count);
    free(hashes);
    return ok;
}

static void format_seal(const Seal *seal, char block[SEAL_BYTES]) {
    memset(block, 0, SEAL_BYTES);
    snprintf(block, SEAL_BYTES, "retag %s %d %" PRId64 " %016" PRIx64 "%s\n", seal->format, seal->version,
             seal->size, seal->checksum, seal->in_parts ? " parts" : "");
}

bool seal_write(Seal *seal, const uint64_t *parts, const char *draft, const char *path, Error *error) {
    const int descriptor = open(draft, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_FILE(error, "write", path);
    char block[SEAL_BYTES];
    seal->in_parts = parts != NULL && store_count_parts(seal->size) > 1;
    if (parts != NULL)
        seal->checksum = join_hashes(parts, store_count_parts(seal->size));
    bool ok = parts != NULL || hash_content(seal, descriptor, path, error);
    format_seal(seal, block);
    ok = ok && file_write_all(descriptor, (Str){block, SEAL_BYTES}, path, error);
    const bool closed = close(descriptor) == 0;
    return ok && (closed || FAIL_FILE(error, "write", path));
}

static bool parse_seal(Seal *seal, Str block) {
    Str words[6] = {0};
    int64_t version = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        str_next_word(&block, &words[i]);
    if (!str_is(words[0], "retag") || words[1].size >= sizeof seal->format ||
        !str_to_integer(words[2], &version) || version < 1 || version > INT32_MAX ||
        !str_to_integer(words[3], &seal->size))
        return false;
    snprintf(seal->format, sizeof seal->format, "%.*s", STR_ARGS(words[1]));
    seal->version = (int)version;
    seal->in_parts = str_is(words[5], "parts");
    return true;
}

static bool check_open_file(Seal *seal, int descriptor, const char *path, const uint64_t *known,
                            Error *error) {
    struct stat status;
    char block[SEAL_BYTES] = {0};
    char expected[SEAL_BYTES];
    if (fstat(descriptor, &status) != 0)
        return FAIL_FILE(error, "read", path);
    if (!file_read_at(descriptor, block, (size_t)MIN(status.st_size, SEAL_BYTES), 0, path, error))
        return false;
    if (!parse_seal(seal, (Str){block, SEAL_BYTES}))
        return FAIL(error,
                    "%s is not a file that retag wrote, or it is damaged or was rewritten by another "
                    "program; check the path, or restore the file",
                    path);
    if (status.st_size != seal->size)
        return FAIL(error,
                    "%s is damaged: it has %" PRId64 " bytes but was written with %" PRId64
                    "; copy it again, or rerun the command that made it",
                    path, (int64_t)status.st_size, seal->size);
    if (known != NULL)
        seal->checksum = *known;
    else if (!hash_content(seal, descriptor, path, error))
        return false;
    format_seal(seal, expected);
    return memcmp(block, expected, SEAL_BYTES) == 0 ||
           FAIL(error,
                "%s is damaged or was altered: its checksum does not match; copy it again, or rerun the "
                "command that made it",
                path);
}

bool seal_check(Seal *seal, const char *path, const uint64_t *known, Error *error) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_FILE(error, "read", path);
    const bool ok = check_open_file(seal, descriptor, path, known, error);
    close(descriptor);
    return ok;
}
