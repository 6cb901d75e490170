#include "base/spill.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"

enum { TAIL_LIMIT = 1 << 20 };

const char *spill_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder != NULL && *folder != '\0' ? folder : "/tmp";
}

int spill_open_file(Error *error) {
    char *path = str_format("%s/retag-XXXXXX", spill_folder());
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    else
        file_describe_failure(error, "write in", spill_folder());
    free(path);
    return descriptor;
}

static bool create_file(Spill *spill, Error *error) {
    spill->descriptor = spill_open_file(error);
    return spill->has_file = spill->descriptor >= 0;
}

bool spill_append(Spill *spill, Str bytes, Error *error) {
    spill->size += (int64_t)bytes.size;
    if (spill->tail.count + bytes.size <= TAIL_LIMIT) {
        buffer_append(&spill->tail, bytes);
        return true;
    }
    const bool ok = (spill->has_file || create_file(spill, error)) &&
                    file_write_all(spill->descriptor, buffer_str(&spill->tail), spill_folder(), error) &&
                    file_write_all(spill->descriptor, bytes, spill_folder(), error);
    spill->tail.count = 0;
    return ok || FAIL_WITHIN(error, "scratch space is taken in the folder that TMPDIR names: ");
}

bool spill_read(const Spill *spill, void *bytes, size_t size, int64_t offset, Error *error) {
    const int64_t file_size = spill->size - (int64_t)spill->tail.count;
    const size_t from_file = (size_t)MIN(MAX(file_size - offset, 0), (int64_t)size);
    memory_copy((char *)bytes + from_file, buffer_str(&spill->tail).data + MAX(offset - file_size, 0),
                size - from_file);
    return from_file == 0 || file_read_at(spill->descriptor, bytes, from_file, offset, spill_folder(), error);
}

void spill_free(Spill *spill) {
    if (spill->has_file)
        close(spill->descriptor);
    VECTOR_FREE(spill->tail);
    *spill = (Spill){0};
}
